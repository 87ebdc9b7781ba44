import { clip } from "../../../../shared/base/text.ts";
import { skipping } from "../../../../shared/jobs/protocol/skipped.ts";
import { type EngineResultOf, type Job, unfinished } from "../common/engine.ts";
import { abcSolver } from "./abc.ts";
import { idOfProbe } from "./assertions/statement.ts";
import { Circuit } from "./model/circuit.ts";
import { Unmodelled } from "./model/graph.ts";
import { placeOf, skippedOf } from "./proof/caveats.ts";
import { checksOf } from "./proof/checks.ts";
import { judge, type Wanted } from "./proof/judge.ts";
import { report } from "./proof/report.ts";
import { readFormal } from "./read-formal.ts";
import { crashed, rejected } from "./verdicts.ts";

/** How deep induction and the search for covers go, unless a task says. */
const DEFAULT_DEPTH = 32;
/** The solver stops early, so that what it has decided is not lost to the job's time limit. */
const SHARE_OF_TIME = 0.8;
/** The errors that are the design's own. Any other may be a limit of Yosys. */
const MISTAKES = /^(?:syntax|unknown-|undeclared-|invalid-top|data-file)/;

export async function prove(job: Job, signal: AbortSignal): Promise<EngineResultOf<"prove">> {
  try {
    return await attempt(job, signal);
  } catch (error) {
    if (!(error instanceof Unmodelled)) throw error;
    return unfinished(clip(`No verdict. The design cannot be modelled: ${error.message}.`, 1600));
  }
}

async function attempt(job: Job, signal: AbortSignal): Promise<EngineResultOf<"prove">> {
  const { plan } = job;
  const deadline = Date.now() + plan.timeoutSeconds * SHARE_OF_TIME * 1000;
  const { ran, netlist, errors, statements, statementAt, hidden, changes, unheeded } = await readFormal(
    job,
    signal,
  );
  if (ran.ending === "crashed") return crashed();
  if (!netlist) {
    const [first] = errors;
    if (!first?.path || errors.some(({ code }) => MISTAKES.test(code)))
      return rejected(plan.top, errors, ran);
    const reason = `Yosys cannot read ${first.path}:${first.line}: ${clip(first.message, 300)}`;
    return { ...unfinished(`No verdict. ${reason}.`), diagnostics: errors.slice(0, 50) };
  }
  if (Object.values(netlist.cells).some(({ type }) => type === "$check"))
    throw new Unmodelled("it has an assertion of a form that was not recognized");

  const circuit = new Circuit(netlist, {
    isMulticlock: plan.task?.isMulticlock,
    isProbe: ({ parameters }) => idOfProbe(parameters.FORMAT) >= 0,
    startsAsDeclared: ({ attributes }) => statementAt(attributes.src)?.isConcurrent === true,
  });
  const checks = checksOf(circuit, statements);
  const { task, options } = plan;
  const wanted: Wanted = {
    mode: options?.depth !== undefined && task?.mode !== "cover" ? "bmc" : (task?.mode ?? "prove"),
    depth: options?.depth ?? task?.depth ?? DEFAULT_DEPTH,
    withCovers: !task,
    seconds: (deadline - Date.now()) / 1000,
  };
  const judgement = await judge(circuit, checks, abcSolver(circuit.graph, signal), wanted);
  const changed = changes.map((change) => `${change.what} at ${placeOf(change)}`);
  const omissions = [...(task?.omissions ?? []), ...changed];
  return {
    ...report({ ...judgement, plan, wanted, circuit, checks, omissions }),
    skipped: [
      ...changed.map((what) =>
        skipping(what, "The model lacks this, so neither a proof nor a failure is sure."),
      ),
      ...skippedOf(checks, hidden),
      ...unheeded,
    ],
  };
}
