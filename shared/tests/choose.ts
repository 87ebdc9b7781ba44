// Which targets a caller means, and what each needs before it can run.
import { CallError } from "../base/errors.ts";
import { globMatcher } from "../base/glob.ts";
import { clip, counted, listSome, nearestName } from "../base/text.ts";
import { pairOf } from "../jobs/protocol/presence.ts";
import type { JobTerms } from "../jobs/protocol/terms.ts";
import type { Target } from "./targets/target.ts";

/** The targets whose name is this one behind a core, a kind or a folder. */
const endingIn = (targets: Target[], name: string) =>
  targets.filter((target) => target.name.endsWith(`:${name}`) || target.name.endsWith(`/${name}`));

/**
 * The target of a name, or the only one whose name ends in it, as `aes:tb_aes` does in `tb_aes`. Lint is not
 * found that way, since its pass would be taken for a test's.
 */
export function targetNamed(targets: Target[], name: string): Target | undefined {
  const [only, another] = endingIn(targets, name).filter((target) => !isLint(target));
  return targets.find((target) => target.name === name) ?? (another ? undefined : only);
}

/** A name that is a target's means that one alone. Anything else is a glob for names, and with a `/` for their files too. */
export function matching(targets: Target[], pattern: string): Target[] {
  const named = targetNamed(targets, pattern);
  if (named?.name === pattern) return [named];
  const matches = globMatcher(pattern);
  // A name has its folder only where it would not be unique without.
  const isForPaths = pattern.includes("/");
  const found = targets.filter(
    ({ name, path }) => matches(name) || (isForPaths && path !== null && matches(path)),
  );
  return found.length === 0 && named ? [named] : found;
}

export function noSuchTarget(targets: Target[], pattern: string, hidden: Target[] = []): CallError {
  const hides = describeHidden(matching(hidden, pattern));
  if (hides) return new CallError("NOT_FOUND", `No target matches ${clip(pattern)}. ${hides}`);
  const longer = endingIn(targets, pattern).map(({ name }) => name);
  const nearest =
    longer[0] ??
    nearestName(
      pattern,
      targets.map(({ name }) => name),
    );
  const meant = longer.length > 1 ? `one of ${listSome(longer, 10, 300)}` : nearest;
  const hint = meant === undefined ? "" : ` Did you mean ${meant}?`;
  return new CallError("NOT_FOUND", `No target matches ${clip(pattern)}.${hint} tests.list shows them all.`, {
    nearest,
  });
}

/** Throws for a pattern that matches nothing, so that a misspelt test is not taken to have passed. */
export function chooseTargets(targets: Target[], patterns: string[], hidden: Target[] = []): Target[] {
  const chosen = new Set(
    patterns.flatMap((pattern) => {
      const found = matching(targets, pattern);
      if (found.length === 0) throw noSuchTarget(targets, pattern, hidden);
      return found;
    }),
  );
  return targets.filter((target) => chosen.has(target));
}

export const MAX_TARGETS = 400;

const isLint = ({ operation }: Target) => operation === "analyze";

/** A sentence on the targets that `bondpad.json` hides, since a pass says nothing of them. */
export function describeHidden(hidden: Target[]): string | undefined {
  if (hidden.length === 0) return undefined;
  const tests = hidden.filter((target) => !isLint(target)).map(({ name }) => name);
  const lint = hidden.length - tests.length;
  const parts = [
    tests.length > 0 && `${counted(tests.length, "test")} (${listSome(tests, 3, 80)})`,
    lint > 0 && `the lint of ${counted(lint, "design")}`,
  ];
  return `bondpad.json hides ${parts.filter(Boolean).join(" and ")}.`;
}

/** The lint targets for which a run has no room. A library has one for each module, and its tests come first. */
export function excessLint(targets: Target[]): Target[] {
  const lint = targets.filter(isLint);
  return lint.slice(Math.max(MAX_TARGETS - (targets.length - lint.length), 0));
}

/** Warns of tests that another commit has and these files lack, since no result would show that they are gone. */
export function lostTests(earlier: Target[], now: Target[]): string[] {
  const names = new Set(now.map(({ name }) => name));
  const lost = earlier.filter((target) => !isLint(target) && !names.has(target.name)).map(({ name }) => name);
  return lost.length > 0
    ? [`These tests of the commit in against are gone, or have another name: ${listSome(lost, 10, 80)}.`]
    : [];
}

export const NO_RUNNER = "a connected runner (bondpad runner)";

/** What a target needs of the runners, or of Bondpad, and does not get. */
export function needsOf({ needs, operation, engine, command }: Target, { runs }: JobTerms): string[] {
  if (needs.length > 0) return needs;
  if (runs.length === 0) return [NO_RUNNER];
  const wanted = engine ?? (command && "shell");
  if (
    wanted
      ? runs.includes(pairOf(operation, wanted))
      : runs.some((pair) => pair.startsWith(pairOf(operation, "")))
  )
    return [];
  if (wanted === "cocotb") return ["a runner with cocotb (bondpad doctor --install cocotb)"];
  const able = command
    ? "that has the sandbox, for commands"
    : wanted
      ? `with ${wanted}`
      : `that can ${operation}`;
  return [`a runner ${able} (bondpad doctor --install)`];
}
