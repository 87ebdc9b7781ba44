import * as fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { Cursor } from "../../shared/continuation.ts";
import { settle } from "../../shared/errors.ts";
import { readWaveform, waveformFields } from "../../shared/jobs/waveform.ts";
import { MAX_RESPONSE_BYTES } from "../../shared/limits.ts";
import { wireCost } from "../../shared/response-budget.ts";
import { artifact, runNative } from "../runner/native-jobs.ts";

type Request = Parameters<typeof readWaveform>[1];
const SCOPE = { tool: "jobs.waveform", userId: "user", projectId: "project", generation: 1 };

/** Every page, joined. */
function read(vcd: string, request: Request = {}) {
  const pages = [];
  let cursor: string | null = null;
  do {
    const page = readWaveform(Buffer.from(vcd), request, new Cursor("secret", SCOPE, { cursor }));
    expect(wireCost(z.strictObject(waveformFields).parse(page))).toBeLessThan(MAX_RESPONSE_BYTES);
    expect((page.changes ?? page.signals)?.length).toBeLessThanOrEqual(200);
    pages.push(page);
    cursor = page.nextCursor;
  } while (cursor);
  const signals = pages.flatMap((page) => page.signals ?? []);
  return { ...pages[0], signals, changes: pages.flatMap((page) => page.changes ?? []) };
}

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
  const vcd = `${names.map((name) => `$var wire 2000 ! ${name} $end`).join("\n")} $enddefinitions $end\n#1\nb1 !\n`;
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
    const opening = { time: from, value: all.findLast(({ time }) => time <= from)?.value ?? "x" };
    const expected = [opening, ...all.filter(({ time }) => time > from && time <= from + length)];
    const signals = ["tb.clk", "tb.dut.clk"];
    expect(read(vcd, { signals, from, to: from + length }).changes).toEqual(
      expected.flatMap((change) => signals.map((signal) => ({ ...change, signal }))),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test("a cut or garbled file gives changes in time order, or a refusal", async () => {
  const place = fc.nat(VCD.length);
  const property = fc.asyncProperty(place, place, fc.string(), async (at, end, noise) => {
    const vcd = (VCD.slice(0, at) + noise + VCD.slice(at)).slice(0, end + noise.length);
    const signals = read(vcd).signals.map(({ name }) => name);
    const outcome = await settle("test", () => read(vcd, { signals }).changes.map(({ time }) => time));
    expect(outcome.error?.code).not.toBe("INTERNAL");
    const times = outcome.error ? [] : outcome.value;
    expect(times).toEqual(times.toSorted((a, b) => a - b));
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
