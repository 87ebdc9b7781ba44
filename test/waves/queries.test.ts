import { describe, expect, test } from "vitest";
import { hexOf } from "../../shared/waves/hex.ts";
import { timeIn, waveTime } from "../../shared/waves/time.ts";
import { find, open, refusalOf, sample, samplePages } from "./queries.ts";

const VCD = String.raw`$timescale 10ps $end
$scope module TOP $end $var wire 1 ! clk $end
$scope module tb $end
$var wire 1 ! clk $end $var reg 8 d data [7:0] $end $var reg 4 u up [1:4] $end
$var real 64 r level $end $var event 1 e done $end $var reg 1 l late $end $var string 0 s state $end
$scope module dut $end
$var wire 1 ! clk $end $var reg 2 q data [1:0] $end
$var reg 4 0 \regs[0] [3:0] $end $var reg 4 1 \regs[1] [3:0] $end
$var wire 2 h bus [3:2] $end $var wire 2 i bus [1:0] $end
$scope begin gen[0] $end $var reg 1 v valid $end $upscope $end
$upscope $end $upscope $end $upscope $end
$enddefinitions $end
#100
$dumpvars x! b101001xx d b1000 u r0.5 r sidle s b10 q b1 0 bz 1 b11 h b0 i Lv $end
#110
1! b11111111 d
#120
0! r-2 r 1e Hv sbusy s
#130
1! 1l
#140
`;
const waveform = open(VCD);
const at = (time, ...signals) => sample(waveform, { signals, at: time });
const timesOf = (when, more = {}) => find(waveform, { when, ...more }).times;

test.each([
  ["231us", "1ns", 231_000],
  [" 1.5 NS", "10ps", 150],
  ["2µs", "100ns", 20],
  ["1_000", null, 1000],
  ["0.29s", "10ms", 29],
  ["19ps", "10ps", 1],
])("%s at %s is %i", (text, timescale, units) => {
  expect(timeIn(timescale, waveTime.parse(text), "at")).toBe(units);
});

test("a range starts after a time between two units, and a time that cannot be meant is refused", () => {
  expect(timeIn("10ps", "11ps", "from", "up")).toBe(2);
  for (const time of ["1.5", "-1ns", "5 cycles", -1, 0.5])
    expect(waveTime.safeParse(time).success).toBe(false);
  expect(() => timeIn(null, "1ns", "at")).toThrow("states no unit");
  expect(() => timeIn("1fs", "100s", "at")).toThrow("Check its unit");
});

test("hex keeps every unknown bit", () => {
  const values = ["x", "000011111", "xxzzzz", "1x0000", "10100z01", "uuuuhl01", "=0.5"];
  expect(values.map(hexOf)).toEqual(["x", "01f", "xz", "[1x]0", "a[0z01]", "u[hl01]", "0.5"]);
});

