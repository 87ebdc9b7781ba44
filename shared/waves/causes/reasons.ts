// One step of a trace: the line that gave some bits their value, and the inputs that mattered.
import type { Work } from "../../base/pacer.ts";
import { isSignal } from "../../rtl/design/scope.ts";
import type { Place } from "../../rtl/logic/syntax.ts";
import { hasXz } from "../../rtl/values/bits.ts";
import { hexOf } from "../hex.ts";
import { conditionText } from "./condition-text.ts";
import {
  type Decision,
  inputsOf,
  overlaps,
  type Part,
  type Read,
  survivors,
  type Write,
} from "./evidence.ts";
import { decisionsAbout, explain, type Explanation } from "./explain.ts";
import { extract } from "./parts.ts";
import { raceWith } from "./races.ts";
import type { Run } from "./run.ts";

const MAX_LISTED = 4;
/** How many of the conditions are shown that kept other assignments from running. */
const MAX_BARRING = 2;

export interface Reason {
  at?: Place;
  endLine?: number;
  changedAt?: number;
  inputs: Read[];
  conditions?: string[];
  candidates?: string[];
  note?: string;
  /** Whether the line surely gave the value, from these inputs. */
  isAssigned?: boolean;
  isCopy?: boolean;
  isCombinational?: boolean;
  /** Whether known inputs explain an `x`, as the enables of two drivers do. */
  showsInputs?: boolean;
}

const readsSignals = ({ inputs }: Decision) => inputs.some(({ variable }) => isSignal(variable));
const named = ({ path, line }: Place) => `${path}:${line}`;

/** The lowest run of `x` and `z` in some bits, or else all of them. */
function focus(read: Read): Part {
  const end = Math.max(read.bits.lastIndexOf("x"), read.bits.lastIndexOf("z")) + 1;
  let start = end;
  while (hasXz(read.bits.charAt(start - 1))) start--;
  return end === 0
    ? read
    : { ...read, offset: read.offset + read.bits.length - end, bits: read.bits.slice(start, end) };
}

export function* reasonFor(run: Run, read: Read): Work<Reason> {
  const { declaration } = read.variable;
  if (read.outOfRange && hasXz(read.bits))
    return { at: declaration.at, inputs: [], note: `It began here: ${read.outOfRange}.` };
  const part = focus(read);
  if (read.via) {
    const writes = survivors(read.via.toReversed(), part);
    const isSure = writes.every(({ isCertain }) => isCertain);
    if (writes.length > 0)
      return fromWrites(
        run,
        part,
        writes,
        isSure ? undefined : "a condition depends on what is not recorded",
      );
  }
  if (isSignal(read.variable) && !run.change(read, read.time)) return yield* unrecorded(run, read);

  const changedAt = yield* run.since(part, read.time);
  const now = yield* explain(run, part, read.time);
  const isOwnInput = (input: Read) =>
    overlaps(input, part) && !input.via && input.time < read.time && hasXz(input.bits) === hasXz(part.bits);
  // A register that keeps its value, or that is unknown because it was, is explained by when it got that value.
  const keeps =
    now.verdict === "held" ||
    now.writes.some((write) =>
      write.inputs.some((input) => isOwnInput(input) && (hasXz(part.bits) || input.bits === write.bits)),
    );
  const then =
    keeps && changedAt !== undefined && changedAt < read.time ? yield* explain(run, part, changedAt) : now;
  const reason = {
    ...fromExplanation(run, part, then, changedAt),
    changedAt: isSignal(read.variable) ? changedAt : undefined,
  };
  if (!keeps) return reason;

  const holding = (now.verdict === "held" ? decisionsAbout(now) : now.writes.flatMap(({ guards }) => guards))
    .filter(readsSignals)
    .slice(-MAX_BARRING);
  const inputs = [...holding.toReversed(), ...now.writes]
    .flatMap((site) => site.inputs)
    .filter((input) => !overlaps(input, part));
  if (hasXz(part.bits) && then.verdict === "held") {
    const [write] = now.writes;
    const where = write ?? now.links[0];
    return { ...reason, at: where?.at ?? reason.at, conditions: listed(run, holding, where?.at), inputs: [] };
  }
  if (then === now && now.verdict !== "held") return reason;
  const note =
    holding.length > 0 ? `Kept since, last by ${listed(run, holding, reason.at).join("; ")}.` : undefined;
  return {
    ...reason,
    note: [reason.note, note].filter(Boolean).join(" "),
    inputs: hasXz(part.bits) ? reason.inputs : [...reason.inputs, ...inputs],
  };
}

