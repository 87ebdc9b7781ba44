// Myers's diff in linear space ("An O(ND) Difference Algorithm and Its Variations", section 4b), for parts that
// share only frequent lines. Like Git, it first sets hopeless lines aside, and cuts a long search short.
import { type Counted, type DiffSide, partOf } from "./lines.ts";

/** After this many edits from each end, the search settles for the point that got furthest. */
const MAX_EDITS = 256;
/** From this many lines on, Git searches longer and by other rules, which are not followed here. */
const MAX_LINES_CUT_SHORT = 65_533;
/** How far to look for the unmatched lines around a frequent one. */
const NEIGHBOURHOOD = 100;

/** Takes sides that are marked as changed throughout, and clears the lines that stay. */
export function* markByMyers(old: DiffSide, next: DiffSide): Counted<void> {
  const [lead, trail] = commonEnds(old.lines, next.lines);
  const left = yield* candidates(old, next, lead, trail);
  const right = yield* candidates(next, old, lead, trail);
  const mayCutShort = left.lines.length + right.lines.length < MAX_LINES_CUT_SHORT;

  const open = [{ a: partOf(left, 0, Infinity), b: partOf(right, 0, Infinity), exact: false }];
  for (let part = open.pop(); part; part = open.pop()) {
    const [first, last] = commonEnds(part.a.lines, part.b.lines);
    const [a, b] = [keepEnds(part.a, first, last), keepEnds(part.b, first, last)];
    yield first + last + 100;
    if (a.lines.length === 0 || b.lines.length === 0) continue;
    const { x, y, cutShort } = yield* middle(a.lines, b.lines, part.exact);
    if (cutShort && !mayCutShort) yield Infinity;
    open.push(
      { a: partOf(a, 0, x), b: partOf(b, 0, y), exact: cutShort !== "backward" },
      { a: partOf(a, x, Infinity), b: partOf(b, y, Infinity), exact: cutShort !== "forward" },
    );
  }
  for (const { places, changed, whole } of [left, right])
    places.forEach((place, at) => (whole[place] = changed[at] ?? 1));
}

/** How many lines two texts share at their start, and how many more at their end. */
export function commonEnds(a: Int32Array, b: Int32Array): [number, number] {
  const shorter = Math.min(a.length, b.length);
  let [lead, trail] = [0, 0];
  while (lead < shorter && a[lead] === b[lead]) lead++;
  while (lead + trail < shorter && a[a.length - 1 - trail] === b[b.length - 1 - trail]) trail++;
  return [lead, trail];
}

/** Marks the lines at both ends as kept, and gives the part between them. */
function keepEnds(side: DiffSide, lead: number, trail: number): DiffSide {
  const end = side.lines.length - trail;
  side.changed.fill(0, 0, lead).fill(0, end);
  return partOf(side, lead, end);
}

/** The lines worth searching: not those that the other side lacks, nor frequent ones lost among such. */
function* candidates(side: DiffSide, other: DiffSide, lead: number, trail: number) {
  const counts = new Map<number, number>();
  for (const line of other.lines) counts.set(line, (counts.get(line) ?? 0) + 1);
  // The power of two above the square root of the length.
  const frequent = Math.min(1024, 2 ** Math.ceil((32 - Math.clz32(side.lines.length)) / 2));
  const { lines, changed: whole } = keepEnds(side, lead, trail);
  const matches = lines.map((line) => counts.get(line) ?? 0);
  yield 5 * (side.lines.length + other.lines.length);

  /** The stretch of unmatched and frequent lines that begins beside one. */
  function stretch(from: number, direction: number) {
    let [unmatched, common] = [0, 1];
    for (let at = from + direction; Math.abs(at - from) <= NEIGHBOURHOOD; at += direction) {
      const count = matches[at];
      if (count === 0) unmatched++;
      else if (count !== undefined && count >= frequent) common++;
      else break;
    }
    return { unmatched, common };
  }
  function isLost(at: number): boolean {
    const above = stretch(at, -1);
    if (above.unmatched === 0) return false;
    const below = stretch(at, 1);
    return below.unmatched > 0 && above.unmatched + below.unmatched > 3 * (above.common + below.common);
  }

  const places: number[] = [];
  const anyUnmatched = matches.includes(0);
  for (let at = 0; at < matches.length; at++) {
    const count = matches[at] ?? 0;
    if (count > 0 && !(anyUnmatched && count >= frequent && isLost(at))) places.push(at);
    if (at % 1024 === 1023) yield 1024 * (anyUnmatched ? NEIGHBOURHOOD : 1);
  }
  const searched = Int32Array.from(places, (at) => lines[at] ?? 0);
  return { lines: searched, changed: new Uint8Array(places.length).fill(1), places, whole };
}

