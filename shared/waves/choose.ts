// Finds a waveform's signals by the names, selects and globs that a caller gives.
import { invalidArgument } from "../base/errors.ts";
import type { Work } from "../base/pacer.ts";
import { clip, formatCount } from "../base/text.ts";
import { absent } from "./absent.ts";
import { endsWithParts, isGlob, nameMatcher, plainName } from "./name-patterns.ts";
import type { StoredWaveform } from "./stored-waveform.ts";
import type { Variable } from "./vcd-header.ts";
import type { Signal, Waveform } from "./waveform.ts";

export const MAX_WIDTH = 16_384;
const NAMES_IN_ERROR = 5;

/** A signal, or some of its bits. */
export interface Chosen<Kind extends Signal = Signal> {
  signal: Kind;
  /** The whole plain name, with its select. */
  name: string;
  width: number;
  /** How many of the signal's bits come before the chosen ones. */
  skip: number;
}

/** The chosen bits of a value of the whole signal. */
export const bitsOf = ({ signal, width, skip }: Chosen, value: string): string =>
  width === signal.width || value.startsWith("=") ? value : value.slice(skip, skip + width);

export const whole = <Kind extends Signal>(signal: Kind, name = plainName(signal.name)): Chosen<Kind> => ({
  signal,
  name,
  width: signal.width,
  skip: 0,
});

/** The indexes of a signal's first and last bits. */
export function boundsOf({ range, width }: Signal): [number, number] {
  const [left = 0, right = 0] = range.slice(1, -1).split(":").map(Number);
  return range && Math.abs(left - right) + 1 === width ? [left, right] : [width - 1, 0];
}

/** Undefined if the signal lacks one of these bits, or has them in the other order. */
export function select<Kind extends Signal>(
  signal: Kind,
  first: number,
  last: number,
): Chosen<Kind> | undefined {
  const [left, right] = boundsOf(signal);
  const placeOf = (index: number) => (left >= right ? left - index : index - left);
  const [skip, end] = [placeOf(first), placeOf(last)];
  if (signal.type || skip < 0 || end < skip || end >= signal.width) return undefined;
  const name = `${plainName(signal.name)}[${first === last ? first : `${first}:${last}`}]`;
  return { signal, name, width: end - skip + 1, skip };
}

/** What one typed name may mean, gathered in one reading of the signals. */
class Search<Kind extends Signal> {
  readonly typed: string;
  readonly #isExact: boolean;
  readonly #name: string;
  readonly #select: { base: string; first: number; last: number } | undefined;
  readonly #matches: (name: string) => boolean;
  /** By preference: the whole name, a select of the whole name, then the same two for a name's last parts. */
  readonly #ranks: Chosen<Kind>[][] = [[], [], [], []];
  #outOfRange: Signal | undefined;
  /** The matches of a glob, or the words of an array. */
  readonly many: Chosen<Kind>[] = [];
  count = 0;

