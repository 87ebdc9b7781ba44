import { expect, test } from "vitest";
import { formatTime, parseTime } from "../../viewer/time.ts";
import { formatValue, RADIXES } from "../../viewer/values.ts";
import { fromQuery, toQuery } from "../../viewer/view.ts";

test.each([
  ["hfe", 8, "fe 11111110 254 -2 ·"],
  ["h4f4b", 24, "004f4b 000000000100111101001011 20299 20299 OK"],
  ["bx", 5, "xx xxxxx x x x"],
  ["bzzzz01x0", 8, "zX zzzz01x0 X X ?"],
  ["=1.5", 64, "1.5 1.5 1.5 1.5 1.5"],
])("%s of %i bits in each radix", (value, width, texts) => {
  expect(RADIXES.map((radix) => formatValue(value, width, radix)).join(" ")).toBe(texts);
});

test("a wide value keeps every digit", () => {
  expect(formatValue(`h${"f".repeat(32)}`, 128, "unsigned")).toBe(String(2n ** 128n - 1n));
});

test.each([
  [0, "1ns", "0 ns"],
  [123_456, "10ps", "1.23456 µs"],
  [Number.MAX_SAFE_INTEGER, "1fs", "9.007199254740991 s"],
  [7, null, "7"],
])("%i of %s is %s, and back", (time, timescale, text) => {
  expect(formatTime(time, timescale)).toBe(text);
  expect(parseTime(text, timescale)).toBe(time);
});

test("what is no time is refused", () => {
  expect(["soon", "-5", "1e3", "99999999s"].map((text) => parseTime(text, "1fs"))).toEqual(
    Array(4).fill(undefined),
  );
});

test("an address holds any name, and an emptied view", () => {
  const rows = ["tb.a&b=c", "tb.u.\\x.y #", "top", "tb.in"].map((name) => ({ name, radix: "signed" }));
  for (const view of [{ rows, cursor: 0, selected: "top" }, { rows: [] }, {}])
    expect(fromQuery("j", toQuery(view))).toEqual({ jobId: "j", ...view });
  expect(fromQuery("j", "from=-1&to=1e99&cursor=x")).toEqual({ jobId: "j" });
});
