// Finds a waveform's signals by the names that a caller gives.
import { distance } from "fastest-levenshtein";
import { CallError } from "../base/errors.ts";
import type { Work } from "../base/pacer.ts";
import { clip, formatCount } from "../base/text.ts";
import { ARRAY_LIMITS } from "./dump.ts";
import { MAX_SIGNALS } from "./stored-form.ts";
import type { StoredWaveform } from "./stored-waveform.ts";
import { asWord, type Variable } from "./vcd-header.ts";

const MAX_WIDTH = 16_384;
const NEAR_NAMES = 5;
export const WHY_MISSING = {
  undumped: `A dump may lack strings, records, enums, unused signals, and all outside the scopes of dump or $dumpvars. ${ARRAY_LIMITS}`,
  cut: "It was cut among its declarations, so dump fewer signals.",
  limit: `Only its first ${formatCount(MAX_SIGNALS)} signals are kept, and none with a name over 1,024 characters.`,
};

/** The variable that each name means: its whole name, else the one name that ends with it. A range may follow. */
export function* chooseSignals(waveform: StoredWaveform, names: string[]): Work<Variable[]> {
  const fitting = new Map(
    names.map((name) => [asWord(name), { whole: new Array<Variable>(), ending: new Array<Variable>() }]),
  );
  for (const declared of waveform.signals()) {
    yield;
    const forms = declared.range
      ? [declared, { ...declared, name: declared.name + declared.range, range: "" }]
      : [declared];
    for (const variable of forms) {
      const { name, range, code } = variable;
      for (const [typed, { whole, ending }] of fitting) {
        const isEnding = name.charAt(name.length - typed.length - 1) === "." && name.endsWith(typed);
        const found = name === typed ? whole : isEnding ? ending : undefined;
        if (!found || found.length === NEAR_NAMES) continue;
        if (!found.some((other) => other.name === name && other.range === range && other.code === code))
          found.push(variable);
      }
    }
  }
  const chosen = new Map<string, Variable>();
  for (const [name, { whole, ending }] of fitting) {
    const found = whole.length > 0 ? whole : ending;
    const [variable] = found;
    if (!variable) throw yield* unknown(name, waveform);
    if (found.length > 1) throw ambiguous(name, found);
    chosen.set(variable.name, variable);
    if (variable.width <= MAX_WIDTH) continue;
    const message = `${variable.name} is wider than ${formatCount(MAX_WIDTH)} bits. Dump a part of it as a signal of its own.`;
    throw new CallError("INVALID_ARGUMENT", message, { argument: "signals" });
  }
  return [...chosen.values()];
}

function ambiguous(name: string, found: Variable[]): CallError {
  const isSlice = (variable: Variable) =>
    found.some((other) => other !== variable && other.name === variable.name);
  const near = found.map((variable) => variable.name + (isSlice(variable) ? variable.range : ""));
  const message =
    new Set(near).size === 1
      ? `The waveform declares several signals named "${clip(name)}". Rename one of them.`
      : `Several signals end in "${clip(name)}". Give more of the name, as in ${near.join(", ")}.`;
  return new CallError("INVALID_ARGUMENT", message, { argument: "signals", near });
}

function* unknown(name: string, waveform: StoredWaveform): Work<CallError> {
  const typed = name.slice(-64);
  const parts = typed.split(".").length;
  let best: { name: string; cost: number }[] = [];
  for (const variable of waveform.signals()) {
    yield;
    const cost = distance(typed, variable.name.slice(-64).split(".").slice(-parts).join("."));
    if (cost >= (best[NEAR_NAMES - 1]?.cost ?? Infinity)) continue;
    best = [...best, { name: variable.name, cost }].toSorted((a, b) => a.cost - b.cost).slice(0, NEAR_NAMES);
  }
  const near = best.map((candidate) => candidate.name);
  const hint = near.length > 0 ? ` The nearest are ${near.join(", ")}.` : "";
  const cause = WHY_MISSING[waveform.contents.lacksSignals ?? "undumped"];
  const message = `The waveform has no signal "${clip(name)}".${hint} ${cause} Leave signals out to list them all.`;
  return new CallError("NOT_FOUND", message, { near });
}
