// Reads Verilator's `coverage.dat`. A point counts how often a block of statements or a branch ran to its end.
import { type FileCoverage, hitsAt, linesIn } from "../../../../shared/coverage/lines.ts";

export interface Point {
  /** As Verilator was told of it. */
  file: string;
  /** Verilator adds a suffix for each set of parameters. */
  module: string;
  line: number;
  column: number;
  /** The lines of its code. The `else` that an `if` lacks has none. */
  spans: { startLine: number; endLine: number }[];
  hits: number;
}

export function readPoints(text: string): Point[] {
  return [...text.matchAll(/^C '(.*)' (\d+)$/gm)].flatMap(([, key = "", hits]): Point[] => {
    const fields = new Map(
      key.split("\x01").map((field) => [field.split("\x02")[0], field.split("\x02")[1]]),
    );
    const module = /^v_(?:line|branch)\/(.*)/.exec(fields.get("page") ?? "")?.[1];
    const [line, column] = [Number(fields.get("l")), Number(fields.get("n") ?? 0)];
    if (module === undefined || !(line > 0) || !Number.isInteger(line + column)) return [];
    const spans = Array.from(
      (fields.get("S") ?? "").matchAll(/(\d+)(?:-(\d+))?/g),
      ([, first, last = first]) => ({
        startLine: Number(first),
        endLine: Number(last),
      }),
    );
    return [{ file: unescaped(fields.get("f") ?? ""), module, line, column, spans, hits: Number(hits) }];
  });
}

/** Verilator writes `%`, `"` and each byte beyond ASCII as `%` and hex digits, with the byte's sign extended. */
function unescaped(name: string): string {
  const bytes = name.replaceAll(/%(?:FFFFFF)?([\dA-F]{2})/g, (_, hex: string) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );
  return Buffer.from(bytes, "latin1").toString();
}

/** One file's lines. A point ran if it ran in any instance, whatever its parameters. */
export function linesOfPoints(points: Point[], lineCount: number): FileCoverage {
  const file: FileCoverage = new Map();
  const pointsOnLine = new Map<number, number>();
  for (const [place, copies] of Map.groupBy(points, ({ line, column }) => `${line},${column}`)) {
    const hits = copies.reduce((most, copy) => Math.max(most, copy.hits), 0);
    // A `line directive, or the simulation itself, can put any number into the file.
    const spans = copies.flatMap((copy) => copy.spans.filter(({ endLine }) => endLine <= lineCount));
    const code = new Set(linesIn(spans));
    for (const number of new Set([...copies.map(({ line }) => line), ...code])) {
      if (number > lineCount) continue;
      const line = hitsAt(file, number);
      line.hits = Math.max(line.hits, hits);
      if (code.has(number)) line.branches.set(place, hits);
      pointsOnLine.set(number, (pointsOnLine.get(number) ?? 0) + 1);
    }
  }
  for (const [number, count] of pointsOnLine) if (count === 1) file.get(number)?.branches.clear();
  return file;
}