  /** An exact name is that of one declaration, perhaps with its range. It is no select, glob or array. */
  constructor(typed: string, isExact: boolean) {
    this.typed = typed;
    this.#isExact = isExact;
    this.#name = plainName(typed);
    const [, base, first, last = first] =
      /^(.+)\[ *(-?\d{1,10}) *(?:: *(-?\d{1,10}) *)?\]$/.exec(this.#name) ?? [];
    this.#select = base ? { base: base.trimEnd(), first: Number(first), last: Number(last) } : undefined;
    this.#matches = nameMatcher(typed);
  }

  see(signal: Kind, name: string, most: number): void {
    if (endsWithParts(name, this.#name)) this.#add(name === this.#name ? 0 : 2, whole(signal, name));
    else if (this.#isExact) {
      const ranged = name + signal.range;
      if (!endsWithParts(ranged, this.#name)) return;
      const slice = { ...signal, name: signal.name + signal.range, range: "" };
      this.#add(ranged === this.#name ? 0 : 2, whole(slice));
    } else if (this.#select && endsWithParts(name, this.#select.base)) {
      const part = select(signal, this.#select.first, this.#select.last);
      if (part) this.#add(name === this.#select.base ? 1 : 3, part);
      else this.#outOfRange ??= signal;
    } else if (this.#matches(name) && this.count++ < most) this.many.push(whole(signal, name));
  }

  /** Names of one net have the same values, so the shortest stands for them all. */
  #add(rank: number, chosen: Chosen<Kind>): void {
    const found = this.#ranks[rank] ?? [];
    const at = found.findIndex(
      ({ signal, name, skip }) =>
        signal.net === chosen.signal.net && skip === chosen.skip && (!this.#isExact || name === chosen.name),
    );
    if (at < 0 && found.length < NAMES_IN_ERROR) found.push(chosen);
    else if (chosen.name.length < (found[at]?.name.length ?? 0)) found[at] = chosen;
  }

  /** The one signal that the name means, if it means one. */
  one(argument: string): Chosen<Kind> | undefined {
    const found = this.#ranks.find((each) => each.length > 0) ?? [];
    if (found.length > 1) throw ambiguous(this.typed, found, argument);
    if (found[0] || this.count > 0 || !this.#outOfRange) return found[0];
    const { name, type } = this.#outOfRange;
    const has = type ? "has no bits" : `has the bits [${boundsOf(this.#outOfRange).join(":")}]`;
    throw invalidArgument(argument, `"${clip(this.typed)}" is out of range: ${plainName(name)} ${has}.`);
  }
}

function* search<Kind extends Signal>(
  waveform: { signals(): Iterable<Kind> },
  names: string[],
  most: number,
  isExact = false,
): Work<Search<Kind>[]> {
  const searches = names.map((name) => new Search<Kind>(name, isExact));
  if (searches.length === 0) return searches;
  let work = 0;
  for (const signal of waveform.signals()) {
    const name = plainName(signal.name);
    for (const each of searches) each.see(signal, name, most);
    work += searches.length * name.length;
    if (work < 20_000) continue;
    work = 0;
    yield;
  }
  return searches;
}

/** The one signal that each name means: its whole name, else the one name that ends with it. */
export function* chooseEach(waveform: Waveform, names: string[], argument: string): Work<Chosen[]> {
  const chosen: Chosen[] = [];
  for (const each of yield* search(waveform, names, NAMES_IN_ERROR)) {
    const one = each.one(argument) ?? (isGlob(each.typed) && each.count === 1 ? each.many[0] : undefined);
    if (one) chosen.push(checked(one, argument));
    else if (each.count === 0) throw yield* absent(waveform, [each.typed]);
    else {
      const near = each.many.map(({ name }) => name);
      const message = `"${clip(each.typed)}" is not one signal. Name one, as in ${near.join(", ")}.`;
      throw invalidArgument(argument, message, { near });
    }
  }
  return chosen;
}

/** The declarations that exact names mean, each once and as the file spells it. */
export function* chooseDeclared(waveform: StoredWaveform, names: string[]): Work<Variable[]> {
  const chosen = new Map<string, Variable>();
  for (const each of yield* search(waveform, names, 0, true)) {
    const one = each.one("signals");
    if (!one) throw yield* absent(waveform, [each.typed], "Leave signals out to list them all.");
    checked(one, "signals", "Dump a part of it as a signal of its own.");
    chosen.set(one.signal.name, one.signal);
  }
  return [...chosen.values()];
}

export function* chooseOne(waveform: Waveform, name: string, argument: string): Work<Chosen> {
  const [chosen] = yield* chooseEach(waveform, [name], argument);
  if (!chosen) throw yield* absent(waveform, [name]);
  return chosen;
}

/**
 * The signals that names and globs mean, in their order. A signal that is named is always there. Globs and
 * arrays fill the list up to `most`, and `leftOut` has each that matched more, with its number of matches.
 */
export function* chooseMany(waveform: Waveform, names: string[], most: number, argument = "signals") {
  const searches = yield* search(waveform, [...new Set(names)], most);
  const ones = searches.map((each) => each.one(argument));
  const missing = searches.filter((each, at) => !ones[at] && each.count === 0).map(({ typed }) => typed);
  if (missing.length > 0) throw yield* absent(waveform, missing);

  const keyOf = ({ name, signal }: Chosen) => `${signal.net} ${name}`;
  const taken = new Set(ones.flatMap((one) => (one ? keyOf(one) : [])));
  const chosen: Chosen[] = [];
  const leftOut: { pattern: string; matches: number }[] = [];
  for (const [at, { typed, many, count }] of searches.entries()) {
    const one = ones[at];
    if (one) chosen.push(checked(one, argument));
    else {
      for (const match of many) {
        if (taken.has(keyOf(match)) || taken.size >= most || match.width > MAX_WIDTH) continue;
        taken.add(keyOf(match));
        chosen.push(match);
      }
      if (count > many.length || !many.every((match) => taken.has(keyOf(match))))
        leftOut.push({ pattern: typed, matches: count });
    }
  }
  return { chosen, leftOut };
}

function checked(chosen: Chosen, argument: string, advice = "Select a part of it, such as [31:0]."): Chosen {
  if (chosen.width <= MAX_WIDTH) return chosen;
  const message = `${chosen.name} is wider than ${formatCount(MAX_WIDTH)} bits. ${advice}`;
  throw invalidArgument(argument, message);
}

/** Names with the range that tells the slices of one vector apart. */
export function distinctNames(chosen: Chosen[]): string[] {
  const byName = Map.groupBy(chosen, ({ name }) => name);
  const isSlice = ({ name, signal }: Chosen) =>
    byName.get(name)?.some((other) => other.signal.range !== signal.range);
  return chosen.map((each) => each.name + (isSlice(each) ? each.signal.range : ""));
}

function ambiguous(typed: string, found: Chosen[], argument: string) {
  const near = distinctNames(found);
  const message =
    new Set(near).size === 1
      ? `The waveform declares several signals named "${clip(typed)}". Rename one of them.`
      : `Several signals end in "${clip(typed)}". Give more of the name, as in ${near.join(", ")}.`;
  return invalidArgument(argument, message, { near });
}
