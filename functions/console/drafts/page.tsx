// The page on which a person reviews a draft.
import { counted } from "../../../shared/base/text.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { showDraft } from "../../internal/drafts.ts";
import * as jobs from "../../tools/jobs.ts";
import { getSource } from "../../tools/projects.ts";
import { CommitLink } from "../git/parts.tsx";
import { withoutAuthority } from "../jobs/parts.tsx";
import { Notice } from "../ui/components.tsx";
import { queryOf } from "../ui/fields.ts";
import { pageWithForms } from "../ui/form-page.tsx";
import { keepUpToDate } from "../ui/live.tsx";
import { projectOf, projectPage, projectUrl, runIn } from "../ui/project.tsx";
import { ReviewWarnings, tallyOfChecks } from "../views/checks.tsx";
import { StateBadge } from "../views/draft-marks.tsx";
import { visible } from "../views/visible.tsx";
import { ChecksPanel, isUnderWay } from "./checks.tsx";
import { Conflicts, Decision } from "./decision.tsx";
import { EvidencePanel } from "./evidence.tsx";
import { Files } from "./files.tsx";
import { draftForms } from "./forms.tsx";
import { mayAct, Person, type ReviewProps } from "./parts.tsx";
import { runChecksPage } from "./run-checks.tsx";
import { Timeline } from "./timeline.tsx";

const OUTCOMES = new Map([
  ["returned", "Returned. Tell the assistant to read its review and go on."],
  ["updated", "The draft now starts from the saved files."],
  ["published", "Published. Its request is linked above."],
  [
    "published-more",
    "Published, but its branch differs from the draft. Its request, which is linked above, says how.",
  ],
  ["merged-ignored", "Its files that .gitignore matches were saved, and are not in the commit."],
]);

function Heading(props: ReviewProps) {
  const { draft, totalFiles, checks, notes } = props.review;
  return (
    <>
      <div class="prose">
        <h2 class="draft-title">{visible(draft.title ?? draft.name)}</h2>
        <p class="muted">
          <StateBadge state={draft.state} /> <Person {...draft} />: {counted(totalFiles, "file")} from the
          draft <code>{draft.name}</code> into <code>{draft.baseBranch}</code>
        </p>
      </div>
      <nav class="switch" aria-label="On this page">
        <a href="#timeline">Comments ({notes.filter(({ text }) => text).length})</a>
        <a href="#checks">Checks ({tallyOfChecks(checks).toLowerCase()})</a>
        <a href="#files">Files ({totalFiles})</a>
        {mayAct(props) && <a href="#decision">Decide</a>}
        {draft.requestUrl && /^https?:\/\//.test(draft.requestUrl) && (
          <a href={draft.requestUrl} rel="noreferrer">
            Its {draft.requestUrl.includes("/-/") ? "merge" : "pull"} request
          </a>
        )}
      </nav>
    </>
  );
}

function Merged({ project, review: { draft } }: ReviewProps) {
  if (draft.state !== "merged") return null;
  return draft.mergeCommit ? (
    <Notice tone={draft.isUndone ? "warning" : "success"}>
      Merged as <CommitLink project={project} commit={draft.mergeCommit} />
      {draft.isUndone && ", and later undone in the saved files"}.
    </Notice>
  ) : (
    <Notice tone="warning">
      Merged into the saved files, with no commit: its files held other uncommitted changes, or it left
      nothing to commit. See <a href={projectUrl(project, "changes")}>Changes</a>.
    </Notice>
  );
}

async function showReview(c: EdgeContext) {
  const project = await projectOf(c);
  const [review, mayRun, { source }] = await Promise.all([
    runIn(c, project, showDraft, { draftId: c.req.param("draftId"), ...queryOf(c, "from", "path") }),
    runIn(c, project, jobs.list, { limit: 1 }).catch(withoutAuthority).then(Boolean),
    runIn(c, project, getSource),
  ]);
  const { draft } = review;
  const props = { c, project, review };
  // The diff may change under a reader too, so only someone who has asked for updates gets them.
  const follows = c.req.query("follow") && isUnderWay(review);
  const outcome = OUTCOMES.get(c.req.query("done") ?? "");
  return projectPage(
    c,
    project,
    { tab: "Drafts", title: draft.title ?? draft.name },
    <div class="stack review">
      <Heading {...props} />
      <Merged {...props} />
      {outcome && <Notice>{outcome}</Notice>}
      <Conflicts {...props} />
      {review.warnings.length > 0 && (
        <div id="warnings">
          <ReviewWarnings warnings={review.warnings} />
        </div>
      )}
      {draft.body && (
        <p class="card">
          <span class="message prose">{visible(draft.body)}</span>
        </p>
      )}
      <Timeline {...props} />
      <ChecksPanel {...props} mayRun={mayRun} />
      <EvidencePanel {...props} mayRun={mayRun} />
      {follows && keepUpToDate(c, "the checks have ended")}
      <Files {...props} />
      <Decision {...props} hasSource={source !== null} />
    </div>,
  );
}

export const reviewPages = pageWithForms("/drafts/:draftId{[0-9]{1,15}}", showReview, draftForms).route(
  "/",
  runChecksPage,
);
