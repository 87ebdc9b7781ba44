// The view of `drafts.review` and `drafts.submit`.
import { render, useState } from "hono/jsx/dom";
import type { z } from "zod";
import { Badge } from "../../functions/console/views/badge.tsx";
import { Empty, Notice } from "../../functions/console/views/boxes.tsx";
import { CheckList, ReviewWarnings, tallyOfChecks } from "../../functions/console/views/checks.tsx";
import { FileDiff } from "../../functions/console/views/diff.tsx";
import { Affects, Counts, StateBadge } from "../../functions/console/views/draft-marks.tsx";
import { EvidenceList } from "../../functions/console/views/evidence.tsx";
import { parsePatch } from "../../functions/console/views/parse-patch.ts";
import { visible } from "../../functions/console/views/visible.tsx";
import { counted } from "../../shared/base/words.ts";
import type { reviewFields } from "../../shared/drafts/review/pages.ts";
import { changes, startView } from "./frame.ts";
import { openLink } from "./host.ts";

/** About 300,000 characters. */
const MAX_PAGES = 20;

type Review = z.output<z.ZodObject<typeof reviewFields>> & { url: string };
type Props = { review: Review };

const joined = (first: Review, pages: Review[]): Review => ({
  ...first,
  comments: pages.flatMap(({ comments }) => comments),
  conflicts: pages.flatMap(({ conflicts }) => conflicts),
  checks: pages.flatMap(({ checks }) => checks),
  files: pages.flatMap(({ files }) => files),
  patch: pages.map(({ patch }) => patch).join(""),
  nextOffset: pages.at(-1)?.nextOffset ?? null,
});

function Comment({ comment }: { comment: Review["comments"][number] }) {
  const { user, returned, changed, path, side, line, lineText = "", text } = comment;
  return (
    <div class="panel remark">
      <header>
        <span>
          <strong>{visible(user)}</strong> {returned ? "returned it" : "commented"}
        </span>
        {changed && <Badge>{path ? "The line has changed since" : "The draft has changed since"}</Badge>}
      </header>
      {path && (
        <p class="quote prose">
          {visible(path)}, {side === "old" && "removed "}line {line}
          <code>{visible(lineText)}</code>
        </p>
      )}
      <p class="message prose">{visible(text)}</p>
    </div>
  );
}

const Conflicts = ({ review: { conflicts, totals } }: Props) =>
  conflicts.length === 0 ? null : (
    <Notice tone="danger">
      <strong>It cannot be merged, because of conflicts in {counted(totals.conflicts, "file")}</strong>
      <p>{visible(conflicts.map(({ path }) => path).join(", "))}</p>
    </Notice>
  );

function Checks({ review: { checks, totals } }: Props) {
  const unlisted = totals.checks - checks.length;
  return (
    <section class="panel">
      <header>
        <h2>Checks</h2>
        {unlisted > 0 ? `${counted(unlisted, "check")} not shown` : tallyOfChecks(checks)}
      </header>
      {totals.checks === 0 && <p>Nothing has tested this draft.</p>}
      <CheckList checks={checks} />
    </section>
  );
}

function Files({ review: { files, patch, nextOffset, totals } }: Props) {
  const patches = new Map(parsePatch(patch).map((each) => [each.path, each]));
  const last = nextOffset === null ? undefined : [...patches.keys()].at(-1);
  if (totals.files === 0) return <Empty>There is no change to show.</Empty>;
  return (
    <div class="stack capped" tabindex={0}>
      {files.map((file) => {
        const { path, from, note } = file;
        const own = patches.get(path);
        const isCut = !own || path === last;
        return (
          <FileDiff
            file={own ?? { path, from, modes: [], isBinary: false, lines: [] }}
            details={[<Affects {...file} />, <Counts {...file} />]}
            note={note ?? (isCut && "Not all of its changes are shown here.")}
          />
        );
      })}
    </div>
  );
}

/** Where the client will not open it, the address is shown to be copied. */
function ConsoleLink({ url }: { url: string }) {
  const [wasRefused, setRefused] = useState(false);
  if (wasRefused) return <code class="secret">{url}</code>;
  return (
    <button
      type="button"
      class="button primary"
      onClick={() => void openLink(url).then((opened) => setRefused(!opened))}
    >
      Open it in the console
    </button>
  );
}

function Draft({ review, hasChanged }: Props & { hasChanged: boolean }) {
  const { title, draft, state, totals, body, warnings = [], comments, evidence, nextOffset, url } = review;
  return (
    <>
      <div class="heading">
        <h1>{visible(title ?? draft)}</h1>
        <p class="muted">
          <StateBadge state={state} /> {counted(totals.files, "file")} in the draft <code>{draft}</code>
        </p>
      </div>
      {hasChanged && <Notice>The draft has changed since this message. It is shown as it is now.</Notice>}
      {nextOffset !== null && (
        <Notice tone="warning">It is too large to show whole. The console has the rest.</Notice>
      )}
      <Conflicts review={review} />
      <ReviewWarnings warnings={warnings} />
      {body && <p class="message">{visible(body)}</p>}
      {comments.length > 0 && (
        <details open={comments.length <= 3}>
          <summary>{counted(totals.comments, "comment")}</summary>
          {comments.map((comment) => (
            <Comment comment={comment} />
          ))}
        </details>
      )}
      <Checks review={review} />
      {evidence && (
        <details open={evidence.some((entry) => entry.state !== "missing")}>
          <summary>Equivalence, coverage and area</summary>
          <EvidenceList evidence={evidence} />
        </details>
      )}
      <Files review={review} />
      <ConsoleLink url={url} />
    </>
  );
}

startView({
  subject: "the draft",
  open(session, { args: { draft }, result }) {
    const isNew = changes();
    return async () => {
      const first = await session.call<Review>("drafts.review", { draft });
      // The address holds the draft's ID, and a later draft may take its name.
      if (first.url !== result.url)
        throw new Error("It was closed, and a later draft has its name. The console has both.");
      if (isNew(first)) {
        const review = joined(first, await session.pages("drafts.review", { draft }, first, MAX_PAGES));
        render(
          <Draft review={review} hasChanged={first.draftVersion !== result.draftVersion} />,
          session.element,
        );
      }
      const isUnderWay = first.checks.some(
        ({ outcome, before }) => outcome === "pending" || before === "pending",
      );
      return isUnderWay ? "live" : "settled";
    };
  },
});
