// Which assignment gave some bits their value at a time. A replay counts only if it gives what was recorded.
import type { Work } from "../../base/pacer.ts";
import type { Link } from "../../rtl/design/links.ts";
import { isSignal } from "../../rtl/design/scope.ts";
import type { Place } from "../../rtl/logic/syntax.ts";
import { unknownBits } from "../../rtl/values/bits.ts";
import { attemptsAt, type Replayed } from "./drivers.ts";
import { type Decision, overlaps, type Part, survivors, type Write } from "./evidence.ts";
import type { Run } from "./run.ts";

const MAX_DRIVERS = 1024;

export interface Explanation {
  /**
   * - `assigned`: the `writes` gave the value.
   * - `held`: its process did not assign it.
   * - `conflict`: several of the `writes` drive the same bits.
   * - `undriven`: nothing in the sources writes these bits.
   * - `unsure`: the `writes` are candidates, and `doubt` says why.
   */
  verdict: "assigned" | "held" | "conflict" | "undriven" | "unsure";
  writes: Write[];
  doubt?: string;
  /** Whether the `writes` are in code of which it is not known when it ran. */
  isUntimed?: boolean;
  /** The replays of its drivers. */
  replays: Replayed[];
  /** All that may write the variable. */
  links: Link[];
  /** Which of `attemptsAt` it took to fit the recording. */
  attempt: number;
}

/** A register is replayed from the attempt `least` on, as when another run has shown how a race went. */
export function* explain(run: Run, part: Part, time: number, least = 0): Work<Explanation> {
  const { variable } = part;
  if (!isSignal(variable)) {
    const definition = run.definitionOf(variable);
    return {
      verdict: definition ? "assigned" : "undriven",
      writes: definition ? [definition] : [],
      replays: [],
      links: [],
      attempt: 0,
    };
  }
  const links = (run.design ? yield* run.design.driversOf(variable) : []).filter(({ isOff }) => !isOff);
  const drivers = distinct(links);
  const fits = (write: Write) => agrees(write, part, run.isTwoState);

  const replays: Replayed[] = [];
  const [fitting, misfits] = [new Array<Write>(), new Array<Write>()];
  let [isHeld, attempt] = [false, 0];
  for (const link of drivers.slice(0, MAX_DRIVERS)) {
    const found = yield* bestAttempt(run, link, part, time, least);
    if (!found) continue;
    const { replayed, writes, isFitting } = found;
    replays.push(replayed);
    attempt = Math.max(attempt, found.attempt);
    if (replayed.kind === "initial" || replayed.kind === "untimed") continue;
    (isFitting ? fitting : misfits).push(...writes);
    isHeld ||= isFitting && writes.length === 0 && !isPlainAssignment(link);
  }
  const answer = (verdict: Explanation["verdict"], writes: Write[], doubt?: string): Explanation => ({
    verdict,
    writes,
    doubt,
    replays,
    links,
    attempt,
  });
  const stop = links.find((link) => link.kind === "stop")?.reason;
  const doubt =
    stop ??
    replays.find((each) => each.doubt)?.doubt ??
    (drivers.length > MAX_DRIVERS ? "it has too many drivers" : undefined);

  const continuous = replays
    .filter(({ kind }) => kind === "continuous")
    .flatMap(({ writes }) => survivors(writes, part).slice(0, 1));
  const driving = continuous.filter((write) => write.isCertain && /[01]/.test(write.bits));
  const rivals = driving.filter((write) =>
    driving.some((other) => other !== write && overlaps(other, write) && other.bits !== write.bits),
  );
  if (rivals.length > 1 && part.bits.includes("x")) return answer("conflict", rivals);
  if (fitting.length > 0) {
    const isCertain = fitting.every((write) => write.isCertain && !(doubt && write.bits.includes("?")));
    return isCertain
      ? answer("assigned", fitting)
      : answer("unsure", fitting, doubt ?? "a condition or an index depends on what is not recorded");
  }

  const changedAt = yield* run.since(part, time);
  const isRecorded = run.change(part, time) !== undefined;
  if (isHeld && isRecorded && (changedAt ?? -1) < time) return answer("held", []);
  const isFromStart = changedAt === undefined || changedAt <= (run.waveform.startTime ?? 0);
  const possible = [
    ...replays
      .filter(({ kind }) => kind === "initial" && isFromStart)
      .flatMap(({ writes }) => survivors(writes, part)),
    ...replays
      .filter(({ kind }) => kind === "untimed")
      .flatMap(({ writes }) => writes.filter((write) => overlaps(write, part))),
    ...links.filter(({ kind }) => kind === "call" || kind === "stop").map(({ at }) => perhaps(part, at)),
  ].filter(fits);
  const candidates = [
    ...new Map(possible.map((write) => [`${write.at.path}:${write.at.line}`, write])).values(),
  ];
  if (candidates.length === 1 && !doubt && misfits.length === 0)
    return { ...answer("assigned", candidates), isUntimed: true };
  if (candidates.length > 0)
    return {
      ...answer(
        "unsure",
        [...candidates, ...misfits],
        doubt ?? "the waveform does not tell which of several statements ran",
      ),
      isUntimed: true,
    };
  if (misfits.length > 0)
    return answer(
      "unsure",
      misfits,
      doubt ?? "this line gives another value on the recorded inputs, as with a delay, a race or a force",
    );

  const unread = run.design && (yield* run.design.doubtsAbout(variable))[0];
  if (doubt ?? unread)
    return answer("unsure", unread ? [perhaps(part, unread.at)] : [], doubt ?? unread?.reason);
  const mayBeAssigned = isHeld || replays.some(({ kind }) => kind !== "continuous");
  if (mayBeAssigned && !isFromStart)
    return answer("unsure", [], "no assignment that the sources show ran when it changed");
  return answer(mayBeAssigned ? "held" : "undriven", []);
}

