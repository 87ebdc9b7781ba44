import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { complete } from "../../shared/base/pacer.ts";
import { PAGE_BUDGET, wireCost } from "../../shared/base/response-budget.ts";
import { readViewRequest, viewOf } from "../../shared/waves/view.ts";
import { waveformOf } from "../../shared/waves/waveform-of.ts";
import { Tools } from "../../viewer/tools.ts";

const DECLARATIONS = "$scope module tb $end $var wire 1 ! a $end $var wire 32 # n [31:0] $end $upscope $end";

function dump(body, declarations = DECLARATIONS) {
  const text = `$timescale 1ns $end\n${declarations}\n$enddefinitions $end\n${body.replaceAll(";", "\n")}\n`;
  return complete(waveformOf(Buffer.from(text)));
}
const view = (waveform, names, request, other) =>
  complete(viewOf(waveform, names, readViewRequest(request), other));
const entriesOf = (waveform, name, request, other) =>
  view(waveform, [name], request, other).traces[0].entries;
const steps = (count, step) => Array.from({ length: count }, (_, time) => `#${time};${step(time)}`).join(";");

test("a clock of any length is one entry, and a glitch in a million units is kept", () => {
  const clock = dump(steps(20_000, (time) => `${time % 2}!`));
  expect(entriesOf(clock, "tb.a", { to: 19_999, columns: 20 })).toEqual([
    [0, "h0"],
    [1, "h1", 19_999, false],
  ]);
  const glitches = dump("#0;0!;#500000;1!;#500001;0!;#700001;x!;#700002;0!;#1000000");
  expect(entriesOf(glitches, "tb.a", { to: 1_000_000, columns: 7 })).toEqual([
    [0, "h0"],
    [500_000, "h0", 500_001, false],
    [700_001, "h0", 700_002, true],
  ]);
});

test("times before the start, in a gap and after the end have no value", () => {
  const waveform = dump("#10;$dumpvars;1!;$end;#20;$dumpoff;x!;$end;#30;$dumpon;1!;$end;#40;z!;#50");
  expect(entriesOf(waveform, "tb.a", { to: 60, columns: 60 })).toEqual([
    [0, null],
    [10, "h1"],
    [20, null],
    [30, "h1"],
    [40, "bz"],
    [51, null],
  ]);
  expect(view(waveform, ["tb.b"], {}).traces[0].problem).toContain("Not in");
});

test("every change and every difference lies in an entry, and between entries the value is exact", async () => {
  const run = fc.array(fc.constantFrom("0", "0", "0", "1"), { minLength: 60, maxLength: 60 });
  const frame = fc.record({
    from: fc.nat(20),
    to: fc.integer({ min: 20, max: 59 }),
    columns: fc.integer({ min: 1, max: 70 }),
  });
  const property = fc.property(run, run, frame, (own, other, request) => {
    const [first, second] = [own, other].map((bits) => dump(steps(60, (time) => `${bits[time]}!`)));
    const differs = own.map((bit, time) => Number(bit !== other[time]));
    for (const [bits, against] of [[own], [differs, second]]) {
      const entries = entriesOf(first, "tb.a", request, against);
      expect(entries.length).toBeLessThanOrEqual(request.columns + 1);
      for (let time = request.from; time <= request.to; time++) {
        const [, value, until = 0] = entries.findLast(([start]) => start <= time);
        expect(time < until || value === `h${bits[time]}`).toBe(true);
      }
    }
  });
  await fc.assert(property, { seed: 18, numRuns: 60 });
});

test("a picture too large for one reply comes in several, which the viewer joins", async () => {
  const waveform = dump(steps(2000, (time) => `b${(time * 2_000_003).toString(2)} #`));
  const costs = [];
  const callTool = async (_, args) => {
    const result = { view: view(waveform, args.signals, args.view) };
    costs.push(wireCost(result));
    return result;
  };
  const source = { jobId: "" };
  const [{ entries }] = await new Tools(callTool, source).traces(source, ["tb.n"], {
    from: 0,
    to: 1999,
    columns: 2000,
  });
  expect(entries).toEqual(
    Array.from({ length: 2000 }, (_, time) => [time, `h${(time * 2_000_003).toString(16)}`]),
  );
  expect(costs.length).toBeGreaterThan(1);
  expect(Math.max(...costs)).toBeLessThan(PAGE_BUDGET);
});

test("the hierarchy comes a scope and a page at a time, with slices told apart", () => {
  const many = Array.from({ length: 400 }, (_, index) => `$var wire 1 ! w${index} $end`).join("\n");
  const slices = "$var wire 4 # d [3:0] $end $var wire 4 % d [7:4] $end";
  const waveform = dump(
    "#0;0!",
    `$scope module tb $end ${slices} $scope module u $end ${many} $upscope $end $upscope $end`,
  );
  expect(view(waveform, [], { scope: "tb" }).names).toEqual([
    ["tb.d", 4],
    ["tb.d[7:4]", 4],
    ["tb.u", 0],
  ]);
  expect(view(waveform, [], { scope: "tb.u", offset: 399 })).toMatchObject({
    names: [["tb.u.w399", 1]],
    total: 400,
  });
  expect(view(waveform, [], { match: "U.*399" }).total).toBe(1);
  expect(() => readViewRequest({ columns: 1e6 })).toThrow("columns");
});

test.each([
  ["late in a crowded column", 1700, 4],
  ["as a crowded column's last change", 109, 400],
])("an x is shown %s", (_, at, columns) => {
  const waveform = dump(steps(4000, (time) => (time === at ? "x!;b1x #" : `${time % 2}!;b${time % 2} #`)));
  for (const name of ["tb.a", "tb.n"]) {
    const red = entriesOf(waveform, name, { to: 3999, columns }).filter((entry) => entry[3]);
    expect(red.map(([from, , until]) => from <= at && at <= until)).toEqual([true]);
  }
});