describe("a sample", () => {
  test("takes last parts, selects, words and slices, and gives their scope once", () => {
    expect(
      at("1ns", "tb.data", "tb.data[5]", "TOP.tb.data[7:4]", "up[1:2]", "regs[1]", "bus[3]", "bus[1:0]"),
    ).toEqual({
      timescale: "10ps",
      endTime: 140,
      scope: "tb",
      signals: ["data", "data[5]", "data[7:4]", "up[1:2]", "dut.regs[1]", "dut.bus[3]", "dut.bus[1:0]"],
      rows: [[100, "a[01xx]", "1", "a", "2", "z", "1", "0"]],
      nextCursor: null,
    });
  });

  test.each([
    ["dut.*", ["clk", "data", "regs[0]", "regs[1]", "bus[3:2]", "bus[1:0]"]],
    ["regs", ["regs[0]", "regs[1]"]],
    ["tb.**.val?d", ["valid"]],
    ["gen[*].*", ["valid"]],
  ])("of %s has %j", (glob, signals) => expect(at(100, glob).signals).toEqual(signals));

  test("says what is no hex, and why a value is missing", () => {
    const { rows, note } = at(120, "level", "state", "done", "late");
    expect(rows).toEqual([[120, "-2", "busy", null, null]]);
    expect(note).toMatch(
      /not in hex: level, state.*no value was recorded: late.*firings are not shown: done/,
    );
  });

  test.each([
    [99, "Recording starts at 100"],
    [141, "The waveform ends at 140"],
  ])("at %i has no row, and says why", (time, words) => {
    expect(at(time, "clk")).toMatchObject({ rows: [], note: expect.stringContaining(words) });
  });

  test("counts x to 1 as an edge, and says when the edges run out", () => {
    expect(sample(waveform, { signals: ["tb.data"], clock: "clk" })).toMatchObject({
      rows: [
        [110, "a[01xx]"],
        [130, "ff"],
      ],
      note: expect.stringContaining("clk has no later rising edge"),
    });
  });

  test.each([
    [{ signals: ["data"], at: 100 }, "as in tb.data, tb.dut.data"],
    [{ signals: ["vaild", "clk", "nope"], at: 100 }, /nearest are tb.dut.gen\[0\].valid.*also lacks nope/],
    [{ signals: ["dut"], at: 100 }, "That is a scope"],
    [{ signals: ["tb.data[8]"], at: 100 }, "has the bits [7:0]"],
    [{ signals: ["up[2:1]"], at: 100 }, "has the bits [1:4]"],
    [{ signals: ["nope*"] }, "no signal"],
    [{ signals: ["clk"], clock: "up" }, "A clock is one bit"],
    [{ signals: ["clk"], clock: "clk", at: 1 }, "not both"],
    [{ signals: ["clk"], from: 1 }, "need a clock"],
    [{ at: 1 }, "Give signals"],
  ])("%j is refused", (request, words) => {
    expect(refusalOf(() => sample(waveform, request)).message).toMatch(words);
  });

  test("without a time lists one level of names", () => {
    expect(sample(waveform)).toMatchObject({ signals: ["clk"], scopes: ["tb (14)"] });
    expect(sample(waveform, { signals: ["tb"] })).toMatchObject({
      scope: "tb",
      signals: ["clk", "data[7:0]", "up[1:4]", "level (real)", "done (event)", "late", "state"],
      scopes: ["dut (7)"],
    });
    expect(sample(waveform, { signals: ["dut"] }).scopes).toEqual(["gen[0] (1)"]);
    expect(sample(waveform, { signals: ["data"] }).signals).toEqual(["data[7:0]", "dut.data[1:0]"]);
  });
});

