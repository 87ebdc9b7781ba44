// Matches the signals of two runs by name.
import { invalidArgument } from "../../base/errors.ts";
import type { Work } from "../../base/pacer.ts";
import { counted, formatCount, listSome } from "../../base/text.ts";
import { absent } from "../absent.ts";
import { nameMatcher, plainName } from "../name-patterns.ts";
import type { Signal, Waveform } from "../waveform.ts";

/** Two waveforms of this many take about half of an isolate's memory. */
const MAX_SIGNALS = 110_000;
const NAMES_IN_NOTE = 3;

/** A net of the job and one of the other run, under the first name that they share. */
export interface Pair {
  signal: Signal;
  other: Signal;
}

export const pairKey = (signal: Signal, other: Signal): string => `${signal.net} ${other.net}`;

/** A waveform's signals by their plain names. The later slices of a vector have their range behind the name. */
export interface Directory {
  byName: Map<string, Signal>;
  isWhole: boolean;
}

/** Those that `isWanted` come first, should there be too many. */
export function* directoryOf(waveform: Waveform, isWanted?: (name: string) => boolean): Work<Directory> {
  const byName = new Map<string, Signal>();
  function* add(accepts?: (name: string) => boolean): Work<boolean> {
    let count = 0;
    for (const signal of waveform.signals()) {
      if (++count % 500 === 0) yield;
      const name = plainName(signal.name);
      if (accepts && !accepts(name)) continue;
      if (byName.size >= MAX_SIGNALS) return false;
      const isSlice = (byName.get(name)?.range ?? signal.range) !== signal.range;
      byName.set(isSlice ? name + signal.range : name, signal);
    }
    return true;
  }
  if (yield* add()) return { byName, isWhole: true };
  if (isWanted) {
    byName.clear();
    if (yield* add(isWanted)) yield* add();
  }
  return { byName, isWhole: false };
}

export function* pairSignals(waveform: Waveform, against: Waveform, patterns: string[] = []) {
  const matchers = patterns.map((pattern) => ({ pattern, matches: nameMatcher(pattern), isUsed: false }));
  function isWanted(name: string) {
    const fitting = matchers.filter(({ matches }) => matches(name));
    for (const matcher of fitting) matcher.isUsed = true;
    return matchers.length === 0 || fitting.length > 0;
  }
  const filter = patterns.length > 0 ? isWanted : undefined;
  const [ours, theirs] = [yield* directoryOf(waveform, filter), yield* directoryOf(against, filter)];

  const pairs = new Map<string, Pair>();
  const [onlyOurs, onlyTheirs] = [new Array<string>(), new Array<string>()];
  let count = 0;
  for (const [name, signal] of ours.byName) {
    if (++count % 200 === 0) yield;
    if (!isWanted(name)) continue;
    const other = theirs.byName.get(name);
    if (!other) onlyOurs.push(name);
    else if (!pairs.has(pairKey(signal, other))) pairs.set(pairKey(signal, other), { signal, other });
  }
  for (const name of theirs.byName.keys()) {
    if (++count % 200 === 0) yield;
    if (!ours.byName.has(name) && isWanted(name)) onlyTheirs.push(name);
  }
  const unused = matchers.filter(({ isUsed }) => !isUsed).map(({ pattern }) => pattern);
  if (unused.length > 0) throw yield* absent(waveform, unused);

  const alone = (who: string, names: string[]) =>
    names.length > 0
      ? [`Only ${who} has ${counted(names.length, "signal")}: ${listSome(names, NAMES_IN_NOTE, 120)}.`]
      : [];
  const notes = [...alone("this job", onlyOurs), ...alone("the other job", onlyTheirs)];
  if (pairs.size === 0)
    throw invalidArgument("against", `The two jobs have no signal to compare. ${notes.join(" ")}`.trim());
  if (!ours.isWhole || !theirs.isWhole)
    notes.push(`At most ${formatCount(MAX_SIGNALS)} signals are compared. Choose others with signals.`);
  if (!waveform.hasAllSignals || !against.hasAllSignals)
    notes.push("A waveform lacks some of its declarations, and those signals were not compared.");
  return { pairs: [...pairs.values()], ours, theirs, notes };
}
