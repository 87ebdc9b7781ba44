// Why a waveform has no signal of some name.
import { distance } from "fastest-levenshtein";
import { CallError } from "../base/errors.ts";
import type { Work } from "../base/pacer.ts";
import { clip, listSome } from "../base/text.ts";
import { ARRAY_LIMITS } from "./dump.ts";
import { plainName } from "./name-patterns.ts";
import type { Waveform } from "./waveform.ts";

const NEAR_NAMES = 5;
const UNDUMPED = `A dump may lack strings, records, enums, unused signals, those of a later $dumpvars, and all outside the scopes of dump or $dumpvars. ${ARRAY_LIMITS}`;
export const LACKS_SIGNALS =
  "The file was cut among its declarations, or has more than are kept, so dump fewer signals.";

/** The error for names that fit nothing. It explains the first, and lists the others. */
export class AbsentSignal extends CallError {
  readonly typed: string;
  readonly #names: string[];
  readonly #near: string[];

  constructor(names: string[], near: string[], cause: string) {
    super("NOT_FOUND", messageOf(names, near, cause), { near });
    [this.typed, this.#names, this.#near] = [names[0] ?? "", names, near];
  }

  /** The same error, from a caller that knows more of the cause. */
  because(cause: string): AbsentSignal {
    return new AbsentSignal(this.#names, this.#near, cause);
  }
}

function messageOf([typed = "", ...others]: string[], near: string[], cause: string): string {
  const nearest = near.length > 0 ? ` The nearest are ${near.join(", ")}.` : "";
  const rest = others.length > 0 ? ` It also lacks ${listSome(others, 10, 80)}.` : "";
  return `The waveform has no signal "${clip(typed)}". ${cause}${nearest}${rest}`;
}

/** `listing` tells how to see the names, for a tool that takes no globs. */
export function* absent(waveform: Waveform, names: string[], listing?: string): Work<CallError> {
  const name = plainName(names[0] ?? "");
  const { near, isScope } = yield* neighbours(waveform, name);
  const cause = waveform.hasAllSignals ? UNDUMPED : LACKS_SIGNALS;
  if (listing) return new CallError("NOT_FOUND", `${messageOf(names, near, cause)} ${listing}`, { near });
  if (!isScope && waveform.hasAllSignals) return new AbsentSignal(names, near, cause);
  const message = isScope
    ? messageOf(names, [], `That is a scope: "${clip(name)}.*" gives its signals.`)
    : messageOf(names, near, cause);
  return new CallError("NOT_FOUND", message, { near });
}

function* neighbours(waveform: Waveform, wanted: string) {
  const typed = wanted.slice(-64);
  const parts = typed.split(".").length;
  let best: { name: string; cost: number }[] = [];
  let isScope = false;
  let count = 0;
  for (const signal of waveform.signals()) {
    if (++count % 200 === 0) yield;
    const name = plainName(signal.name);
    isScope ||= `.${name}`.includes(`.${wanted}.`);
    const cost = distance(typed, name.slice(-64).split(".").slice(-parts).join("."));
    if (cost >= (best[NEAR_NAMES - 1]?.cost ?? Infinity)) continue;
    best = [...best, { name, cost }].toSorted((a, b) => a.cost - b.cost).slice(0, NEAR_NAMES);
  }
  return { near: best.map(({ name }) => name), isScope };
}
