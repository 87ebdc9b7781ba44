// Replays one driver of a signal: a port, or a process at the moment when it last ran.
import type { Work } from "../../base/pacer.ts";
import { formatCount } from "../../base/text.ts";
import type { Link } from "../../rtl/design/links.ts";
import type { Named, Scope } from "../../rtl/design/scope.ts";
import type { Expression, Place, Process, Statement, TimingEvent } from "../../rtl/logic/syntax.ts";
import { statementsIn } from "../../rtl/logic/walk.ts";
import { own, unsized } from "../../rtl/values/term.ts";
import { type Decision, lastLineOf, type Read, type Write } from "./evidence.ts";
import { raceWith } from "./races.ts";
import { MAX_STATEMENTS, Replay } from "./replay.ts";
import type { Run } from "./run.ts";

/** How many changes of a clock's signals are stepped over to find its last edge. */
const MAX_STEPS_TO_EDGE = 64;
const EDGES = {
  posedge: /^(?:0[^0]|[xz]1)$/,
  negedge: /^(?:1[^1]|[xz]0)$/,
  edge: /^(?:0[^0]|1[^1]|[xz][01])$/,
};

export interface Replayed {
  /** `untimed` is code of which it is not known when it ran, so that all its writes are only possible. */
  kind: "continuous" | "clocked" | "initial" | "untimed";
  at: Place;
  writes: Write[];
  decisions: Decision[];
  /** When a clocked process ran, unless it has not yet. */
  edge?: number;
  /** Its clocks and resets. */
  triggers: Read[];
  doubt?: string;
}

const holds = (statement: Statement, kinds: string[]): boolean =>
  kinds.includes(statement.kind) || statementsIn(statement).some((each) => holds(each, kinds));

/** The ways in which a driver may have run, likeliest first. Each is replayed only once it is asked for. */
export function attemptsAt(run: Run, link: Link, time: number): (() => Work<Replayed | undefined>)[] {
  if (!link.within) return [() => port(run, link, time)];
  const { process, scope } = link.within;
  const { kind, events, body } = process;
  const replay = (as: Replayed["kind"], timeOf: (variable: Named) => number) =>
    replayProcess(run, process, scope, as, timeOf);
  if (kind === "initial" && !holds(body, ["event", "wait", "delay", "call"]))
    return [() => replay("initial", () => 0)];
  const waits =
    kind === "initial" ||
    kind === "final" ||
    (kind === "always" && !events) ||
    holds(body, ["event", "wait"]);
  if (waits) return [() => replay("untimed", () => time)];
  if (!events?.some(({ edge }) => edge)) return [() => replay("continuous", () => time)];

  function* atEdge(until: number, seesChange: (variable: Named, edge: number) => boolean): Work<Replayed> {
    const firings = events?.map((event) => lastFiring(run, event, scope, until)) ?? [];
    const triggers = firings.flatMap(({ inputs }) => inputs);
    if (firings.some((firing) => firing.time === undefined))
      return {
        ...(yield* replay("untimed", () => time)),
        doubt: "the edge of its clock is not found in the waveform",
      };
    const edge = Math.max(...firings.map((firing) => firing.time ?? -1));
    if (edge < 0) return { kind: "clocked", at: process.at, writes: [], decisions: [], triggers };
    const fired = new Set(
      firings
        .filter((firing) => firing.time === edge)
        .flatMap(({ inputs }) => inputs.map(({ variable }) => variable)),
    );
    const timeOf = (variable: Named) =>
      edge === 0 || fired.has(variable) || seesChange(variable, edge) ? edge : edge - 1;
    return { ...(yield* replay("clocked", timeOf)), edge, triggers };
  }
  let last: Replayed | undefined;
  return [
    function* () {
      return (last = yield* atEdge(time, () => false));
    },
    () => atEdge(time, (variable, edge) => raceWith(run, variable, edge) !== undefined),
    // A clock that a register makes comes after the other registers' changes.
    () => atEdge(time, () => true),
    // The last edge's assignments may still wait for their delay.
    function* () {
      const isDelayed = holds(body, ["delay"]) || (link.kind === "assignment" && link.assignment.isDelayed);
      return isDelayed && last?.edge ? yield* atEdge(last.edge - 1, () => false) : undefined;
    },
  ];
}

/** `time` is -1 if the event has not happened yet, and undefined if the waveform does not tell. */
function lastFiring(run: Run, { edge, value, guard }: TimingEvent, scope: Scope, until: number) {
  const valueAt = (time: number) => own(new Replay(run.values(() => time)).frame.term(value, scope));
  const { inputs } = valueAt(until);
  for (let [time, steps] = [until, 0]; !guard && steps < MAX_STEPS_TO_EDGE; steps++) {
    const now = valueAt(time);
    if (now.bits.includes("?")) break;
    const changed = Math.max(0, ...now.inputs.map((read) => run.change(read, time)?.time ?? 0));
    const before = changed === 0 ? "x".repeat(now.bits.length) : valueAt(changed - 1).bits;
    if (before.includes("?")) return { inputs, time: -1 };
    const fires = edge ? EDGES[edge].test(before.slice(-1) + now.bits.slice(-1)) : before !== now.bits;
    if (fires || changed === 0) return { inputs, time: fires ? changed : -1 };
    time = changed - 1;
  }
  return { inputs, time: undefined };
}

function* replayProcess(
  run: Run,
  { body, at }: Process,
  scope: Scope,
  kind: Replayed["kind"],
  timeOf: (variable: Named) => number,
): Work<Replayed> {
  const replay = new Replay(run.values(timeOf, kind === "untimed"));
  yield* replay.run(body, { scope, guards: [], isCertain: kind !== "untimed" });
  run.work += replay.statements;
  const [{ decisions }, { writes, doubt }] = [replay, replay.frame];
  if (replay.statements <= MAX_STATEMENTS) return { kind, at, writes, decisions, triggers: [], doubt };
  const tooLong = `its process takes more than ${formatCount(MAX_STATEMENTS)} steps`;
  return { kind: "untimed", at, writes: [], decisions: [], triggers: [], doubt: tooLong };
}

function* port(run: Run, link: Link, time: number): Work<Replayed | undefined> {
  if (link.kind !== "input" && link.kind !== "output") return undefined;
  yield;
  run.work++;
  const replay = new Replay(run.values(() => time));
  const {
    at,
    scope: outer,
    port: { scope: inner, declaration },
  } = link;
  const name: Expression = { kind: "name", at, name: declaration.name };
  const [target, value] = link.kind === "input" ? [name, link.value] : [link.target, name];
  const [to, from] = link.kind === "input" ? [inner, outer] : [outer, inner];
  const term = replay.frame.term(value, from);
  const manner = {
    endLine: Math.max(lastLineOf(value), lastLineOf(target)),
    isCopy: value.kind === "name" && !inner.element,
  };
  // An array of instances shares a connection's bits out, which is not worked out here.
  replay.assign(
    target,
    inner.element ? unsized([term]) : term,
    at,
    { scope: to, guards: [], isCertain: !inner.element },
    manner,
  );
  const { writes, doubt } = replay.frame;
  return { kind: "continuous", at, writes, decisions: replay.decisions, triggers: [], doubt };
}
