// Lowers a design with a probe for each assertion. An assertion that the front end refuses is taken out, so
// that the others are still judged.
import type { JobDiagnostic } from "../../../../shared/jobs/protocol/plan.ts";
import type { Job } from "../common/engine.ts";
import { droppedCheckers } from "./assertions/dropped.ts";
import { expand } from "./assertions/expand.ts";
import { type Found, type Line, Rewriter } from "./assertions/rewrite.ts";
import { unheededIn } from "./assertions/unheeded.ts";
import { isMarked, waitersIn } from "./assertions/waits.ts";
import { plainVerilogIn } from "./dialect.ts";
import { DESIGN, DIAGNOSTICS_FILE, Inputs, READ, type SourcePosition } from "./inputs.ts";
import { obstacleIn } from "./lower.ts";
import { readNetlist } from "./model/netlist.ts";
import { withResetsRepeated } from "./resets.ts";
import { errorsIn, printedBy, slangDiagnostics } from "./slang-diagnostics.ts";
import { dataFiles } from "./synthesize.ts";
import { runInThread } from "./threads.ts";

const NETLIST = "netlist~";
/** Nothing is optimized, since Yosys would then choose a value for each `x`. */
const SCRIPT = `${READ} --no-proc --ignore-timing --unroll-limit 20000 ${DESIGN}; tee -q proc -noopt -norom; tee -q write_json ${NETLIST}`;
const MAX_ATTEMPTS = 40;

export async function readFormal(job: Job, signal: AbortSignal) {
  const { sources, hidden } = expand(job);
  const waiters = waitersIn(sources);
  const refused = new Map<number, string>();
  const plainVerilog = new Set<string>();
  for (let attempt = 1; ; attempt++) {
    const found: Found = { statements: [], changes: [], refused };
    const lines = new Map(sources.map((source) => [source.path, new Rewriter(source, found, waiters).lines]));
    const files = new Map(job.files);
    for (const [path, own] of lines)
      files.set(path, Buffer.from(own.map(({ text }) => `${text}\n`).join(""), "latin1"));
    const inputs = new Inputs({ plan: { ...job.plan, defines: {} }, files });
    inputs.plainVerilog = plainVerilog;
    const ran = await runInThread(
      {
        script: SCRIPT,
        files: new Map([...dataFiles(job), ...inputs.files(withResetsRepeated)]),
        outputs: [DIAGNOSTICS_FILE, NETLIST],
      },
      signal,
    );
    const lineAt = (place?: SourcePosition): Line | undefined =>
      lines.get(place?.path ?? "")?.[(place?.line ?? 0) - 1];
    const obstacle = obstacleIn(ran, inputs);
    const errors: JobDiagnostic[] = obstacle
      ? [{ severity: "error", code: "yosys", ...obstacle }]
      : errorsIn(slangDiagnostics(printedBy(ran), inputs));

    const before = refused.size + plainVerilog.size;
    for (const error of errors) {
      const id = lineAt(error)?.statement?.id;
      if (id !== undefined && !refused.has(id)) refused.set(id, `Yosys says: ${error.message}`);
    }
    const hasProbes = (path: string) => lines.get(path)?.some(({ statement }) => statement);
    for (const path of plainVerilogIn(inputs, errors)) if (!hasProbes(path)) plainVerilog.add(path);
    if (refused.size + plainVerilog.size > before && attempt < MAX_ATTEMPTS) continue;

    const json = ran.ending === "finished" ? ran.outputs.get(NETLIST) : undefined;
    const netlist = json && readNetlist(json);
    return {
      statements: found.statements,
      changes: [
        ...found.changes.filter(({ mark }) => mark === undefined || isMarked(netlist?.netnames ?? {}, mark)),
        ...droppedCheckers(sources),
      ],
      unheeded: unheededIn(sources),
      ran,
      hidden,
      netlist,
      errors: errors.map((error) => ({
        ...error,
        path: lineAt(error)?.path ?? null,
        line: lineAt(error)?.line ?? null,
        column: null,
      })),
      /** The statement that a cell's `src` lies in. */
      statementAt: (source = "") => lineAt(inputs.placeOf(source))?.statement,
    };
  }
}
