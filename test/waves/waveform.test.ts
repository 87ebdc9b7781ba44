import * as fc from "fast-check";
import { expect, test } from "vitest";
import { artifact, runNative } from "../cli/runner/native-jobs.ts";
import { read } from "./waveform-pages.ts";

const HEADER = `$timescale 1 ns $end $scope module tb $end
$var wire 1 ! clk $end $var reg 6 #1 data [5:0] $end
$scope module dut $end $var wire 1 ! clk $end $var real 1 $ level $end $upscope $end $upscope $end
$enddefinitions $end\n`;
const VCD = `${HEADER}#0\n$dumpvars\n0!\nbx #1\nr0.5 $\n$end\n#5\n1!\nb101 #1\n$comment 0! $end\n#9\nbz1 #1\n#12\n`;

test("a waveform that Icarus wrote is read back", async () => {
  const text =
    "`timescale 1ns/1ns\nmodule tb; reg [7:0] data; initial begin #3 data = 8'h5a; #4 $finish; end endmodule";
  const vcd = artifact(await runNative("icarus", { "tb.v": text }), "waveform.vcd")?.text ?? "";
  expect(read(vcd)).toMatchObject({ timescale: "1ns", endTime: 7, signals: [{ name: "tb.data", width: 8 }] });
  expect(read(vcd, { signals: ["data"] }).changes).toEqual([
    { time: 0, signal: "tb.data", value: "xxxxxxxx" },
    { time: 3, signal: "tb.data", value: "01011010", hex: "5a" },
  ]);
});

test("changes start with each signal's value at from, and end at to", () => {
  expect(read(VCD, { signals: ["data", "tb.data", "dut.clk", "level"], from: 6, to: 9 })).toMatchObject({
    timescale: "1ns",
    endTime: 12,
    changes: [
      { time: 6, signal: "tb.data", value: "000101", hex: "05" },
      { time: 6, signal: "tb.dut.clk", value: "1" },
      { time: 6, signal: "tb.dut.level", value: "0.5" },
      { time: 9, signal: "tb.data", value: "zzzzz1" },
    ],
  });
});

test("an ambiguous or unknown name gets near names", () => {
  expect(() => read(VCD, { signals: ["clk"] })).toThrow("as in tb.clk, tb.dut.clk");
  expect(() => read(VCD, { signals: ["ata"] })).toThrow("The nearest are tb.data,");
  expect(() => read(VCD, { signals: ["data"], from: 2, to: 1 })).toThrow("to is before from");
  expect(() => read(VCD, { signals: ["data"], from: 13 })).toThrow("ends at 12");
});

test("many and wide signals are paged within the response cap", () => {
  const names = Array.from({ length: 450 }, (_, index) => `s${index}`);
  const vcd = `${names.map((name) => `$var wire 2000 ! ${name} $end`).join("\n")} $enddefinitions $end\n#0\nb0 !\n#1\nb1 !\n`;
  expect(read(vcd).signals.map(({ name }) => name)).toEqual(names);
  expect(read(vcd, { signals: names }).changes.map(({ signal }) => signal)).toEqual([...names, ...names]);
});

test("the pages of any range hold exactly its changes", async () => {
  const steps = fc.array(fc.record({ delay: fc.nat(2), bit: fc.nat(1) }), { maxLength: 500, size: "max" });
  const property = fc.property(steps, fc.nat(100), fc.nat(500), (list, start, length) => {
    let now = 0;
    const all = list.map(({ delay, bit }) => ({ time: (now += delay), value: String(bit) }));
    const from = Math.min(start, now);
    const vcd = HEADER + all.map(({ time, value }) => `#${time}\n${value}!\nb1 #1\n`).join("");
    const first = Math.max(from, all[0]?.time ?? Infinity);
    const opening = { time: first, value: all.findLast(({ time }) => time <= first)?.value };
    const expected = [opening, ...all.filter(({ time }) => time > first)].filter(
      ({ time }) => time <= from + length,
    );
    const signals = ["tb.clk", "tb.dut.clk"];
    expect(read(vcd, { signals, from, to: from + length }).changes).toEqual(
      expected.flatMap((change) => signals.map((signal) => ({ ...change, signal }))),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});
