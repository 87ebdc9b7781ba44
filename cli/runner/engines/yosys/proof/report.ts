// The verdict on a design's properties. It passes only if nothing casts doubt on it.
import { KiB } from "../../../../../shared/base/limits.ts";
import { takeFitting } from "../../../../../shared/base/response-budget.ts";
import { clip, counted } from "../../../../../shared/base/text.ts";
import { MAX_PROPERTIES, STATUSES } from "../../../../../shared/jobs/kinds/prove.ts";
import type { JobDiagnostic, JobPlan } from "../../../../../shared/jobs/protocol/plan.ts";
import type { EngineResultOf } from "../../common/engine.ts";
import type { Statement } from "../assertions/statement.ts";
import type { Circuit } from "../model/circuit.ts";
import type { Freedom } from "../model/graph.ts";
import { endOf, waveformOf } from "../model/waveform.ts";
import { dependsOn, failingInstance, placeOf, premisesOf } from "./caveats.ts";
import type { Checks } from "./checks.ts";
import type { Judged, Judgement, Wanted } from "./judge.ts";

export interface Proof extends Judgement {
  plan: JobPlan;
  wanted: Wanted;
  circuit: Circuit;
  checks: Checks;
  /** What was left out of the design or its task, and could turn any verdict. */
  omissions: string[];
}

const MAX_DIAGNOSED = 100;
const named = (statement: Statement) => `${clip(statement.name, 100)} at ${placeOf(statement)}`;

export function report(proof: Proof): EngineResultOf<"prove"> {
  const { plan, circuit, checks, wanted } = proof;
  const unsupported = checks.unsupported.map((statement): Judged => ({
    statement,
    status: "unsupported",
    step: null,
  }));
  const rank = ({ status }: Judged) => STATUSES.indexOf(status);
  const all = [...proof.judged, ...unsupported].toSorted(
    (a, b) => rank(a) - rank(b) || (a.status === "failed" ? (a.step ?? 0) - (b.step ?? 0) : 0),
  );
  const failures = all.filter(({ status }) => status === "failed");
  // A black box or a cut loop can do what the real thing cannot. With stubs, an undriven wire may be a box's.
  const unreal: Freedom[] = plan.stubs ? ["black box", "loop", "undriven"] : ["black box", "loop"];
  const isSure = (each: Judged) => !dependsOn(circuit, each, unreal);
  const failure = failures.find(isSure) ?? failures[0];
  const runs = failure ? [failure] : wanted.mode === "cover" ? all : [];
  const dropped = checks.unsupported.find(({ role }) => role === "assume");
  const doubts = [
    ...proof.omissions.slice(0, 3).map((what) => `It was run without ${what}.`),
    runs.length > 0 &&
      dropped &&
      `The assumption ${named(dropped)} is unsupported, and may rule out what was found.`,
    !runs.every(isSure) &&
      "What was found depends on a black box or a combinational loop, and may not be real.",
    !failure && whyOpen(proof, all),
  ].filter((doubt) => typeof doubt === "string");

  const holds = !failure && !(wanted.mode === "cover" && all.some(({ status }) => status === "unreached"));
  const expects = plan.task?.expects ?? ["pass"];
  const passed = doubts.length > 0 ? null : expects.includes(holds ? "pass" : "fail");
  const tally = [...Map.groupBy(all, ({ status }) => status)].map(
    ([status, { length }]) => `${length} ${status}`,
  );
  const instances = new Map(
    failures.flatMap((each) => {
      const name = failingInstance(circuit, each);
      return name ? [[each, clip(`${plan.top}.${name}`, 199)]] : [];
    }),
  );
  const properties = all.map((each) => {
    const [{ statement, status, step }, instance] = [each, instances.get(each)];
    const { name, path, line } = statement;
    return { name: clip(name, 199), path, line, status, step, ...(instance && { instance }) };
  });
  const where = failure && instances.has(failure) ? ` in ${instances.get(failure)}` : "";
  const { taken, more } = takeFitting(properties, MAX_PROPERTIES, 40 * KiB);
  const summary = [
    doubts.length > 0 && `No verdict. ${doubts.join(" ")}`,
    failure &&
      `${named(failure.statement)} fails at step ${failure.step}${where}.${causeOf(circuit, failure)}`,
    tally.length > 0 && `${plan.top}: ${tally.join(", ")}.`,
    passed &&
      holds &&
      wanted.mode === "bmc" &&
      `That covers ${counted(wanted.depth, "step")}, and is no proof.`,
    !circuit.isInCycles && "With these clocks a step is an edge, not a cycle.",
    expects.join() !== "pass" && `The task expects: ${expects.join(" or ")}.`,
    more && `Only the first ${taken.length} are listed.`,
  ];
  const shown =
    failure ?? all.filter(({ reached }) => reached).toSorted((a, b) => (b.step ?? 0) - (a.step ?? 0))[0];
  // Where a step is an instant, an edge sees the values of the step before.
  const lag = Number(!circuit.isInCycles && failure?.check?.isClocked === true);
  return {
    completed: true,
    passed,
    summary: clip(summary.filter(Boolean).join(" "), 1600),
    diagnostics: diagnosticsOf(all, proof),
    properties: taken,
    premises: premisesOf(circuit, checks),
    artifacts: shown?.reached ? [waveformOf(circuit, shown.reached.run, plan.top)] : [],
    ...(failure && { failureTime: endOf((failure.step ?? 0) - lag) }),
    ...(proof.isLate && { repeatable: false }),
  };
}

