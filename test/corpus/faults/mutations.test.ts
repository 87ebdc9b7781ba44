import { expect, test } from "vitest";
import { withHarmlessEdits } from "./harmless.ts";
import { mutantsOf, sitesOf } from "./mutations.ts";
import { meetsTargets, ranksOf } from "./score.ts";

const SOURCE = `module counter #(parameter STEP = 2) (input clk, rst, input [3:0] a, b, output reg [3:0] q);
  wire odd, even; // a + b
  assign odd = a[1] & b[0];
  parity p (.x(a), .y(b), .even(even));
  always @(posedge clk)
    if (rst) q <= 4'd0;
    else if (odd && even) q <= q + 4'hf;
  initial $display("a + b = %d", 1);
endmodule
`;

const changedLines = (before, after) =>
  after.split("\n").flatMap((line, at) => (line === before.split("\n")[at] ? [] : [at + 1]));

test.each([
  ["parameter", 1, "2", ["1", "3"]],
  ["operator", 3, "&", ["|", "^"]],
  ["index", 3, "0", ["1"]],
  ["signal", 3, "a", ["b", "q"]],
  ["dropped", 3, "assign odd = a[1] & b[0];", [""]],
  ["port", 4, "a), .y(b", ["b), .y(a"]],
  ["condition", 6, "rst", ["!(rst)"]],
  ["reset", 6, "4'd0", ["4'd1"]],
  ["constant", 7, "4'hf", ["4'he"]],
])("a fault of the kind %s can go on line %i", (kind, line, text, choices) => {
  expect(sitesOf(SOURCE)).toContainEqual(expect.objectContaining({ kind, line, text, choices }));
});

test("comments, strings and event lists get no fault", () => {
  expect([...new Set(sitesOf(SOURCE).map(({ line }) => line))]).toEqual([1, 3, 4, 6, 7]);
});

test("a seed fixes the order of the mutants", () => {
  const mutants = (seed) => [...mutantsOf({ "counter.v": SOURCE }, seed)];
  expect(mutants(1)).toEqual(mutants(1));
  expect(mutants(1)).not.toEqual(mutants(2));
});

test("a mutant differs in the line that it names, also after the harmless edits", () => {
  const good = withHarmlessEdits(SOURCE, 1).source;
  expect(good).not.toBe(SOURCE);
  for (const { source, line } of mutantsOf({ "counter.v": SOURCE }, 1)) {
    expect(changedLines(SOURCE, source)).toEqual([line]);
    const faulty = withHarmlessEdits(source, 1);
    expect(changedLines(good, faulty.source)).toEqual([faulty.lineOf(line)]);
  }
});

test("a row names a fault's line only in the fault's file", () => {
  const rows = [
    { path: "b.v", line: 7 },
    { path: "a.v", line: 6 },
  ];
  expect(ranksOf({ path: "a.v", line: 7 }, rows)).toEqual({ file: 2, line: Infinity });
});

test("the targets are 90% of files and 70% of lines in the first three rows", () => {
  const faults = (files, lines) =>
    Array.from({ length: 100 }, (_, at) => ({
      ranks: { file: at < files ? 3 : 4, line: at < lines ? 3 : 4 },
    }));
  expect([faults(90, 70), faults(89, 70), faults(90, 69)].map(meetsTargets)).toEqual([true, false, false]);
});
