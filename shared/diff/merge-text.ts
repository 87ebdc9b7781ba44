// Merges three texts line by line, to the same bytes as `git merge`, conflict markers included.
import { Buffer } from "node:buffer";
import type { Work } from "../base/pacer.ts";
import type { GitDialect } from "./dialect.ts";
import { Differ, type LineSpan } from "./histogram.ts";
import { type Counted, numberLines, type Text, within } from "./lines.ts";

export interface Sides<T> {
  base: T;
  ours: T;
  theirs: T;
}

export interface TextOptions {
  /** What the markers call our side. */
  ourName?: string;
  markerSize?: number;
  /** Keep both sides of a conflict, without markers. */
  union?: boolean;
  dialect?: GitDialect;
}

export interface MergedText {
  bytes: Uint8Array;
  clean: boolean;
  /** The comparison was given up, so the two texts stand whole in one conflict. Git may merge them. */
  tooComplex?: true;
}

/** The most comparisons for one text, which take a few seconds. */
const MAX_COMPARISONS = 5e8;
/** Conflicts with no more lines than this between them are shown as one. */
const MAX_JOINING_LINES = 3;

/** Merges three texts. The caller must not pass binary files. */
export function* mergeTextInSteps(
  sides: Sides<Uint8Array>,
  theirName: string,
  options: TextOptions = {},
  maxComparisons = MAX_COMPARISONS,
): Work<MergedText> {
  const numbers = new Map<string, number>();
  const texts = yield* within(Infinity, numberAll(sides, numbers));
  const differ = new Differ(numbers.size, options.dialect);
  const pieces = texts && (yield* within(maxComparisons, piecesOf(texts, differ)));
  if (!pieces) {
    const bytes = Buffer.concat(marked(sides.ours, sides.theirs, "\n", theirName, options));
    return { bytes, clean: false, tooComplex: true };
  }

  const { ours, theirs } = texts;
  const parts: Uint8Array[] = [];
  let position = 0;
  for (const piece of pieces) {
    if (piece.take === "ours") continue;
    const [mine, other] = [ours.slice(piece.start, piece.end), theirs.slice(piece.newStart, piece.newEnd)];
    parts.push(ours.slice(position, piece.start));
    position = piece.end;
    if (piece.take === "theirs") parts.push(other);
    else if (options.union) parts.push(...ended(mine, lineEndAt(texts, piece)), other);
    else parts.push(Buffer.concat(marked(mine, other, lineEndAt(texts, piece), theirName, options)));
    if (parts.length % 4096 < 2) yield;
  }
  parts.push(ours.slice(position, ours.lines.length));
  const clean = options.union === true || pieces.every(({ take }) => take !== "conflict");
  return { bytes: Buffer.concat(parts), clean };
}

function* numberAll(sides: Sides<Uint8Array>, numbers: Map<string, number>): Counted<Sides<Text>> {
  return {
    base: yield* numberLines(sides.base, numbers),
    ours: yield* numberLines(sides.ours, numbers),
    theirs: yield* numberLines(sides.theirs, numbers),
  };
}

/** Our lines from `start` to `end`, and the lines of theirs that stand in their place. */
interface Piece extends LineSpan {
  take: "ours" | "theirs" | "conflict";
}

function* piecesOf({ base, ours, theirs }: Sides<Text>, differ: Differ): Counted<Piece[]> {
  const mine = yield* differ.diff(base.lines, ours.lines);
  const other = yield* differ.diff(base.lines, theirs.lines);
  const pieces: Piece[] = [];
  function add(piece: Piece): void {
    const last = pieces.at(-1);
    const joins = last?.take === "conflict" && piece.take === "conflict";
    if (!joins || piece.start - last.end > MAX_JOINING_LINES) pieces.push(piece);
    else [last.end, last.newEnd] = [piece.end, piece.newEnd];
  }

  for (const { twins, ...piece } of overlaps(mine, other)) {
    yield 20;
    if (piece.take !== "conflict") {
      add(piece);
      continue;
    }
    const [a, b] = [
      ours.lines.subarray(piece.start, piece.end),
      theirs.lines.subarray(piece.newStart, piece.newEnd),
    ];
    if (a.length === b.length && a.every((line, at) => line === b[at])) {
      // The same lines, reached by different changes, keep the conflicts around them apart.
      if (!twins) add({ ...piece, take: "ours" });
      continue;
    }
    // What both sides agree on stays outside the markers.
    for (const { start, end, newStart, newEnd } of yield* differ.diff(a, b)) {
      add({
        take: "conflict",
        start: piece.start + start,
        end: piece.start + end,
        newStart: piece.newStart + newStart,
        newEnd: piece.newStart + newEnd,
      });
    }
  }
  return pieces;
}

/** Gathers the changes that overlap or touch in the base. `twins` are one of each side, to the same lines. */
function* overlaps(mine: LineSpan[], other: LineSpan[]): Generator<Piece & { twins: boolean }> {
  const shiftBefore = (spans: LineSpan[], at: number) =>
    (spans[at - 1]?.newEnd ?? 0) - (spans[at - 1]?.end ?? 0);
  for (let [i, j] = [0, 0]; i < mine.length || j < other.length;) {
    const [firstMine, firstOther] = [i, j];
    const start = Math.min(mine[i]?.start ?? Infinity, other[j]?.start ?? Infinity);
    let end = start;
    for (;;) {
      const [a, b] = [mine[i], other[j]];
      const joining = a && a.start <= end ? mine[i++] : b && b.start <= end ? other[j++] : undefined;
      if (!joining) break;
      end = Math.max(end, joining.end);
    }
    const [a, b] = [mine[firstMine], other[firstOther]];
    yield {
      take: j === firstOther ? "ours" : i === firstMine ? "theirs" : "conflict",
      twins: i === firstMine + 1 && j === firstOther + 1 && a?.start === b?.start && a?.end === b?.end,
      start: start + shiftBefore(mine, firstMine),
      end: end + shiftBefore(mine, i),
      newStart: start + shiftBefore(other, firstOther),
      newEnd: end + shiftBefore(other, j),
    };
  }
}

const [LF, CR] = [10, 13];

/** CRLF if the base begins so, and neither side has a bare LF just before the conflict. */
function lineEndAt({ base, ours, theirs }: Sides<Text>, { start, newStart }: LineSpan): string {
  function endsInCrlf(text: Text, line: number): boolean | undefined {
    if (line < 0 || line >= text.lines.length) return undefined;
    const bytes = text.slice(line, line + 1);
    return bytes.at(-1) === LF ? bytes.at(-2) === CR : endsInCrlf(text, line - 1);
  }
  const before = [endsInCrlf(ours, Math.max(0, start - 1)), endsInCrlf(theirs, Math.max(0, newStart - 1))];
  return endsInCrlf(base, 0) && !before.includes(false) ? "\r\n" : "\n";
}

const ended = (bytes: Uint8Array, lineEnd: string) =>
  bytes.length === 0 || bytes.at(-1) === LF ? [bytes] : [bytes, Buffer.from(lineEnd)];

function marked(
  ours: Uint8Array,
  theirs: Uint8Array,
  lineEnd: string,
  theirName: string,
  { ourName = "HEAD", markerSize = 7 }: TextOptions,
): Uint8Array[] {
  const marker = (sign: string, label = "") => Buffer.from(sign.repeat(markerSize) + label + lineEnd);
  return [
    marker("<", ` ${ourName}`),
    ...ended(ours, lineEnd),
    marker("="),
    ...ended(theirs, lineEnd),
    marker(">", ` ${theirName}`),
  ];
}
