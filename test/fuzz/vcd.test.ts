import * as fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { Cursor } from "../../shared/call/paging.ts";
import { artifact, runNative } from "../cli/runner/native-jobs.ts";
import { readWaveform } from "../support/at-once.ts";
import { read, SCOPE } from "../waves/waveform-pages.ts";
import { fuzz, mutantsOf, place, pumped, pumpsOf, unlessRefused, withoutHanging } from "./fuzz.ts";

const TESTBENCH = `module counter (input clk, output reg [39:0] count = 0); always @(posedge clk) count <= count * 7 + 1; endmodule
module tb; reg clk = 0; real level; wire [3:0] bus = clk ? 4'bz01x : 4'b1; counter dut (clk, );
  always #5 begin clk = !clk; level = $time / 3.0; end initial #100 $finish; endmodule`;
const WORDS = [
  ..."$var $scope $upscope $end $enddefinitions $timescale $comment $dumpvars wire # b r s x 0 1 ! [ : ] - e . 16384 999999999".split(
    " ",
  ),
  "$var wire 16384 ! wide $end",
  "$scope module m $end",
  "\n",
];
const REFUSALS = ["INVALID_ARGUMENT", "NOT_FOUND"];

let whole;
beforeAll(async () => {
  whole = artifact(await runNative("icarus", { "tb.v": TESTBENCH }), "waveform.vcd").text;
});

const namesIn = (vcd) =>
  read(vcd)
    .signals.slice(0, 50)
    .map(({ name }) => name);

test("any dump gives valid pages of changes in time order, or a refusal", async () => {
  const property = fc.property(mutantsOf([whole], WORDS), fc.nat(100), (vcd, from) => {
    const { changes = [] } = unlessRefused(REFUSALS, () => read(vcd, { signals: namesIn(vcd), from })) ?? {};
    const times = [from, ...changes.map(({ time }) => time)];
    expect(times).toEqual(times.toSorted((a, b) => a - b));
    for (const { value, hex } of changes.filter((change) => change.hex))
      expect(BigInt(`0x${hex}`)).toBe(BigInt(`0b${value}`));
  });
  await fuzz(300, property);
});

test("a dump that is cut anywhere gives the first of the whole one's changes, with CRLF too", async () => {
  const signals = namesIn(whole);
  const later = (vcd) => read(vcd, { signals }).changes.slice(signals.length);
  const all = later(whole);
  expect(all.length).toBeGreaterThan(50);
  const property = fc.property(place, fc.constantFrom("\n", "\r\n"), (at, lineEnd) => {
    const vcd = whole.replaceAll("\n", lineEnd);
    const start = vcd.indexOf("#0");
    const changes = later(vcd.slice(0, start + (at % (vcd.length - start))));
    expect(changes).toEqual(all.slice(0, changes.length));
  });
  await fuzz(100, property);
});

test("a page of a long dump comes, whatever is repeated in it", async () => {
  const requests = fc.constantFrom({}, { signals: ["tb.clk", "count"], from: 50 }, { signals: ["none"] });
  const property = fc.property(pumpsOf(mutantsOf([whole], WORDS), WORDS), requests, (pump, request) => {
    const page = () => readWaveform(Buffer.from(pumped(pump)), request, new Cursor("secret", SCOPE, {}));
    const { signals, changes } = withoutHanging(() => unlessRefused(REFUSALS, page)) ?? {};
    expect((signals ?? changes ?? []).length).toBeLessThanOrEqual(200);
  });
  await fuzz(5, property);
});
