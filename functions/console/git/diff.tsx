// A patch, shown file by file.
import type { Child } from "hono/jsx";
import type { JsonObject } from "../../../shared/base/json.ts";
import { counted, head } from "../../../shared/base/text.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { getPatch } from "../../tools/git.ts";
import { Empty, Notice } from "../ui/components.tsx";
import { Refusal, refused } from "../ui/forms.tsx";
import { type Project, runIn } from "../ui/project.tsx";

const MAX_LINE_LENGTH = 2000;
/** Lines are limited, since a page renders without a pause and each row costs the same however short it is. */
const MAX_LINES = 5000;
/** How many pages of `git.patch` are read, of up to 32 KiB each. */
const PAGES = { overview: 4, oneFile: 16 };
const LINE_CLASSES: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk", "\\": "hunk" };

async function readPatch(c: EdgeContext, project: Project, request: JsonObject, pages: number) {
  let page = await runIn(c, project, getPatch, request);
  let text = page.patch;
  for (let read = 1; read < pages && page.nextOffset !== null; read++) {
    const next = await runIn(c, project, getPatch, { ...request, offset: page.nextOffset });
    if (next.snapshotSha256 !== page.snapshotSha256) break;
    [page, text] = [next, text + next.patch];
  }
  const lines = text.split("\n").slice(0, -1);
  return {
    text: [...lines.slice(0, MAX_LINES), ""].join("\n"),
    whole: page.nextOffset === null && lines.length <= MAX_LINES,
    note: page.note,
  };
}

/** Reads the path from a diff header's `a/path b/path`, where both may be quoted. */
function pathIn(names: string): string {
  const name = names.slice((names.length + 1) / 2);
  return name.startsWith('"') ? name.slice(3, -1).replaceAll(/\\(["\\])/g, "$1") : name.slice(2);
}

function Hunks({ path, lines }: { path: string; lines: string[] }) {
  let [before, after] = [0, 0];
  const rows = lines.map((whole) => {
    const [, from, to] = /^@@ -(\d+)\S* \+(\d+)/.exec(whole) ?? [];
    if (from) [before, after] = [Number(from), Number(to)];
    const [mark = "", line] = [whole[0], head(whole, MAX_LINE_LENGTH)];
    return (
      <div class={LINE_CLASSES[mark]}>
        <span>{" -".includes(mark) && before++}</span>
        <span>{" +".includes(mark) && after++}</span>
        <code>
          {line.replace(/\r$/, "")}
          {line.endsWith("\r") && mark !== " " && <small title="Carriage return"> CR</small>}
          {whole !== line && <mark>… {counted(whole.length - line.length, "more character")}</mark>}
        </code>
      </div>
    );
  });
  return (
    <div class="scroller" role="group" aria-label={`Changes to ${path}`} tabindex={0}>
      <div class="source diff">{rows}</div>
    </div>
  );
}

function FileDiff({ section }: { section: string }) {
  const [names = "", ...lines] = section.slice(0, -1).split("\n");
  const path = pathIn(names);
  const start = lines.findIndex((line) => line.startsWith("@@"));
  const modes = lines.filter((line) => /^(?:new|old|deleted) (?:file )?mode /.test(line));
  return (
    <section class="panel">
      <header>
        <strong>{path}</strong>
        <span>{modes.map((line) => line.replace(" file mode 100644", " file")).join(" · ")}</span>
      </header>
      {start !== -1 && <Hunks path={path} lines={lines.slice(start)} />}
      {lines.includes("GIT binary patch") && <p>Not shown: it is binary or UTF-16, or is over 1 MiB.</p>}
    </section>
  );
}

export function fileDiffs(patch: string): Child[] {
  // Not /^/m, which would also match after a carriage return in a file's own line.
  const sections = patch.split(/(?<=^|\n)diff --git /).slice(1);
  return sections.map((section) => <FileDiff section={section} />);
}

/** The differences in `paths`, between the two sides that `sides` names for `git.patch`. */
export async function diffOf(
  c: EdgeContext,
  project: Project,
  sides: JsonObject,
  paths: string[],
): Promise<Child> {
  if (paths.length === 0) return null;
  const one = paths.length === 1;
  const patch = await readPatch(
    c,
    project,
    { ...sides, paths, lossy: true },
    one ? PAGES.oneFile : PAGES.overview,
  ).catch(refused);
  const advice = one ? "Clone the project to see all of it." : "Choose a file above to see its changes.";
  if (patch instanceof Refusal) {
    const { code, message } = patch.failure;
    return (
      <Notice tone="warning">
        {code === "COMPLEXITY_LIMIT_EXCEEDED" ? `This is too large to show. ${advice}` : message}
      </Notice>
    );
  }
  const sections = fileDiffs(patch.text);
  return (
    <>
      {patch.note && <Notice>{patch.note}</Notice>}
      {sections.length === 0 && <Empty>There is no difference here.</Empty>}
      {sections}
      {!patch.whole && <Notice>The rest is too long to show. {advice}</Notice>}
    </>
  );
}
