// Why a waveform has no signal of some name.
import { distance } from "fastest-levenshtein";
import { CallError } from "../base/errors.ts";
import type { Work } from "../base/pacer.ts";
import { clip, listSome } from "../base/text.ts";
import { ARRAY_LIMITS } from "./dump.ts";
import { plainName } from "./name-patterns.ts";
import type { Waveform } from "./waveform.ts";

const NEAR_NAMES = 5;

/** The error for names that fit nothing. It explains the first, and lists the others. */
export function* absent(waveform: Waveform, [typed = "", ...others]: string[]): Work<CallError> {
  const name = plainName(typed);
  const { near, isScope } = yield* neighbours(waveform, name);
  const sentences = [`The waveform has no signal "${clip(typed)}".`];
  if (isScope) sentences.push(`That is a scope: "${clip(name)}.*" gives its signals.`);
  else {
    if (near.length > 0) sentences.push(`The nearest are ${near.join(", ")}.`);
    sentences.push(causeOf(waveform));
  }
  if (others.length > 0) sentences.push(`It also lacks ${listSome(others, 10, 80)}.`);
  return new CallError("NOT_FOUND", sentences.join(" "), { near });
}

const causeOf = ({ hasAllSignals }: Waveform) =>
  hasAllSignals
    ? `A dump may lack strings, records, enums, unused signals, and all outside the scopes of dump or $dumpvars. ${ARRAY_LIMITS}`
    : "It was cut among its declarations, so dump fewer signals.";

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