/** Why there is no pass, although nothing failed. */
function whyOpen({ wanted: { mode, depth }, vacuous, plan }: Proof, all: Judged[]): string | undefined {
  const role = mode === "cover" ? "cover" : "assert";
  const own = all.filter(({ statement }) => statement.role === role);
  if (own.length === 0) return `${plan.top} has no ${mode === "cover" ? "cover" : "assertion"} to check.`;
  const lacking = own.find(({ status }) => status === "unsupported")?.statement;
  const open = own.find(
    ({ status, step }) => /bounded|unreached/.test(status) && (mode === "prove" || (step ?? depth) < depth),
  );
  const late = `The time ran out after ${counted(open?.step ?? 0, "step")}`;
  const advice =
    mode === "prove" ? "Assert more invariants, shrink the parameters, or give a depth" : "Lower the depth";
  return (
    vacuous ??
    (lacking && `${named(lacking)} is unsupported, since ${lacking.whyUnsupported}.`) ??
    (open && `${late}, with ${named(open.statement)} undecided. ${advice}.`)
  );
}

function causeOf(circuit: Circuit, failure: Judged): string {
  if (dependsOn(circuit, failure, ["x", "undriven"]))
    return " That depends on an x, such as a read outside an array, or on an undriven wire.";
  return dependsOn(circuit, failure, ["initial"])
    ? " That depends on how a register or $past starts. No reset is implied: if one comes first, add `initial assume (rst);` or the like."
    : "";
}

function diagnosticsOf(all: Judged[], { idle }: Proof): JobDiagnostic[] {
  const at = ({ path, line, name }: Statement, code: string, text: string): JobDiagnostic => ({
    severity: code === "assertion" ? "error" : "warning",
    code,
    message: clip(`${name} ${text}`, 600),
    path,
    line,
    column: null,
  });
  const ofStatus = all.flatMap(({ statement, status, step }) => {
    if (status === "failed") return at(statement, "assertion", `fails at step ${step}`);
    if (status === "unsupported")
      return at(statement, status, `is unsupported, since ${statement.whyUnsupported}`);
    if (status !== "unreached") return [];
    return at(
      statement,
      status,
      step === null ? "can never be reached" : `is not reached in ${counted(step, "step")}`,
    );
  });
  const ofIdle = idle.map((each) => at(each, "vacuous", "holds only because it never has anything to check"));
  return [...ofStatus, ...ofIdle].slice(0, MAX_DIAGNOSED);
}
