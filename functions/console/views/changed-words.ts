// Which removed line became which added one, and the words in which the two differ.
import { diffArrays } from "diff";
import type { DiffLine } from "./parse-patch.ts";

/** These keep a page of wholly rewritten lines quick. Such lines get no marks. */
const [MAX_LENGTH, MAX_EDITS, MAX_LOOKAHEAD] = [1000, 40, 4];
const MIN_LIKENESS = 0.4;

export type Piece = { text: string; isChanged: boolean };
export type MarkedLine = DiffLine & { pieces?: Piece[] };

/** A row of a diff that is shown side by side. */
export type Pair = { left?: MarkedLine; right?: MarkedLine };

const wordsOf = (text: string) => text.slice(1).match(/[\w$]+|[ \t]+|[^]/gu) ?? [];
const ink = (text: string) => text.replaceAll(/\s/g, "").length;

function compare(left: DiffLine, right: DiffLine | undefined): Required<Pair> | undefined {
  if (!right || Math.max(left.text.length, right.text.length) > MAX_LENGTH) return undefined;
  const parts = diffArrays(wordsOf(left.text), wordsOf(right.text), { maxEditLength: MAX_EDITS });
  if (!parts) return undefined;
  const kept = parts.flatMap(({ added, removed, value }) => (added || removed ? [] : value)).join("");
  if (2 * ink(kept) < MIN_LIKENESS * (ink(left.text) + ink(right.text) - 2)) return undefined;
  const without = (other: "added" | "removed") =>
    parts
      .filter((part) => !part[other])
      .map(({ added, removed, value }) => ({ text: value.join(""), isChanged: added || removed }));
  return { left: { ...left, pieces: without("added") }, right: { ...right, pieces: without("removed") } };
}

/** Lines that are alike share a row. Those between them are laid beside each other as they come. */
export function pairLines(removed: DiffLine[], added: DiffLine[]): Pair[] {
  const pairs: Pair[] = [];
  let [leftDone, rightDone] = [0, 0];
  function catchUp(leftEnd: number, rightEnd: number) {
    while (leftDone < leftEnd || rightDone < rightEnd)
      pairs.push({
        left: leftDone < leftEnd ? removed[leftDone++] : undefined,
        right: rightDone < rightEnd ? added[rightDone++] : undefined,
      });
  }
  for (const [at, line] of removed.entries()) {
    // It is first held against the line that it would lie beside.
    const beside = rightDone + at - leftDone;
    const near = Array.from({ length: MAX_LOOKAHEAD }, (_, ahead) => rightDone + ahead);
    for (const other of new Set([beside, ...near])) {
      const pair = compare(line, added[other]);
      if (!pair) continue;
      catchUp(at, other);
      pairs.push(pair);
      [leftDone, rightDone] = [at + 1, other + 1];
      break;
    }
  }
  catchUp(removed.length, added.length);
  return pairs;
}
