// No content after protection, and no call after the policy denies it. A replay and a runner's claim count too.
import { describe, isFault, isSuccess, mayHaveRun, outcomeOf } from "../history.ts";
import { isGuarded } from "../model.ts";

/** Whether one of `sets` was over before an attempt began, and none of `unsets` can have come between them. */
function surelyHolds(sets, unsets, attempt) {
  return sets.some(
    (set) =>
      set.result &&
      set.end < attempt.start &&
      !unsets.some((unset) => unset.end > set.start && unset.start < attempt.end),
  );
}

export function* checkProtection(calls) {
  const flips = (name) => calls.filter((call) => call.name === name).map(outcomeOf);
  const [on, off] = [flips("admin.projects.nda"), flips("console.unprotect")];
  for (const call of calls.filter(isGuarded))
    if (call.attempts.some((attempt) => isSuccess(attempt) && surelyHolds(on, off, attempt)))
      yield `A protected project answered ${describe(call)}`;
}

export function* checkPolicy(calls) {
  const updates = calls.filter(({ name }) => name === "admin.policy.update");
  const flips = (list, tool) => updates.filter(({ args }) => args[list]?.includes(tool)).map(outcomeOf);
  const grantsOf = (tool) => [{ result: {}, start: 0, end: 0 }, ...flips("allow", tool)];
  for (const call of calls) {
    const tool = call.name.startsWith("download.") ? "workspace.files.read" : call.name;
    // An entry of `apply` does the work of the tool that has its name.
    const entries = tool === "workspace.files.apply" ? call.args.changes : [];
    for (const attempt of call.attempts.filter((each) => !isFault(each))) {
      const { code, details } = attempt.reply.error ?? {};
      const isNew = isSuccess(attempt) && !attempt.reply.replayed;
      const used = [tool, ...(isNew ? entries.map(({ op }) => `workspace.files.${op}`) : [])];
      const closed = details?.closedTool ?? tool;
      const isWrong =
        code === "TOOL_NOT_AVAILABLE"
          ? surelyHolds(grantsOf(closed), flips("deny", closed), attempt)
          : used.some((each) => surelyHolds(flips("deny", each), grantsOf(each), attempt));
      if (isWrong) yield `The policy was not followed for ${describe(call)}`;
    }
  }
}

/** An outage may take this long to reach the last call that it breaks. */
const AFTERMATH = 1000;

export function* checkErrors(calls, outages) {
  const isExcused = ({ start, end }) =>
    outages.some((outage) => outage.start < end && start < outage.end + AFTERMATH);
  for (const call of calls) {
    // A download that loses its access breaks off, and the console's refusals are pages.
    const mayBreakOff = /^(?:download|console)\./.test(call.name);
    const failed = call.attempts.filter(
      (each) => isFault(each) && !each.hungUp && !(mayBreakOff && mayHaveRun(each)),
    );
    if (!failed.every(isExcused)) yield `Nothing was down during ${describe(call)}`;
  }
}
