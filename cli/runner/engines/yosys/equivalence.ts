// The job `equivalence`: does a design do at its ports what it did at another ref?
import { SECOND } from "../../../../shared/base/limits.ts";
import { clip, listSome } from "../../../../shared/base/text.ts";
import { MAX_NAMED } from "../../../../shared/jobs/kinds/equivalence.ts";
import type { Skip } from "../../../../shared/jobs/protocol/plan.ts";
import type { EngineResultOf, Job } from "../common/engine.ts";
import { abcSolver } from "./abc.ts";
import { assumptionsOf, LOST_Z, unseenChanges } from "./compare/caveats.ts";
import { Comparison, type Decision, type Effort } from "./compare/decide.ts";
import { Pair } from "./compare/pair.ts";
import { changesForInstances } from "./compare/ports.ts";
import { againstScope, waveformOf } from "./compare/waveform.ts";
import { lowerToCompare } from "./compared-design.ts";
import { Unmodelled } from "./model/graph.ts";
import type { Netlist } from "./model/netlist.ts";
import { STEP_TIME } from "./model/waveform.ts";
import { countInWords } from "./triage.ts";

const DEFAULT_DEPTH = 50;
/** No question to the solver gets more than this share of the job's time. */
const SHARE = 1 / 16;

type Result = EngineResultOf<"equivalence">;
type Found = Pick<Result, "passed" | "summary"> &
  Partial<Pick<Result, "diagnostics" | "artifacts" | "failureTime" | "repeatable">> &
  Omit<NonNullable<Result["equivalence"]>, "against">;

export async function equivalence(job: Job, signal: AbortSignal): Promise<Result> {
  const { top, against, options, timeoutSeconds } = job.plan;
  if (!job.against || !against) throw new TypeError("The plan has no design to compare with");
  const { name, commit } = against;
  const skipped: Skip[] = [];
  const result = ({ differing, unmatched, steps, assumes, ...found }: Found): Result => ({
    completed: true,
    diagnostics: [],
    artifacts: [],
    ...found,
    skipped,
    equivalence: {
      against: name,
      commit,
      differing: some(differing),
      unmatched: some(unmatched),
      steps,
      assumes,
    },
  });
  const unclear = (reason: string) => ({
    passed: null,
    summary: `No verdict on ${top} against ${name}: ${reason}.`,
  });
  const deadline = Date.now() + timeoutSeconds * SECOND * 0.8;

  const after = await lowerToCompare(job, signal);
  if ("reason" in after)
    return result({
      ...unclear(`it cannot be read: ${after.reason}`),
      diagnostics: after.errors
        .slice(0, 50)
        .map((error) => ({ ...error, message: clip(error.message, 999) })),
      repeatable: after.errors.length > 0,
    });
  const before = await lowerToCompare(job.against, signal);
  if ("reason" in before)
    return result({
      ...unclear(`the design there cannot be read: ${before.reason}`),
      repeatable: before.errors.length > 0,
    });
  const ports = changedPorts(before.netlist, after.netlist);
  if (ports.size > 0) {
    const summary = `${top} has other ports than at ${name}: ${listSome([...ports.values()], 8, 150)}.`;
    return result({ passed: false, summary, differing: [...ports.keys()] });
  }

  const losesZ = before.losesZ || after.losesZ;
  skipped.push(...unseenChanges({ before: before.texts, after: after.texts }), ...(losesZ ? [LOST_Z] : []));
  const effort: Effort = {
    solverOf: (graph) => abcSolver(graph, signal),
    seconds: () => Math.min(timeoutSeconds * SHARE, (deadline - Date.now()) / SECOND),
    depth: options?.depth ?? DEFAULT_DEPTH,
  };
  try {
    const pair = new Pair({ before, after }, losesZ);
    if (pair.outputs.length + pair.boxInputs.length === 0)
      return result(unclear("it has no outputs to compare. Name a design, and not its testbench"));
    const decision = await new Comparison(pair, effort).decide();
    if (decision.verdict === "different") return result(difference(pair, decision, top, name));
    if (decision.verdict === "unclear") {
      const { unmatched, steps } = decision;
      return result({
        ...unclear(doubtOf(pair, decision)),
        unmatched,
        ...(steps < Infinity && { steps }),
        repeatable: false,
      });
    }
    const assumes = assumptionsOf(pair, decision.resets, job.plan.parameters);
    const outside = changesForInstances(top, { before, after });
    const said = [...outside, ...assumes.slice(0, decision.resets.length > 0 ? 2 : 1)];
    const summary = `${top} is proved equivalent to ${name}, at ${countInWords(pair.outputs.length, "output")} and for all time. ${said.join(" ")}`;
    return result({ passed: true, summary, assumes: [...outside, ...assumes] });
  } catch (error) {
    if (!(error instanceof Unmodelled)) throw error;
    return result(unclear(clip(error.message, 600)));
  }
}

const some = (names?: string[]) => names?.slice(0, MAX_NAMED).map((name) => clip(name, 199));

/** By name, what became of each port that is not the same. */
function changedPorts(...netlists: [Netlist, Netlist]): Map<string, string> {
  const [before, after] = netlists.map(
    ({ ports }) =>
      new Map(
        Object.entries(ports).map(([name, { direction, bits }]) => [
          name,
          `an ${direction} of ${countInWords(bits.length, "bit")}`,
        ]),
      ),
  );
  const changes = new Map<string, string>();
  for (const name of new Set([...(before?.keys() ?? []), ...(after?.keys() ?? [])])) {
    const [was, is] = [before?.get(name), after?.get(name)];
    if (was !== is)
      changes.set(name, `${name} ${!was ? "is new" : !is ? "is gone" : `is ${is} and was ${was}`}`);
  }
  return changes;
}

function difference(
  pair: Pair,
  decision: Decision & { verdict: "different" },
  top: string,
  name: string,
): Found {
  const { outputs, step, isCertain } = decision.counterexample;
  const { artifact, isWhole } = waveformOf(pair, decision.partners, decision.counterexample, top);
  const failureTime = step * STEP_TIME;
  const summary = [
    `${top} is not equivalent to ${name}: ${listSome(outputs, 5, 100)} ${outputs.length > 1 ? "differ" : "differs"} at ${failureTime} ns, in step ${step}.`,
    !isCertain && "That value was defined, and now depends on an x or on how a register powers up.",
    `The waveform has both designs, under ${top} and ${againstScope(top)}${isWhole ? "" : ", without some inner signals"}.`,
  ];
  return {
    passed: false,
    summary: summary.filter(Boolean).join(" "),
    differing: outputs,
    failureTime,
    artifacts: [artifact],
  };
}

function doubtOf(
  { unmatchedBoxes }: Pair,
  { steps, doubtful, unmatched }: Decision & { verdict: "unclear" },
): string {
  const cause =
    unmatchedBoxes.length > 0
      ? `a black box or a large memory was added, removed or changed (${listSome(unmatchedBoxes, 3, 100)})`
      : doubtful.length > 0
        ? `the two can differ at ${listSome(doubtful, 5, 100)}, but were seen to only inside a box or while the earlier design has no defined value`
        : "the solver found no proof in its time. Name a smaller top that holds the change, or raise depth";
  const holds =
    steps === Infinity
      ? "There is no counterexample"
      : `No counterexample has ${countInWords(steps, "step")} or fewer`;
  return [cause, steps > 0 && holds, unmatched.length > 0 && `Not matched: ${listSome(unmatched, 5, 100)}`]
    .filter(Boolean)
    .join(". ");
}