/** One link for each process and each port. */
function distinct(links: Link[]): Link[] {
  const byScope = Map.groupBy(links, (link) => link.within?.scope ?? link);
  return [...byScope.values()].flatMap((same) => [
    ...new Map(same.map((link) => [link.within?.process, link])).values(),
  ]);
}

const isPlainAssignment = ({ within }: Link) =>
  !within || within.process.kind === "assign" || within.process.kind === "gate";

const perhaps = (part: Part, at: Place): Write => ({
  ...part,
  bits: unknownBits(part.bits.length),
  at,
  endLine: at.line,
  inputs: [],
  guards: [],
  isCertain: false,
});

/** Whether the bits that a write and a part share can be the same. */
function agrees(write: Write, part: Part, isTwoState: boolean): boolean {
  const shift = write.offset + write.bits.length - part.offset - part.bits.length;
  return Array.from(part.bits).every((recorded, index) => {
    const bit = write.bits[index + shift] ?? "?";
    return (
      bit === recorded || bit === "?" || recorded === "?" || (isTwoState && (bit === "x" || bit === "z"))
    );
  });
}

/** The first way of running that fits the recording, or else the likeliest. */
function* bestAttempt(run: Run, link: Link, part: Part, time: number, least: number) {
  const fits = (write: Write) => agrees(write, part, run.isTwoState);
  const attempts = [...attemptsAt(run, link, time).entries()];
  let first;
  for (const [attempt, replay] of attempts.length > 1 ? attempts.slice(least) : attempts) {
    const replayed = yield* replay();
    if (!replayed) continue;
    const left = survivors(replayed.writes, part);
    // A default that later writes cover in part need only fit in the rest, which the last write does not show.
    const writes = left.filter(
      (write, index) =>
        fits(write) || left.slice(0, index).some((later) => later.isCertain && overlaps(later, write)),
    );
    const isKept = () => !replayed.edge || (run.bitsAt(part, replayed.edge - 1) ?? part.bits) === part.bits;
    const isSure = left.every(({ isCertain }) => isCertain);
    const isFitting =
      left.length === 0 ? isKept() : isSure ? writes.length === left.length : writes.length > 0 || isKept();
    if (isFitting) return { replayed, writes, isFitting, attempt };
    first ??= { replayed, writes: left, isFitting, attempt: 0 };
  }
  return first;
}

/** The decisions of a replay that stand in the way to one of a variable's assignments. */
export function decisionsAbout({ links, replays }: Explanation): Decision[] {
  const lines = new Set<string>();
  for (const link of links)
    for (let guard = link.guard; guard; guard = guard.outer) {
      lines.add(`${guard.at.path}:${guard.at.line}`);
      if (guard.kind === "case") lines.add(`${guard.statement.at.path}:${guard.statement.at.line}`);
    }
  return replays
    .filter(({ kind }) => kind === "clocked" || kind === "continuous")
    .flatMap(({ decisions }) => decisions.filter(({ at }) => lines.has(`${at.path}:${at.line}`)));
}
