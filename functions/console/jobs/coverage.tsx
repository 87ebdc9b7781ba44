// A simulation's coverage: each file's share, and the lines that never ran.
import { z } from "zod";
import { anyPath, uuid } from "../../../shared/base/fields.ts";
import { Lines } from "../../../shared/base/lines.ts";
import { formatCount } from "../../../shared/base/text.ts";
import { addLcov, LCOV_NAME, lcovTotals } from "../../../shared/coverage/lcov.ts";
import {
  type FileCoverage,
  formatRange,
  type LineRange,
  lineState,
  stateOf,
} from "../../../shared/coverage/lines.ts";
import { describeShare } from "../../../shared/coverage/report.ts";
import { bytes, defineInternalAction } from "../../../shared/edge/actions/internal.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { reportOf } from "../../../shared/jobs/kinds/index.ts";
import { simulate } from "../../../shared/jobs/kinds/simulate.ts";
import * as jobs from "../../tools/jobs.ts";
import { readText, Source } from "../projects/file-view.tsx";
import { type Project, runIn } from "../ui/project.tsx";
import { Table } from "../ui/table.tsx";
import { LineMark } from "../views/line-mark.tsx";
import { jobUrl } from "./parts.tsx";

const MAX_FILES = 200;
const [MAX_EXCERPTS, MAX_EXCERPT_LINES, LINES_AROUND] = [8, 20, 2];
const MAX_EXCERPT_FILE_BYTES = 512 * 1024;

const states = z.array(z.tuple([z.int(), lineState]));

/** Finds nothing for a job without coverage, or one whose artifacts have been dropped. */
export const readJobCoverage = defineInternalAction({
  name: "console.jobCoverage",
  opensWith: jobs.result.name,
  role: jobs.result.role,
  input: { jobId: uuid, paths: z.array(anyPath).max(MAX_EXCERPTS) },
  output: z.object({
    totals: z.array(z.object({ path: z.string(), covered: z.int(), total: z.int() })),
    files: z.array(z.object({ path: z.string(), states, bytes: bytes.optional() })),
  }),
  *run({ jobId, paths }, { workspace }) {
    const job = workspace.jobs.get(jobId);
    if (!workspace.artifacts.list(job).some(({ name }) => name === LCOV_NAME))
      return { totals: [], files: [] };
    const [lcov, sources] = [workspace.artifacts.whole(job, LCOV_NAME), workspace.jobs.sourcesOf(job)];
    const found = new Map<string, FileCoverage>();
    yield* addLcov(lcov, (path) => paths.includes(path), found);
    const files = Array.from(found, ([path, lines]) => {
      const file = sources?.files.get(path);
      return {
        path,
        states: Array.from(lines, ([number, line]): z.output<typeof states>[number] => [
          number,
          stateOf(line),
        ]),
        bytes: file && file.byteLength <= MAX_EXCERPT_FILE_BYTES ? sources?.bytes(file) : undefined,
      };
    });
    return { totals: yield* lcovTotals(lcov), files };
  },
});

/** For `Source`. A line without a coverage point gets no mark. */
export function marksOf(known: z.output<typeof states> = []) {
  const byLine = new Map(known);
  return (line: number) => {
    const state = byLine.get(line);
    return state && <LineMark state={state} />;
  };
}

export async function coverageCards(c: EdgeContext, project: Project, result: { jobId: string }) {
  const [{ jobId }, { coverage }] = [result, reportOf(simulate, result)];
  if (!coverage) return null;
  const ranges = coverage.uncovered.slice(0, MAX_EXCERPTS);
  const { totals, files } = await runIn(c, project, readJobCoverage, {
    jobId,
    paths: ranges.map(({ path }) => path),
  });
  if (totals.length === 0) return null;
  const sourceUrl = (path: string, line: number) =>
    `${jobUrl(project, jobId)}/source?${new URLSearchParams({ path, line: String(line) }).toString()}#L${line}`;
  const firstIn = (path: string) => coverage.uncovered.find((range) => range.path === path)?.startLine ?? 1;

  function excerpt(range: LineRange & { changed?: true }) {
    const file = files.find(({ path }) => path === range.path);
    if (!file?.bytes) return null;
    const lines = new Lines(readText(file.bytes)?.text ?? "");
    const first = Math.max(range.startLine - LINES_AROUND, 1);
    const last = Math.min(range.endLine + LINES_AROUND, first + MAX_EXCERPT_LINES, lines.count);
    const whole = (line: number) => sourceUrl(range.path, line);
    return (
      <section class="panel">
        <header>
          <a href={whole(range.startLine)}>{formatRange(range)}</a>
          {range.changed ? "Changed, and never ran" : "Never ran"}
        </header>
        <Source lines={lines} first={first} last={last} coloured after={marksOf(file.states)} urlOf={whole} />
      </section>
    );
  }

  const worst = totals.toSorted((a, b) => b.total - b.covered - (a.total - a.covered)).slice(0, MAX_FILES);
  return (
    <>
      {ranges.map(excerpt)}
      <div class="listing stack">
        <h2>Coverage by file</h2>
        <p class="hint">
          Each link opens the file as the job ran it. A line without a mark has no coverage point, so nothing
          is known of it.
          {worst.length < totals.length &&
            ` These are the ${MAX_FILES} with the most lines that never ran, of ${formatCount(totals.length)}.`}
        </p>
        <Table caption="Coverage by file" headings={["File", "Ran"]}>
          {worst.map((file) => (
            <tr>
              <td>
                <a href={sourceUrl(file.path, firstIn(file.path))}>{file.path}</a>
              </td>
              <td>{describeShare(file)}</td>
            </tr>
          ))}
        </Table>
      </div>
    </>
  );
}
