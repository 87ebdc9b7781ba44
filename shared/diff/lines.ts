// Texts as rows of numbers, in which equal lines have equal numbers.
import type { Work } from "../base/pacer.ts";
import { asBuffer } from "../base/text.ts";

/** A computation that says now and then how many comparisons it has made. It yields Infinity to give up. */
export type Counted<Result> = Generator<number, Result, void>;

/** How many comparisons may pass before they are reported. */
export const REPORT_EVERY = 50_000;

/** One side of a comparison: its lines, and a 1 for each that the other side does not keep. */
export interface DiffSide {
  lines: Int32Array;
  changed: Uint8Array;
}

export const partOf = ({ lines, changed }: DiffSide, start: number, end: number): DiffSide => ({
  lines: lines.subarray(start, end),
  changed: changed.subarray(start, end),
});

export interface Text {
  lines: Int32Array;
  /** The bytes of the lines from `start` up to `end`. */
  slice(start: number, end: number): Uint8Array;
}

const NUMBERING_COST = 20;

/** `numbers` is shared by the texts that will be compared. Lines keep their ends, and any encoding. */
export function* numberLines(bytes: Uint8Array, numbers: Map<string, number>): Counted<Text> {
  const text = asBuffer(bytes).toString("latin1");
  const after = (start: number) => text.indexOf("\n", start) + 1 || text.length;
  let count = 0;
  for (let start = 0; start < text.length; start = after(start)) count++;

  const [lines, starts] = [new Int32Array(count), new Int32Array(count + 1)];
  for (let at = 0, start = 0; at < count; at++) {
    const line = text.slice(start, after(start));
    let number = numbers.get(line);
    if (number === undefined) numbers.set(line, (number = numbers.size));
    lines[at] = number;
    starts[at + 1] = start += line.length;
    if (at % 4096 === 0) yield Math.min(4096, count - at) * NUMBERING_COST;
  }
  return { lines, slice: (start, end) => bytes.subarray(starts[start], starts[end]) };
}

/** Runs a computation with pauses. Undefined if it costs more than `most`. `charge` may change what a report costs. */
export function* within<Result>(
  most: number,
  counted: Counted<Result>,
  charge = (cost: number) => cost,
): Work<Result | undefined> {
  for (let [spent, paused] = [0, 0]; ;) {
    const step = counted.next();
    if (step.done) return step.value;
    spent += charge(step.value);
    if (spent > most) return undefined;
    if (spent - paused < REPORT_EVERY) continue;
    paused = spent;
    yield;
  }
}