/** How far one direction has come on each diagonal `x - y`, both counted from its own corner. */
class Front {
  readonly #a: Int32Array;
  readonly #b: Int32Array;
  readonly #backward: boolean;
  readonly #reach: Int32Array;
  #low = 0;
  #high = 0;
  cost = 0;

  constructor(a: Int32Array, b: Int32Array, backward: boolean) {
    [this.#a, this.#b, this.#backward] = [a, b, backward];
    // No part is searched for more edits than it took to split it off.
    this.#reach = new Int32Array(2 * MAX_EDITS + 5).fill(-1);
    this.#reach[MAX_EDITS + 2] = 0;
  }

  #on(diagonal: number): number {
    return this.#reach[diagonal + MAX_EDITS + 2] ?? -1;
  }

  /** The diagonal to try at this turn. Seen from the whole, both fronts try them in the same order. */
  #diagonal(turn: number): number {
    return this.#backward ? this.#low + turn : this.#high - turn;
  }

  /** Allows one more edit. Gives the first point at which it meets the other front. */
  advance(other: Front) {
    const [a, b, backward] = [this.#a, this.#b, this.#backward];
    const [width, height] = [a.length, b.length];
    this.#low += this.#low > -height ? -1 : 1;
    this.#high += this.#high < width ? 1 : -1;
    const canMeet = (width - height + this.#low + other.#low) % 2 === 0;
    for (let turn = 0; turn <= this.#high - this.#low; turn += 2) {
      const diagonal = this.#diagonal(turn);
      const from = Math.max(this.#on(diagonal - 1) + 1, this.#on(diagonal + 1));
      const limit = Math.min(width, height + diagonal);
      let x = from;
      if (backward) while (x < limit && a[width - 1 - x] === b[height - 1 - x + diagonal]) x++;
      else while (x < limit && a[x] === b[x - diagonal]) x++;
      this.#reach[diagonal + MAX_EDITS + 2] = x;
      this.cost += 1 + x - from;
      const theirs = width - height - diagonal;
      if (canMeet && theirs >= other.#low && theirs <= other.#high && x + other.#on(theirs) >= width)
        return this.#point(x, x - diagonal);
    }
    return undefined;
  }

  furthest() {
    let best = { x: 0, y: 0, distance: -1 };
    for (let turn = 0; turn <= this.#high - this.#low; turn += 2) {
      const diagonal = this.#diagonal(turn);
      const x = Math.min(this.#on(diagonal), this.#a.length, this.#b.length + diagonal);
      const distance = 2 * x - diagonal;
      if (distance > best.distance) best = { ...this.#point(x, x - diagonal), distance };
    }
    return best;
  }

  #point(x: number, y: number) {
    return this.#backward ? { x: this.#a.length - x, y: this.#b.length - y } : { x, y };
  }
}

interface Middle {
  x: number;
  y: number;
  cutShort?: "forward" | "backward";
}

/** A point to split at. An `exact` part is known to need few edits, so its search is never cut short. */
function* middle(a: Int32Array, b: Int32Array, exact: boolean): Counted<Middle> {
  const [forward, backward] = [new Front(a, b, false), new Front(a, b, true)];
  for (let edits = 1; edits <= MAX_EDITS; edits++) {
    const met = forward.advance(backward) ?? backward.advance(forward);
    yield forward.cost + backward.cost;
    if (met) return met;
    forward.cost = backward.cost = 0;
  }
  if (exact) yield Infinity;
  const [ahead, behind] = [forward.furthest(), backward.furthest()];
  return ahead.distance > behind.distance
    ? { ...ahead, cutShort: "forward" }
    : { ...behind, cutShort: "backward" };
}
