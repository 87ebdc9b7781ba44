import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { artifact, runNative } from "../cli/runner/native-jobs.ts";
import { read } from "./waveform-pages.ts";

const dumpOf = async (body) =>
  artifact(
    await runNative("icarus", { "tb.sv": `\`timescale 1ns/1ns\nmodule tb;\n${body}\nendmodule\n` }),
    "waveform.vcd",
  ).text;

const timeline = ({ changes }) => changes.map(({ time, value }) => `${time}:${value}`).join(" ");

const LATE = `parameter W = 2; reg [1:0] n = 1; real level = 1.5; event e, idle;
initial begin
  #5 -> idle;
  #5 $dumpfile("w.vcd"); $dumpvars(0, tb);
  #2 -> e;
  #8 $dumpoff;
  #2 n = 2; level = 2.5; -> e;
  #8 $dumpon;
  #5 -> e;
  #1 $dumpall;
  #4 $finish;
end`;

/** What Verilator 5.052 writes for LATE without its parameter. It ignores $dumpoff and $dumpall. */
const BY_VERILATOR = `$timescale 1ns $end
 $scope module tb $end
  $var wire 2 " n [1:0] $end
  $var real 64 # level $end
  $var event 1 % e $end
  $var event 1 & idle $end
 $upscope $end
$enddefinitions $end
${'#10|b01 "|r1.5 #|#12|1%|#22|b10 "|r2.5 #|1%|#35|1%|#40|'.replaceAll("|", "\n")}`;

describe.each(["icarus", "verilator"])("a dump by %s that starts late", (engine) => {
  let made = engine === "verilator" ? BY_VERILATOR : undefined;
  const ask = async (signal, from, to) =>
    read(await (made ??= dumpOf(LATE)), { signals: signal ? [signal] : [], from, to });

  test("has no value before its start or after its end, and says so", async () => {
    expect(await ask("n", 3, 3)).toMatchObject({
      startTime: 10,
      endTime: 40,
      changes: [],
      unrecorded: [{ from: 0, to: 9, why: "before_start" }],
      note: expect.stringContaining("Recording starts at 10"),
    });
    expect(timeline(await ask("n", 3, 15))).toBe("10:01");
    expect(await ask("n", 15, 15)).toMatchObject({ unrecorded: [], truncated: false });
    expect(await ask("n", 15, 15)).not.toHaveProperty("note");
    expect(await ask("n", 40, 50)).toMatchObject({
      unrecorded: [{ from: 41, to: null, why: "after_end" }],
      note: "The waveform ends at 40.",
    });
    await expect(ask("n", 41)).rejects.toThrow("ends at 40");
  });

  test("shows an event only when it fires", async () => {
    expect((await ask()).signals).toContainEqual({ name: "tb.e", width: 1, type: "event" });
    expect(timeline(await ask("e"))).toBe(engine === "icarus" ? "12:1 35:1" : "12:1 22:1 35:1");
    expect(timeline(await ask("e", 12, 19))).toBe("12:1");
    expect(timeline(await ask("e", 13, 19))).toBe("");
    expect(timeline(await ask("idle"))).toBe("");
    expect((await ask("idle", 10, 10)).unrecorded).toEqual(
      engine === "icarus" ? [{ signal: "tb.idle", from: 10, to: 10, why: "event_unknown" }] : [],
    );
  });

  test("has no value during $dumpoff, unless the simulator recorded on", async () => {
    const [bits, real] = [await ask("n", 25, 25), await ask("level", 15, 31)];
    const off = [{ from: 20, to: 29, why: "dump_off" }];
    expect([timeline(bits), bits.unrecorded, bits.note, timeline(real), real.unrecorded]).toEqual(
      engine === "icarus"
        ? ["", off, "$dumpoff stopped the recording at 20, and it resumes at 30.", "15:1.5 30:2.5", off]
        : ["25:10", [], undefined, "15:1.5 22:2.5", []],
    );
  });
});

test("a parameter keeps its value while the dump is off", async () => {
  const { changes } = read(await dumpOf(LATE), { signals: ["W"], from: 25 });
  expect(changes).toMatchObject([{ time: 25, hex: "00000002" }]);
});

