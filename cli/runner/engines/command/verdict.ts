// The verdict on a command, from how it ended, its JUnit results and its log.
import { formatBytes } from "../../../../shared/base/limits.ts";
import { clip, counted } from "../../../../shared/base/text.ts";
import type { JobPlan, Verdict } from "../../../../shared/jobs/protocol/plan.ts";
import { someOf } from "../../../../shared/jobs/protocol/skipped.ts";
import type { Ending, Limits } from "../../sandbox/sandbox.ts";
import type { CommandLog } from "./command-log.ts";
import { isTestOutput } from "./copy.ts";
import { describeLack } from "./missing.ts";
import type { Results } from "./outputs.ts";

export interface Evidence {
  plan: JobPlan;
  limits: Limits;
  ending: Ending;
  output: CommandLog;
  results: Results | undefined;
  isDiskFull: boolean;
  /** The names of the processes that still ran after the command had ended. */
  leftBehind: string[];
  /** The absent submodules that the command may use. */
  submodules: string[];
  /** The committed files that a Makefile has a rule for, and that the command read as they were. */
  notRemade?: string[];
  /** A failure that it wrote only to a file, as a clause. */
  filedFailure?: string;
}

type Decision = Pick<Verdict, "passed" | "summary" | "notRun" | "repeatable">;

const quote = (line: string) => `"${clip(line.trim(), 300)}"`;
const passed = (reason: string): Decision => ({ passed: true, summary: `Passed: ${reason}` });
const failed = (reason: string): Decision => ({ passed: false, summary: `Failed: ${reason}` });
const unclear = (reason: string): Decision => ({ passed: null, summary: `No verdict: ${reason}` });
const notRun = (reason: string): Decision => ({ passed: null, notRun: true, summary: `Not run: ${reason}` });

export function decide(evidence: Evidence): Decision {
  const { ending, output, leftBehind } = evidence;
  const limit = limitReached(evidence);
  if (limit) return { ...limit, repeatable: false };
  const decision =
    lacking(evidence) ?? failure(evidence) ?? doubt(evidence) ?? unseen(evidence) ?? pass(evidence);
  // A signal may come from the machine, and what a background process gets done is a matter of chance.
  const { starved, broken = "" } = output.first;
  const isChance =
    Number(ending) > 128 || broken.includes("Killed") || starved !== undefined || leftBehind.length > 0;
  return isChance ? { ...decision, repeatable: false } : decision;
}

const failureLine = ({ cocotbFailure, judge }: CommandLog) =>
  cocotbFailure === undefined ? judge.failure : quote(cocotbFailure);

function limitReached({ plan, limits, ending, output, isDiskFull }: Evidence): Decision | undefined {
  const line = failureLine(output);
  const stopped = (how: string) => failed(`the command ${how}.${line ? ` It printed ${line}` : ""}`);
  if (ending === "time") return stopped(`timed out after ${plan.timeoutSeconds} s`);
  if (ending === "output") return stopped(`was stopped after ${formatBytes(limits.outputBytes)} of output`);
  if (ending === "lost") return stopped("ended its own sandbox");
  if (isDiskFull || output.first.diskFull)
    return stopped(`filled its disk of ${formatBytes(limits.diskBytes)}`);
  if (ending === 0 || output.first.starved === undefined) return undefined;
  const allowed = `${formatBytes(limits.memoryBytes)} a process, and ${limits.processes} processes`;
  return failed(`the command ran out of memory or processes (${allowed}): ${quote(output.first.starved)}`);
}

/** What is missing says nothing about the design. A failure that does not come of it still counts. */
function lacking({ ending, output, results, submodules }: Evidence): Decision | undefined {
  const { lack, first } = output;
  const failures = results?.cases.filter(({ outcome }) => outcome === "failed") ?? [];
  if (lack && !lack.followsFailure && failures.every(({ message }) => message.includes(lack.name)))
    return notRun(describeLack(lack));
  const hasFailed = ending !== 0 || failureLine(output) !== undefined;
  if (submodules.length === 0 || !hasFailed || first.notFound === undefined || failures.length > 0)
    return undefined;
  return notRun(
    `the project lacks the files of the submodule ${someOf(submodules)}, and the command printed ${quote(first.notFound)}. Add them as ordinary files.`,
  );
}