function fromExplanation(run: Run, part: Part, explanation: Explanation, changedAt?: number): Reason {
  const { verdict, writes, doubt, isUntimed, replays } = explanation;
  const { at, direction } = part.variable.declaration;
  const began = hasXz(part.bits) ? "It began here: " : "Stopped: ";
  if (verdict === "undriven") {
    const isTop = !part.variable.scope.parent;
    const why =
      direction !== "input"
        ? "nothing in the sources drives it"
        : isTop
          ? "it is an input of the top module"
          : "this input is not connected";
    return { at, inputs: [], note: `${began}${why}.` };
  }
  if (verdict === "held") {
    if (changedAt === undefined)
      return {
        at,
        inputs: [],
        note: "Stopped: these bits last changed too long before. Trace them at an earlier time.",
      };
    const isEarly = (run.waveform.startTime ?? 0) > 0 && changedAt <= (run.waveform.startTime ?? 0);
    if (isEarly) return { at, inputs: [], note: "Stopped: it got this value before the recording starts." };
    return {
      at,
      inputs: [],
      note: `${began}it was never reset or given ${hasXz(part.bits) ? "a known" : "another"} value.`,
    };
  }
  // A default stands only because no later assignment ran.
  const barring = decisionsAbout(explanation).filter(
    (each) => readsSignals(each) && each.at.line > (writes[0]?.endLine ?? Infinity),
  );
  const reason = fromWrites(run, part, writes, doubt, barring.slice(-MAX_BARRING));
  if (verdict === "conflict") {
    const inputs = writes.flatMap(inputsOf).filter(({ bits }) => !hasXz(bits));
    return {
      ...reason,
      isAssigned: false,
      isCopy: false,
      inputs,
      showsInputs: true,
      note: `It began here: ${writes.length} drivers give different values.`,
    };
  }
  if (isUntimed) {
    const note =
      reason.note ??
      (reason.inputs.some(({ via }) => !via)
        ? "Stopped: what this line read is not known, as the waveform does not tell when it ran."
        : undefined);
    return { ...reason, isAssigned: !note, isCopy: false, conditions: undefined, inputs: [], note };
  }
  const isCombinational = replays.every(({ kind }) => kind !== "clocked");
  const edge = replays.find((each) => each.writes.some((write) => write === writes[0]))?.edge;
  const clocks = new Set(replays.flatMap(({ triggers }) => triggers.map(({ variable }) => variable)));
  const racing = edge
    ? reason.inputs.find(({ variable, via, time }) => {
        if (via || (time >= edge && clocks.has(variable))) return false;
        const race = raceWith(run, variable, edge);
        // A change from outside the sources counts only if the edge saw it.
        return race === "race" || (race === "unknown" && time >= edge);
      })
    : undefined;
  const race =
    racing && `${racing.variable.declaration.name} changes together with the clock, which is a race.`;
  return {
    ...reason,
    note: reason.note ?? race,
    at: reason.at ?? at,
    isCombinational,
    isCopy: reason.isCopy && isCombinational,
  };
}

function fromWrites(
  run: Run,
  part: Part,
  writes: Write[],
  doubt: string | undefined,
  barring: Decision[] = [],
): Reason {
  const [write, ...others] = writes;
  const lines = [...new Set(others.map(({ at }) => named(at)))].filter(
    (line) => !write || line !== named(write.at),
  );
  const inputs = writes.flatMap((each) =>
    each.isCopy ? each.inputs.map((input) => narrowed(input, each, part)) : inputsOf(each),
  );
  const isUnreadable =
    !doubt && write?.bits.includes("?") && !write.inputs.some(({ bits }) => bits.includes("?"));
  return {
    at: write?.at,
    endLine: write?.endLine,
    inputs: [...inputs, ...barring.flatMap((each) => each.inputs)],
    conditions: write && listed(run, [...write.guards, ...barring], write.at),
    candidates: lines.slice(0, MAX_LISTED),
    note: doubt
      ? `Not certain: ${doubt}.`
      : isUnreadable
        ? "Its value cannot be worked out from this line."
        : undefined,
    isAssigned: !doubt && !isUnreadable,
    isCopy: writes.length === 1 && barring.length === 0 && write?.isCopy,
  };
}

/** Of a copy, only the same bits matter. */
function narrowed(input: Read, write: Write, { offset, bits }: Part): Read {
  if (input.bits.length !== write.bits.length) return input;
  return { ...input, offset: input.offset + offset, bits: extract(input.bits, offset, bits.length) };
}

/** The innermost decisions, each as `12: if (ready) = 0`. A label that did not match says nothing. */
function listed(run: Run, decisions: Decision[], near: Place | undefined): string[] {
  const telling = decisions.filter(readsSignals);
  const texts = telling.map(({ at, endLine, inputs, outcome }) => {
    const names = inputs.map(({ variable }) => variable.declaration.name);
    const text = conditionText(run.sources?.quote(at, endLine) ?? "", names);
    return `${at.path === near?.path ? at.line : named(at)}: ${text} = ${outcome.includes("?") ? "?" : hexOf(outcome)}`;
  });
  return [...new Set(texts)].slice(-MAX_LISTED);
}

/** A wire that is not recorded can be worked out from its drivers. A memory cannot. */
function* unrecorded(run: Run, read: Read): Work<Reason> {
  const explanation = yield* explain(run, read, read.time);
  const { verdict, replays, links } = explanation;
  if (verdict === "assigned" && replays.every(({ kind }) => kind === "continuous"))
    return { ...fromExplanation(run, read, explanation), isAssigned: false, note: "It is not recorded." };
  const candidates = [...new Set(links.map(({ at }) => named(at)))].slice(0, MAX_LISTED);
  return {
    at: read.variable.declaration.at,
    inputs: [],
    candidates,
    note: `Stopped: it is not recorded at ${read.time}.`,
  };
}
