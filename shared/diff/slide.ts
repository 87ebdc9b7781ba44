// A block of added or removed lines can often stand in several places. Git puts it opposite a change of the
// other side if it can, and otherwise as far down as it goes or, given the indents, where it reads best.
import type { GitDialect } from "./dialect.ts";
import { bestEnd } from "./indent.ts";
import { type Counted, type DiffSide, partOf } from "./lines.ts";
import { markByMyers } from "./myers.ts";

/** The changed lines between two kept ones, of which there may be none. */
class Block {
  readonly #side: DiffSide;
  start = 0;
  end = -1;

  constructor(side: DiffSide) {
    this.#side = side;
  }

  get size(): number {
    return this.end - this.start;
  }

  get part(): DiffSide {
    return partOf(this.#side, this.start, this.end);
  }

  toNext(): void {
    this.start = ++this.end;
    this.#growDown();
  }

  toPrevious(): void {
    this.end = --this.start;
    this.#growUp();
  }

  /** A block that meets another swallows it. */
  slideUp(): boolean {
    const { lines, changed } = this.#side;
    if (this.start === 0 || lines[this.start - 1] !== lines[this.end - 1]) return false;
    changed[--this.start] = 1;
    changed[--this.end] = 0;
    this.#growUp();
    return true;
  }

  slideDown(): boolean {
    const { lines, changed } = this.#side;
    if (this.end === lines.length || lines[this.start] !== lines[this.end]) return false;
    changed[this.start++] = 0;
    changed[this.end++] = 1;
    this.#growDown();
    return true;
  }

  #growUp(): void {
    while (this.start > 0 && this.#side.changed[this.start - 1]) this.start--;
  }

  #growDown(): void {
    while (this.#side.changed[this.end]) this.end++;
  }
}

export function* slideBlocks(
  side: DiffSide,
  other: DiffSide,
  dialect: GitDialect,
  indents?: Int16Array,
): Counted<void> {
  const [block, opposite] = [new Block(side), new Block(other)];
  while (block.end < side.lines.length) {
    block.toNext();
    opposite.toNext();
    if (block.size === 0) continue;

    const { start, end } = block;
    let [canFace, top] = [false, start];
    for (let size = 0; size !== block.size;) {
      size = block.size;
      while (block.slideUp()) opposite.toPrevious();
      const otherTop = opposite.start;
      top = block.start;
      for (canFace = opposite.size > 0; block.slideDown(); canFace ||= opposite.size > 0) opposite.toNext();
      yield block.end - top + opposite.end - otherTop;
    }
    while (canFace && opposite.size === 0 && block.slideUp()) opposite.toPrevious();
    if (indents && !canFace && top < block.start) {
      const best = bestEnd(indents, top + block.size, block.end, block.size);
      while (block.end > best && block.slideUp()) opposite.toPrevious();
    }

    if (opposite.size === 0 || (block.start === start && block.end === end)) continue;
    // A block that has moved may now face some of its own lines, which a recent Git looks for.
    const lines = new Set(block.part.lines);
    if (opposite.part.lines.some((line) => lines.has(line)) && dialect.isRecent())
      yield* markByMyers(block.part, opposite.part);
  }
}
