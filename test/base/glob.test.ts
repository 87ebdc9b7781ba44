import { expect, test } from "vitest";
import { glob, globMatcher, globPrefix } from "../../shared/base/glob.ts";

test.each([
  ["*.sv", ["a.sv", "rtl/core/a.sv", ".sv"], ["a.svh", "a.SV", "asv", "a.sv/b"]],
  ["top.sv", ["top.sv", "rtl/top.sv"], ["laptop.sv"]],
  ["./top.sv", ["top.sv"], ["rtl/top.sv"]],
  ["rtl/*.sv", ["rtl/a.sv"], ["rtl/core/a.sv", "ip/rtl/a.sv"]],
  ["rtl/**/*.sv", ["rtl/a.sv", "rtl/b/c/a.sv"], ["rtl2/a.sv"]],
  ["rtl/", ["rtl/a.sv", "rtl/b/a.sv"], ["rtl", "rtl2/a.sv"]],
  ["a?b", ["a-b", "a😀b"], ["ab", "a/b"]],
  ["{rtl,tb}/*.{v,sv{,h}}", ["rtl/a.v", "tb/a.sv", "tb/a.svh"], ["ip/a.v", "tb/a.vh"]],
  ["a[0-3]", ["a0", "a3"], ["a4"]],
  ["a[!0-3]b", ["a4b"], ["a0b", "a/b"]],
  ["a[!-_]b", ["a0b", "aZb"], ["a-b", "a_b", "a/b"]],
  ["mem[[]0].v", ["mem[0].v"], ["mem0.v"]],
  ["a+(b)|$,^", ["a+(b)|$,^"], ["aab"]],
  ["*a*a*a*a*a*a*b", [`${"a".repeat(1000)}b`], ["a".repeat(1000)]],
])("%s matches what it should, within its prefix", (pattern, matching, others) => {
  expect([...matching, ...others].filter(globMatcher(pattern))).toEqual(matching);
  expect(matching.filter((path) => path.startsWith(globPrefix(pattern)))).toEqual(matching);
});

test.each(["[a", "{a,b", "a}", "[z-a]", "a".repeat(513)])("bad glob %# is refused", (pattern) => {
  expect(glob.safeParse(pattern).success).toBe(false);
});

test("a backslash in a glob separates folders", () => {
  expect(glob.parse("rtl\\*.sv")).toBe("rtl/*.sv");
});