function failure({ ending, output, results }: Evidence): Decision | undefined {
  const failures = results?.cases.filter(({ outcome }) => outcome === "failed") ?? [];
  const [first] = failures;
  if (results && first) {
    const share = `${failures.length} of ${counted(results.cases.length, "test case")} failed`;
    const example = [clip(first.name, 200), clip(first.message, 300)].filter(Boolean).join(": ");
    return failed(`${share}${ending === 0 ? ", though the command exited with status 0" : ""}. ${example}`);
  }
  const line = failureLine(output);
  if (ending !== 0) {
    const last = output.log.end.trimEnd().split("\n").at(-1);
    const said = line ? ` It printed ${line}` : last ? ` Its last line was ${quote(last)}` : "";
    return failed(`the command exited with status ${ending}.${said}`);
  }
  if (line) return failed(`the command exited with status 0, but printed ${line}`);
  const judgement = output.judge.verdict("finished");
  return judgement.passed === false ? judgement : undefined;
}

function doubt({ output, results, leftBehind, submodules }: Evidence): Decision | undefined {
  const { first, cocotb } = output;
  if (leftBehind.length > 0)
    return unclear(
      `the command ended while ${someOf(leftBehind)} still ran, so a test may have been cut short. Make it wait for what it starts, or stop that.`,
    );
  if (first.idle && !results?.cases.length) return nothingMade(first.idle);
  if (results?.problem) return unclear(`${results.problem}. Read the log, and check the target's results.`);
  if (cocotb.idle) return unclear(`cocotb ran no test: ${quote(cocotb.idle)}.`);
  if (first.unopened) return unclear(`a simulation ran without its data file: ${quote(first.unopened)}.`);
  if (submodules.length === 0) return undefined;
  return unclear(
    `the project lacks the files of the submodule ${someOf(submodules)}, which the command or its scripts name. Add them as ordinary files, or, if no test needs them, list the submodule in the target's exclude.`,
  );
}

/** A status of 0 and a line that says PASS can hide each of these. A failPattern says that they are meant. */
function unseen({ plan, output, results, notRemade = [], filedFailure }: Evidence): Decision | undefined {
  if (plan.failPattern !== undefined) return undefined;
  const ifMeant = "If that is meant, set the target's failPattern.";
  const { broken } = output.first;
  if (broken) return unclear(`a step broke off, and the command went on: ${quote(broken)}. ${ifMeant}`);
  if (filedFailure) return unclear(`the command exited with status 0, but ${filedFailure}. ${ifMeant}`);
  const outputs = results ? [] : notRemade.filter(isTestOutput);
  if (outputs.length === 0) return undefined;
  return unclear(
    `the command read the committed ${someOf(outputs)}, which make did not make again. List that in the target's exclude. If it is there to be compared with, set failPattern.`,
  );
}

const nothingMade = (line: string) =>
  unclear(`make ran nothing: ${quote(line)}. Check the target's name, and that it is .PHONY.`);

function pass({ plan, output: { judge, cocotb, first }, results }: Evidence): Decision {
  const judgement = judge.verdict("finished");
  if (plan.expect !== undefined) return judgement;
  if (plan.passPattern !== undefined && !judge.pass)
    return unclear("the command exited with status 0, and no line matches the target's passPattern.");
  // Results that name each case outweigh a line that only may report a failure.
  if (results) {
    const passes = results.cases.filter(({ outcome }) => outcome === "passed").length;
    return passed(`${passes} of ${counted(results.cases.length, "test case")} passed.`);
  }
  if (first.stop && plan.passPattern === undefined)
    return unclear(
      `a simulation stopped, and did not say that all its tests passed: ${quote(first.stop)}. Set the target's passPattern to the line that ends a good run.`,
    );
  if (!judgement.passed)
    return { ...judgement, summary: judgement.summary.replace("Set rtl.", "Set the target's ") };
  if (judge.pass) return judgement;
  if (cocotb.pass) return passed(quote(cocotb.pass));
  if (first.idleBelow) return nothingMade(first.idleBelow);
  if (plan.passOn) return passed("the command exited with status 0, and no failure was reported.");
  return unclear(
    `the command exited with status 0, and no line says that tests passed or failed. In its target, name its JUnit file in results, or set passPattern to the line that ends a good run. If the status alone tells, set passOn to "finish".`,
  );
}
