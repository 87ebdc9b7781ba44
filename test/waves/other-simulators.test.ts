// Dumps as other programs than Icarus and Verilator write them.
import { expect, test } from "vitest";
import { read } from "./waveform-pages.ts";

const dump = (body, declarations = "$var reg 1 ! bit $end $var reg 4 % bus[3:0] $end") =>
  `$scope module tb $end ${declarations} $upscope $end $enddefinitions $end\n${body}\n`;
const shown = (vcd, ...signals) =>
  read(vcd, { signals }).changes.map(({ time, value, hex }) => [time, value, hex].join(" ").trim());

test("VHDL's values are kept, and have no hex", () => {
  const vcd = dump("#0\nU!\nbUUUU %\n#1\nH!\nbLH01 %\n#2\n-!\nbW-ZX %\n#3\n1!\nb1010 %");
  expect(shown(vcd, "bit")).toEqual(["0 u", "1 h", "2 -", "3 1"]);
  expect(shown(vcd, "bus")).toEqual(["0 uuuu", "1 lh01", "2 w-zx", "3 1010 a"]);
});

test.each([
  ["times such as #15.0", dump("#0.0\n0!\n#15.0\n1!")],
  ["indented times", dump("  #0\n  0!\n\t#15\n  1!")],
  ["a space after a bit", dump("#0\n0 !\n#15\n1 !")],
  ["values such as b0b1", dump("#0\nb0b0 !\n#15\nb0b1 !")],
  ["no $enddefinitions", "$scope module tb $end $var wire 1 ! bit $end\n$dumpvars\n$end\n#0\n0!\n#15\n1!\n"],
  ["a scope without a name", `$scope module $end ${dump("#0\n0!\n#15\n1!")}`],
])("a dump with %s reads as a plain one", (_, vcd) => {
  expect(shown(vcd, "tb.bit")).toEqual(["0 0", "15 1"]);
  expect(read(vcd)).toMatchObject({ endTime: 15, truncated: false });
  expect(read(vcd).signals[0].name).toBe("tb.bit");
});

test.each([
  ["a fraction", "#7.5\n0!\n#20", 8],
  ["a time that runs backwards", "#9\n#2\n0!", 9],
  ["a word that is no change", "#9\npD 6 0 !\n#20", 9],
])("the values end at %s, which is said", (_, rest, from) => {
  const vcd = dump(`#0\n0!\n#1\n1!\n${rest}`);
  expect(shown(vcd, "bit")).toEqual(["0 0", "1 1"]);
  expect(read(vcd, { signals: ["bit"] })).toMatchObject({
    unrecorded: [{ from, to: null, why: "unreadable" }],
    note: expect.stringContaining(`cannot be read from ${from} on`),
  });
});

test("no value is given past what cannot be read", () => {
  const page = read(dump("#0\n0!\n#7.5\n1!\n#20"), { signals: ["bit"], from: 10 });
  expect(page).toMatchObject({ changes: [], unrecorded: [{ from: 8, why: "unreadable" }] });
});

test("slices of one vector are told apart by their ranges", () => {
  const vcd = dump("#0\nb01 !\nb10 %", "$var wire 2 ! d [3:2] $end $var wire 2 % d [1:0] $end");
  expect(() => shown(vcd, "tb.d")).toThrow("as in tb.d[3:2], tb.d[1:0]");
  expect(shown(vcd, "d[1:0]", "tb.d[3:2]")).toEqual(["0 10 2", "0 01 1"]);
});

test("a string's escapes are undone", () => {
  expect(shown(dump('#0\nsa\\040\\"b\\" !', "$var string 0 ! text $end"), "text")).toEqual(['0 a "b"']);
});

test("VHDL's extended names keep their spaces, and a name that two signals have is refused", () => {
  const declared = ["\\a b\\", "\\ab\\", "\\v\\[0:0]", "twin", "twin"].map(
    (name, at) => `$var reg 1 c${at} ${name} $end`,
  );
  const vcd = dump("#0\n1c0\n0c1\n1c2\n0c3\n1c4", declared.join(" "));
  expect(shown(vcd, "\\a b\\", "\\ab\\", "\\v\\")).toEqual(["0 1", "0 0", "0 1"]);
  expect(() => shown(vcd, "twin")).toThrow('several signals named "twin"');
});
