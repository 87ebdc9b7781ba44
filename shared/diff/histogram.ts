// The histogram diff, which `git merge` uses. It keeps the common run of lines that holds the rarest line,
// and does the same before and after it. Ties fall as they do in Git, since they decide what a merge gives.
import { GitDialect } from "./dialect.ts";
import { type Counted, type DiffSide, partOf, REPORT_EVERY } from "./lines.ts";
import { markByMyers } from "./myers.ts";
import { slideBlocks } from "./slide.ts";

/** The old lines from `start` to `end` give way to the new ones from `newStart` to `newEnd`. */
export interface LineSpan {
  start: number;
  end: number;
  newStart: number;
  newEnd: number;
}

/** A line that is more frequent than this anchors nothing. */
const MAX_OCCURRENCES = 64;
const NONE = -1;

export class Differ {
  /** By a line's number: how often it stands in the old part at hand, and where first. */
  readonly #counts: Int32Array;
  readonly #firsts: Int32Array;
  readonly #dialect: GitDialect;

  constructor(distinctLines: number, dialect = new GitDialect("old")) {
    this.#dialect = dialect;
    this.#counts = new Int32Array(distinctLines);
    this.#firsts = new Int32Array(distinctLines);
  }

  *diff(oldLines: Int32Array, newLines: Int32Array): Counted<LineSpan[]> {
    const old = { lines: oldLines, changed: new Uint8Array(oldLines.length).fill(1) };
    const next = { lines: newLines, changed: new Uint8Array(newLines.length).fill(1) };
    const repeats = new Int32Array(oldLines.length);
    const open: LineSpan[] = [{ start: 0, end: oldLines.length, newStart: 0, newEnd: newLines.length }];
    for (let part = open.pop(); part; part = open.pop()) {
      const { start, end, newStart, newEnd } = part;
      if (start === end || newStart === newEnd) continue;
      this.#tally(oldLines, part, repeats);
      const run = yield* this.#anchor(oldLines, newLines, part, repeats);
      for (let at = start; at < end; at++) this.#counts[oldLines[at] ?? 0] = 0;
      yield end - start;

      if (run === "frequent") yield* markByMyers(partOf(old, start, end), partOf(next, newStart, newEnd));
      else if (run) {
        old.changed.fill(0, run.start, run.end);
        next.changed.fill(0, run.newStart, run.newEnd);
        open.push(
          { start, end: run.start, newStart, newEnd: run.newStart },
          { start: run.end, end, newStart: run.newEnd, newEnd },
        );
      }
    }
    yield* slideBlocks(old, next, this.#dialect);
    yield* slideBlocks(next, old, this.#dialect);
    return spansOf(old, next);
  }

  /** Counts the old lines of a part. It fills `repeats`, which leads from each line to the next equal one. */
  #tally(lines: Int32Array, { start, end }: LineSpan, repeats: Int32Array): void {
    const [counts, firsts] = [this.#counts, this.#firsts];
    for (let at = end - 1; at >= start; at--) {
      const line = lines[at] ?? 0;
      const count = counts[line] ?? 0;
      repeats[at] = count > 0 ? (firsts[line] ?? NONE) : NONE;
      firsts[line] = at;
      counts[line] = count + 1;
    }
  }

  /** The run to keep. There is none if the parts share no line, or only frequent ones. */
  *#anchor(old: Int32Array, next: Int32Array, part: LineSpan, repeats: Int32Array) {
    const search: Search = { at: part.newStart, rarity: MAX_OCCURRENCES + 1, length: 1, shared: false };
    while (search.at < part.newEnd) yield this.#searchOn(old, next, part, repeats, search);
    if (search.rarity <= MAX_OCCURRENCES) return search.run;
    return search.shared ? "frequent" : undefined;
  }

  /** Tries new lines as seeds for a while. A run wins by being longer or rarer than the last winner. */
  #searchOn(old: Int32Array, next: Int32Array, part: LineSpan, repeats: Int32Array, search: Search): number {
    const counts = this.#counts;
    let cost = 0;
    while (search.at < part.newEnd && cost++ < REPORT_EVERY) {
      const seed = search.at++;
      const line = next[seed] ?? 0;
      const count = counts[line] ?? 0;
      if (count > 0) search.shared = true;
      if (count === 0 || count > search.rarity) continue;

      for (let at = this.#firsts[line] ?? NONE; at !== NONE;) {
        const shift = seed - at;
        const lowest = Math.max(part.start, part.newStart - shift);
        const highest = Math.min(part.end, part.newEnd - shift);
        let start = at;
        let end = at + 1;
        while (start > lowest && old[start - 1] === next[start - 1 + shift]) start--;
        while (end < highest && old[end] === next[end + shift]) end++;
        let rarity = count;
        for (let each = start; each < end && rarity > 1; each++)
          rarity = Math.min(rarity, counts[old[each] ?? 0] ?? 0);

        if (end - start > search.length || rarity < search.rarity) {
          search.run = { start, end, newStart: start + shift, newEnd: end + shift };
          search.length = end - start;
          search.rarity = rarity;
        }
        search.at = Math.max(search.at, end + shift);
        cost += end - start;
        while (at !== NONE && at < end) at = repeats[at] ?? NONE;
      }
    }
    return cost;
  }
}

interface Search {
  /** The next new line to try. */
  at: number;
  shared: boolean;
  run?: LineSpan;
  length: number;
  /** How often the run's rarest line stands in the old part. */
  rarity: number;
}

function spansOf(old: DiffSide, next: DiffSide): LineSpan[] {
  const spans: LineSpan[] = [];
  for (let end = 0, newEnd = 0; end <= old.lines.length; end++, newEnd++) {
    const start = end;
    const newStart = newEnd;
    while (old.changed[end]) end++;
    while (next.changed[newEnd]) newEnd++;
    if (end > start || newEnd > newStart) spans.push({ start, end, newStart, newEnd });
  }
  return spans;
}
