// Which lines a change kept, as `git blame` decides it: by Myers's diff, with blocks placed by their indents.
import { GitDialect } from "./dialect.ts";
import { indentOf } from "./indent.ts";
import { type Counted, numberLines } from "./lines.ts";
import { markByMyers } from "./myers.ts";
import { slideBlocks } from "./slide.ts";

export const NOT_KEPT = -1;
const TAIL_BLOCK = 1024;

/** For each new line, the old line that it was, or `NOT_KEPT`. */
export function* keptLines(before: Uint8Array, after: Uint8Array): Counted<Int32Array> {
  const numbers = new Map<string, number>();
  const [oldText, newText] = [yield* numberLines(before, numbers), yield* numberLines(after, numbers)];
  const indentByNumber = Int16Array.from(numbers.keys(), indentOf);
  const tail = linesInTail(before, after);
  function sideOf(all: Int32Array) {
    const lines = all.subarray(0, all.length - tail);
    const indents = Int16Array.from(lines, (line) => indentByNumber[line] ?? 0);
    return { lines, indents, changed: new Uint8Array(lines.length).fill(1) };
  }
  const [old, next] = [sideOf(oldText.lines), sideOf(newText.lines)];
  const dialect = new GitDialect("old");
  yield* markByMyers(old, next);
  yield* slideBlocks(old, next, dialect, old.indents);
  yield* slideBlocks(next, old, dialect, next.indents);

  let from = 0;
  return newText.lines.map((_, at) => {
    if (next.changed[at]) return NOT_KEPT;
    while (old.changed[from]) from++;
    return from++;
  });
}

/** Git leaves the whole lines in the last equal KiBs out of the comparison, which can decide where a block ends up. */
function linesInTail(before: Uint8Array, after: Uint8Array): number {
  const shorter = Math.min(before.length, after.length);
  let equal = 0;
  while (equal < shorter && before[before.length - 1 - equal] === after[after.length - 1 - equal]) equal++;
  const tail = after.subarray(after.length - (equal - (equal % TAIL_BLOCK)));
  // Each line end but one at the very end begins a line.
  let count = 0;
  for (let at = 0; at < tail.length - 1; at++) if (tail[at] === 0x0a) count++;
  return count;
}