describe("a search", () => {
  test.each([
    ["tb.data == 8'hFF", [110]],
    ["tb.data == '1", [110]],
    ["tb.data === 8 'b1010_01xx", [100]],
    ["tb.data != 0", [100]],
    ["tb.data > 0", [110]],
    ["regs[1] === 'z", [100]],
    ["(tb.data & 8'h0f) + dut.data == 17", [110]],
    ["$signed(tb.data) < 0", [110]],
    ["tb.data inside {1, [250:255]}", [110]],
    ["dut.gen[0].valid", [120]],
    ["level < -1.5", [120]],
    ['state == "busy"', [120]],
    ["$changed(level)", [120]],
    ["$rose(clk && late)", [130]],
    ["$isunknown(late)", []],
  ])("for %s finds %j", (when, times) => expect(timesOf(when)).toEqual(times));

  test("with a clock looks back by one edge", () => {
    expect(timesOf("$stable(tb.data)", { clock: "clk" })).toEqual([110]);
    expect(timesOf("$past(tb.data[6]) < tb.data[6]", { clock: "clk" })).toEqual([130]);
  });

  test.each([
    [{ when: "clk", limit: 1 }, "There are more"],
    [{ when: "clk", from: 115 }, "already true at 115"],
    [{ when: "up" }, "may have become true earlier"],
    [{ when: "!late" }, "not known, first at 100"],
    [{ when: "tb.data < 0" }, "unsigned"],
    [{ when: "clk", clock: "late" }, "late has no rising edge"],
    [{ when: "clk", from: "1us" }, "ends at 140"],
  ])("%j says %s", (request, words) => expect(find(waveform, request).note).toContain(words));

  test.each([
    ["clk &&", "ends too early"],
    ["clk = 1", '"=" is not understood'],
    ["up == 0x8", "not understood"],
    ["clk ≠ 1", "cannot hold"],
    ["done", "is an event"],
    ["up[clk]", "must be a number"],
    ["regs == 1", "not one signal"],
    ["$stable(clk)", "Give a clock"],
    ["$random(clk)", "unknown function"],
    ["$rose($fell(clk))", "looks back"],
    ["level + 1 > 2", "cannot be evaluated"],
    ["{60000{clk}} + 1", "too many operators"],
    [`${"(".repeat(900)}clk${")".repeat(900)}`, "nests too deep"],
    [`clk${"|1".repeat(900)}`, "operators deep"],
  ])("for bad condition %# is refused", (when, words) => {
    expect(refusalOf(() => timesOf(when)).message).toContain(words);
  });

  test("in a cut file says how far it came", () => {
    expect(find(open(VCD.slice(0, -7)), { when: "clk" })).toMatchObject({
      times: [110],
      searchedTo: 129,
      note: expect.stringContaining("cut short"),
    });
  });
});

describe("a large waveform", () => {
  const lines = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join("\n");
  const large = open(`$scope module tb $end $var reg 1 ! clk $end $var reg 1 l late $end
${lines(4, (at) => `$var reg 16384 w wide${at} $end`)}
${lines(250, (at) => `$scope module u${at} $end ${lines(40, (bit) => `$var reg 1 ! s${bit} $end`)} $upscope $end`)}
$upscope $end $enddefinitions $end
#0
b${"10xz".repeat(4096)} w
${lines(1400, (at) => `${at % 2}! ${Number(at > 1000)}l\n#${at + 1}`)}\n`);

  test("answers a glob with a part of its matches, and says so", () => {
    const { signals, note } = sample(large, { signals: ["s*", "clk"], at: 1 });
    expect([signals.length, signals.at(-1)]).toEqual([200, "clk"]);
    expect(note).toContain("s* matches 10,000");
    expect(sample(large, { signals: ["wide*"], at: 1 }).note).toContain("no room for tb.wide2, tb.wide3");
  });

  test("is searched past long runs of changes that cannot matter", () => {
    const { times, rows } = find(large, { when: "$rose(late) && clk", signals: ["u0.s0"] });
    expect([times, rows]).toEqual([[1001], [[1001, "1"]]]);
  });

  test("pages its names and its rows without loss", () => {
    const pages = samplePages(large, { signals: ["tb", "s39"] });
    expect(new Set(pages.flatMap((page) => page.scopes)).size).toBe(250);
    expect(pages.flatMap((page) => page.signals)).toHaveLength(256);
    for (const [signal, count] of [
      ["clk", 600],
      ["wide0", 5],
    ] as const) {
      const rows = samplePages(large, { signals: [signal], clock: "clk", count }).flatMap(
        (page) => page.rows,
      );
      expect(rows.map(([time]) => time)).toEqual(Array.from({ length: count }, (_, edge) => 2 * edge + 1));
    }
  });
});

test("a search that ends with a waveform, before the simulation does, says so", () => {
  const { endsEarly, nextFrom, note } = find(open(`${VCD}#${2n ** 60n}\n0!\n`), { when: "clk" });
  expect([endsEarly, nextFrom]).toEqual([true, null]);
  expect(note).toContain("The rest of the simulation was not searched");
  expect(find(open(VCD), { when: "clk" })).not.toHaveProperty("endsEarly");
});
