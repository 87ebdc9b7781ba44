import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { complete } from "../../shared/base/pacer.ts";
import { SourceIndex } from "../../shared/jobs/selection/source-index.ts";
import { TopChoice } from "../../shared/jobs/selection/top.ts";
import { designFiles } from "../../shared/sources/design-files.ts";
import { fuzz } from "../fuzz/fuzz.ts";
import { moduleOf } from "../sources/helpers.ts";
import { selectSources, wholeHierarchy } from "../support/at-once.ts";
import { memorySources } from "./memory-sources.ts";

function choose(contents, { paths = [], operation, ...request } = {}, rtl = {}) {
  const sources = memorySources(contents, rtl);
  const { chosen, ...choice } = complete(designFiles(sources, rtl));
  const isPreferred = (path) => paths.some((each) => path.startsWith(each));
  return complete(
    new TopChoice(
      complete(SourceIndex.read(sources, chosen)),
      rtl,
      choice,
      { simulates: operation === "simulate", isPreferred, ...request },
      sources,
    ).top(),
  );
}

const SIMULATE = { operation: "simulate" };
const LIST = { fileList: "sim.f" };
const unit = (header, body = "") => `module ${header};\n${body}\nendmodule\n`;
const whats = ({ skipped }) => skipped.map(({ what }) => what);

describe("with no top named", () => {
  const NAMES = ["alu", "core", "soc_top", "bus", "top", "ram"];
  const WRITINGS = {
    plain: (child) => `${child} u (.a(a));`,
    ifdef: (child) => `\`ifdef NEVER\n\`else\n${child} u ();\n\`endif`,
    included: (child) => `\`include "has_${child}.vh"`,
    nested: (child) => `\`include "leads_to_${child}.vh"`,
    macro: (child) => `\`define MAKE_${child}(n) ${child} n ();\n\`MAKE_${child}(u)`,
    alias: (child) => `\`define KIND_${child} ${child}\n\`KIND_${child} u (.a(a));`,
  };
  const HEADERS = NAMES.flatMap((name) => [
    [`inc/has_${name}.vh`, `${name} u ();`],
    [`inc/leads_to_${name}.vh`, `\`include "has_${name}.vh"`],
  ]);
  const modules = fc.uniqueArray(
    fc.record({
      name: fc.constantFrom(...NAMES),
      folder: fc.constantFrom("a", "rtl", "top", "z"),
      children: fc.array(fc.tuple(fc.nat(5), fc.constantFrom(...Object.keys(WRITINGS))), { maxLength: 2 }),
    }),
    { selector: ({ name }) => name, minLength: 1 },
  );

  test("a job takes the hierarchy's root, compiles what is under it, and names the other roots", async () => {
    const property = fc.property(modules, fc.boolean(), fc.boolean(), (drawn, isListed, hasTestbench) => {
      // A module instantiates only later ones, so there is no cycle.
      const design = drawn.map(({ name, folder, children }, index) => ({
        name,
        path: `${folder}/${name}.v`,
        children: children.flatMap(([step, how]) => {
          const child = drawn[index + 1 + step]?.name ?? drawn[index + 1]?.name;
          return child ? [{ child, text: WRITINGS[how](child) }] : [];
        }),
      }));
      const contents = Object.fromEntries([
        ...HEADERS,
        ...design.map(({ name, path, children }) => [
          path,
          unit(name, children.map(({ text }) => text).join("\n")),
        ]),
        ...(hasTestbench ? [["tb/bench.v", moduleOf("bench", design[0].name)]] : []),
        ["sim.f", `+incdir+inc ${design.map(({ path }) => path).join(" ")}`],
      ]);
      const rtl = isListed ? LIST : {};
      const childrenOf = (parent) =>
        design.find(({ name }) => name === parent).children.map(({ child }) => child);
      const under = (name) => [name, ...childrenOf(name).flatMap(under)];
      const used = new Set(design.flatMap(({ name }) => childrenOf(name)));
      const roots = new Set(design.map(({ name }) => name)).difference(used);

      const { root, candidates } = wholeHierarchy(memorySources(contents, rtl), {});
      const top = choose(contents, {}, rtl);
      const others = top.skipped.flatMap(({ why }) => why.split(": ")[1].split(", "));
      expect(top.name).toBe(root);
      expect(new Set([root, ...candidates.map(({ module }) => module)])).toEqual(roots);
      expect(new Set([root, ...others])).toEqual(roots);
      const job = selectSources(memorySources(contents, rtl), { operation: "analyze" }).design;
      expect(job.top).toBe(root);
      expect(new Set(job.modules)).toEqual(new Set(under(root)));
    });
    await fuzz(150, property);
  });

  test("the other roots are skipped, but not once a top is named", () => {
    const contents = { "a.v": unit("a") + unit("b") + unit("top"), "tb.v": moduleOf("tb", "a") };
    expect(whats(choose(contents))).toEqual(["other roots: a, b"]);
    expect(whats(choose(contents, SIMULATE))).toEqual(["other roots: b, top"]);
    expect([choose(contents, { top: "a" }).skipped, choose(contents, {}, { top: "a" }).skipped]).toEqual([
      [],
      [],
    ]);
  });
});

