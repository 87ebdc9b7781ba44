// Reads a patch from Git, for a page.
import type { Child } from "hono/jsx";
import type { JsonObject } from "../../../shared/base/json.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { getPatch } from "../../tools/git.ts";
import { Empty, Notice } from "../ui/components.tsx";
import { Refusal, refused } from "../ui/forms.tsx";
import { type Project, runIn } from "../ui/project.tsx";
import { fileDiffs } from "../views/diff.tsx";

/** Lines are limited, since a page renders without a pause and each row costs the same however short it is. */
const MAX_LINES = 5000;
/** How many pages of `git.patch` are read, of up to 32 KiB each. */
const PAGES = { overview: 4, oneFile: 16 };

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