test("a signal of a later $dumpvars, which Icarus ignores, is not found, with that cause", async () => {
  const vcd = await dumpOf(
    "reg a = 0, b = 0; initial begin $dumpvars(0, a); #5 $dumpvars(0, b); #5 b = 1; end",
  );
  expect(() => read(vcd, { signals: ["b"] })).toThrow("a later $dumpvars");
  expect(() => read(vcd.slice(0, vcd.indexOf("$var")), { signals: ["a"] }, true)).toThrow("was cut");
});

test("changes at times too large for a number are not given as earlier ones", async () => {
  const vcd = await dumpOf("reg a = 0; initial begin $dumpvars; #5 a = 1; #(64'd1 << 60) a = 0; end");
  const page = read(vcd, { signals: ["a"] });
  expect(timeline(page)).toBe("0:0 5:1");
  expect(page).toMatchObject({ truncated: true, unrecorded: [{ from: 6, to: null, why: "time_limit" }] });
});

test("a dump that reached $dumplimit says so", async () => {
  const vcd = await dumpOf(
    "reg [7:0] n = 0; initial begin $dumpvars(0, tb); $dumplimit(400); repeat (100) #1 n++; $dumpall; end",
  );
  const { endTime, changes, ...rest } = read(vcd, { signals: ["n"] });
  expect(endTime).toBeLessThan(100);
  expect(Number.parseInt(changes.at(-1).hex, 16)).toBe(endTime);
  expect(rest).toMatchObject({
    truncated: true,
    unrecorded: [{ from: endTime + 1, to: null, why: "dump_limit" }],
    note: expect.stringContaining("$dumplimit"),
  });
  expect(() => read(vcd, { signals: ["n"], from: 99 })).toThrow("$dumplimit");
});

test("a signal has no entry until it has a value", () => {
  const vcd = '$var wire 1 ! a $end $var real 1 " r $end $enddefinitions $end\n#0\n0!\n#4\nr2 "\n';
  expect(read(vcd, { signals: ["r"], from: 1 })).toMatchObject({
    changes: [{ time: 4, value: "2" }],
    unrecorded: [{ signal: "r", from: 1, to: 3, why: "no_value" }],
    note: expect.stringContaining("r has no recorded value from 1 to 3"),
  });
});

test("wherever a dump with many gaps is cut, each time has the simulation's own value or is told as unrecorded", async () => {
  // At time t, a is t and b is 3t. The event fires at odd times, and the dump is off from 3 to 5 of every 7.
  const whole = await dumpOf(
    `reg [15:0] a = 0, b = 0; event e;
    initial begin
      #1 a = 1; b = 3; $dumpvars(0, tb);
      repeat (900) begin
        #1 if ($time % 7 == 3) $dumpoff;
        a = $time; b = 3 * $time;
        if ($time % 7 == 6) $dumpon;
        if ($time % 2) -> e;
      end
    end`,
  );
  const changesStart = whole.indexOf("\n#");
  const property = fc.property(fc.nat(whole.length - changesStart), fc.nat(900), (length, start) => {
    const vcd = whole.slice(0, changesStart + length);
    const { endTime } = read(vcd, {}, true);
    const from = start % (endTime + 1);
    const { changes, unrecorded } = read(vcd, { signals: ["a", "b", "e"], from, to: 901 }, true);
    const shown = new Set(
      changes.map(({ time, signal, value }) => `${time} ${signal} ${Number(`0b${value}`)}`),
    );
    const expected = new Set();
    const isTold = (time) =>
      unrecorded.some((each) => !each.signal && each.from <= time && time <= (each.to ?? 901));
    for (let time = from; time <= 901; time++) {
      const isRecorded = time >= 1 && time <= endTime && ![3, 4, 5].includes(time % 7);
      expect(isTold(time)).toBe(!isRecorded);
      if (!isRecorded) continue;
      expected.add(`${time} tb.a ${time}`).add(`${time} tb.b ${3 * time}`);
      if (time % 2 && time > 1) expected.add(`${time} tb.e 1`);
      const isInDoubt = unrecorded.some((each) => each.signal === "tb.e" && each.from === time);
      expect(isInDoubt).toBe(time === 1 || time % 14 === 6);
    }
    expect(shown).toEqual(expected);
  });
  await fc.assert(property, { seed: 1, numRuns: 15 });
});