describe("a testbench that several files declare", () => {
  const contents = {
    "formal/a.v": unit("testbench"),
    "sim/testbench.v": unit("testbench", "helper_tb u();") + unit("helper_tb"),
  };

  test.each([{ top: "testbench" }, {}])("is refused with their paths, given %j", (request) => {
    expect(choose(contents, { ...SIMULATE, ...request }).refusal).toMatch(
      /formal\/a.v, sim\/testbench.v.*paths/,
    );
  });

  test.each([
    ["paths", { paths: ["sim"] }, undefined, false],
    ["paths that cover both", { paths: ["sim", "formal"] }, undefined, true],
    ["a list", {}, "sim/testbench.v -v formal/a.v", false],
    ["a list of both", {}, "sim/testbench.v formal/a.v", true],
  ])("is or is not chosen by %s", (_, request, list, isRefused) => {
    const top = choose(
      { ...contents, "sim.f": list },
      { ...SIMULATE, top: "testbench", ...request },
      list && LIST,
    );
    expect("refusal" in top).toBe(isRefused);
  });

  test("runs if they are copies, and says so", () => {
    const top = choose({ "a/tb.v": unit("tb"), "b/tb.v": unit("tb") }, SIMULATE);
    expect([top.refusal, whats(top)]).toEqual([undefined, ["other copies of tb"]]);
  });
});

describe("with a file list", () => {
  const listing = (...units) => ({ "all.v": unit("dut (input a)") + units.join(""), "sim.f": "all.v" });
  const main = unit("main", "dut u();");

  test.each([
    ["any name", [main], "main"],
    ["glbl beside it", [unit("glbl"), unit("check", "wire r = glbl.GSR;")], "check"],
    ["a root that instantiates nothing", [unit("tb_dump"), main], "main"],
    ["a root that it refers to", [unit("g", "dut u();"), unit("main", "dut u($root.g.x);")], "main"],
    [
      "a root that its design refers to",
      [unit("g", "dut u();"), unit("m", "c u();"), unit("c (a)", "assign a = g.x;")],
      "m",
    ],
    ["a monitor that refers to it", [unit("watch", "initial $display(main.u.a);"), main], "main"],
    ["a root with ports", [unit("board (input a)", "dut u();"), main], "main"],
    ["a root whose ports are included", [unit('board (`include "p.vh"\n)', "dut u();"), main], "main"],
  ])("a root without ports is the testbench, with %s", (_, units, name) => {
    const sources = memorySources({ ...listing(...units), "p.vh": "input a" }, LIST);
    expect(wholeHierarchy(sources, { includeTestbenches: true }).root).toBe(name);
    expect(choose({ ...listing(...units), "p.vh": "input a" }, SIMULATE, LIST)).toEqual({
      name,
      skipped: [],
    });
  });

  test("two that each drive a design are rivals, and a library's module is none", () => {
    const other = unit("other", "dut u();");
    expect(() => choose(listing(main, other), SIMULATE, LIST)).toThrow("2 testbenches: main, other");
    const contents = {
      ...listing(main),
      "lib/other.v": other + moduleOf("a_top", "main"),
      "sim.f": "all.v -y lib",
    };
    expect([choose(contents, SIMULATE, LIST), choose(contents, {}, LIST)]).toEqual([
      { name: "main", skipped: [] },
      { name: "main", skipped: [] },
    ]);
  });

  test.each([
    ["--top-module dut", "dut", "dut"],
    ["-s main -s top", "main", "main"],
    ["-s glbl -s tb", "tb", "top"],
  ])("%s simulates %s, and analyzes and draws %s", (options, testbench, top) => {
    const units = [main, unit("top"), unit("glbl"), unit("tb", "dut u(glbl.x);")];
    const contents = { ...listing(...units), "sim.f": `${options} all.v` };
    const drawn = (includeTestbenches) =>
      wholeHierarchy(memorySources(contents, LIST), { includeTestbenches }).root;
    expect([choose(contents, SIMULATE, LIST).name, drawn(true)]).toEqual([testbench, testbench]);
    expect([choose(contents, {}, LIST).name, drawn(false)]).toEqual([top, top]);
    expect(choose(contents, {}, { ...LIST, top: "glbl" }).name).toBe("glbl");
  });

  test("a top that it names in a test folder is a testbench", () => {
    const contents = { "dut.v": unit("dut"), "tests/main.v": main, "sim.f": "-s main dut.v tests/main.v" };
    expect([choose(contents, SIMULATE, LIST).name, choose(contents, {}, LIST).name]).toEqual(["main", "dut"]);
  });

  test("a top that it names and no file declares is not found", () => {
    expect(() => choose({ ...listing(main), "sim.f": "-s mian all.v" }, SIMULATE, LIST)).toThrow(
      /mian, which rtl.fileList names.*Did you mean main/,
    );
  });
});

describe("VHDL", () => {
  const vhdl = { "blink.vhd": "entity blink is end; -- this module drives (it)" };

  test.each([{}, { top: "blink" }, SIMULATE])("alone is refused, given %j", (request) => {
    expect(() => choose(vhdl, request)).toThrow("VHDL is not read");
  });

  test("is skipped where it could matter", () => {
    const contents = {
      ...vhdl,
      "top.v": moduleOf("top", "core") + moduleOf("core", "BLINK", "alu") + unit("alu"),
    };
    expect(whats(choose(contents, { top: "top" }))).toEqual(["VHDL entities: BLINK"]);
    expect(whats(choose(contents, { top: "alu" }))).toEqual([]);
    expect(whats(choose({ ...vhdl, "top.v": unit("top") }))).toEqual(["VHDL files: blink.vhd"]);
    expect(whats(choose({ ...vhdl, "top.v": unit("top") }, {}, { exclude: ["*.vhd"] }))).toEqual([]);
  });
});
