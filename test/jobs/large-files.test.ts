import * as fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { MiB } from "../../shared/base/limits.ts";
import { complete } from "../../shared/base/pacer.ts";
import { condense } from "../../shared/rtl/condense.ts";
import { readMentions } from "../../shared/rtl/mentions.ts";
import { writeStubs } from "../../shared/rtl/stubs.ts";
import { Home } from "../cli/harness.ts";
import { selectSources } from "../support/at-once.ts";
import { newCheckout } from "../support/git.ts";
import { runJob } from "../support/jobs.ts";
import { memorySources } from "./memory-sources.ts";

const lines = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");
const CELL = "module inv(input a, output y); assign y = ~a; endmodule\n";

/** A chain of inverters, written as Yosys would, with over 1 MiB for 3,000 of them. */
function netlist(count, last = "") {
  const source = (n) => `(* src = "${"rtl/".repeat(85)}chain.v:${n}.3-${n}.9" *)`;
  const cells = lines(count, (n) => `wire n${n + 1}; ${source(n)} inv u${n} (.a(n${n}), .y(n${n + 1}));`);
  return `module chain(input n0, output y);\n${cells}${last}\nassign y = n${count};\nendmodule\n`;
}

describe("the choice of sources", () => {
  const select = (contents, request = {}, rtl = {}) =>
    selectSources(memorySources(contents, rtl), { operation: "synthesize", ...request });

  test("follows a large netlist to its last line, and gives the job all of it", () => {
    const text = netlist(3000, "rare r (.a(n1)); absent x ();");
    const { design, files, notes } = select({
      "chain.v": text,
      "inv.v": CELL,
      "rare.v": "module rare(input a); endmodule",
    });
    expect(design).toMatchObject({ top: "chain", sources: ["chain.v", "inv.v", "rare.v"], skipped: [] });
    expect(files[0].byteLength).toBe(text.length);
    expect(notes).toMatchObject([{ code: "missing-module", path: "chain.v", line: 3002 }]);
  });

  test("takes a module from its own source, not its netlist, unless paths says so", () => {
    const contents = { "chain.v": netlist(3000), "inv.v": CELL, "rtl/a/chain.v": "module chain; endmodule" };
    expect(select(contents, { top: "chain" }).design).toMatchObject({
      sources: ["rtl/a/chain.v"],
      skipped: [{ what: "chain in chain.v" }],
    });
    expect(select(contents, { top: "chain", paths: ["chain.v"] }).design.sources).toEqual([
      "chain.v",
      "inv.v",
    ]);
  });

  test("names a source that it cannot read", () => {
    const many = lines(40_000, (n) => `module ${"m".repeat(40)}${n}; endmodule`);
    const { design } = select({ "inv.v": CELL, "many.v": many, "vast.v": " ".repeat(16 * MiB + 1) });
    expect(design.skipped.map(({ why }) => why)).toEqual([
      expect.stringContaining("many.v has over 2 MiB of code"),
      expect.stringContaining("vast.v is over 16 MiB"),
    ]);
  });

  test("condensing keeps each thing that a source declares or needs, under each conditional, and its line", async () => {
    const statement = fc.constantFrom(
      "module a;",
      "module b(input p);",
      "endmodule",
      "`ifdef X",
      "`else",
      "`endif",
      "`M",
      "`N(c, e)",
      "`N(d, e)",
      "c u(.p(w));",
      "c v(.q(w));",
      "c #(.P(1)) u(w, w);",
      "d u[1:0](w);",
      "d u(w, w, w);",
      "c w;",
      "wire w;",
      "assign w = glbl.r;",
      "assign w = p::k;",
      '$readmemh("a.hex", m);',
      "$readmemh(n, m);",
      'assign w = "b.hex";',
      "(* keep *) e u();",
      "always @(*) begin w = 1;",
      "end",
      "/* f u(); */",
      '`include "i.vh"',
      "`define M g u();",
    );
    /** Each mention's first line in each stretch between conditionals and units. */
    function told(text) {
      const found = new Map();
      let stretch = 0;
      for (const { kind, name, offset } of readMentions(text)) {
        if (/^(?:if|els|end|module|define|include)/.test(kind)) stretch++;
        const key = `${stretch} ${kind} ${name}`;
        if (!found.has(key)) found.set(key, text.slice(0, offset).split("\n").length);
      }
      return found;
    }
    await fc.assert(
      fc.property(fc.array(statement, { maxLength: 40, size: "max" }), (statements) => {
        const text = statements.join("\n");
        expect(told(complete(condense(text, MiB)))).toEqual(told(text));
      }),
      { seed: 1, numRuns: Number(process.env.CONDENSE_RUNS ?? 500) },
    );
  });

  test("a stub has the ports and parameters of every instance, and a long table shrinks", () => {
    const cells = lines(50, (n) => `LUT #(.P${n % 3}(1)) u${n} (.I${n % 7}(w));`);
    const text = `module a;\n${cells}localparam T = {${"8'h00, ".repeat(50_000)}8'h00};\nendmodule`;
    const short = complete(condense(text, 20_000));
    expect(complete(writeStubs(["LUT"], [short]))).toBe(complete(writeStubs(["LUT"], [text])));
  });
});

describe("with the real program and Icarus", () => {
  const home = new Home();
  let server;
  beforeAll(async () => void (server = await home.serve()));
  afterAll(() => home.remove());

  const rom = (last) => `${"00000000\n".repeat(149_999)}${last}\n`;
  const bench = (name) => `module tb; reg [31:0] rom [0:149999]; wire y; chain c (1'b1, y);
    initial begin $readmemh(${name}, rom); #1 if (rom[149999] === 32'hcafe && y === 1) $display("PASS"); else $display("FAIL"); $finish; end
  endmodule\n`;

  async function pushed({ folder }) {
    const { projectId } = (await home.run(["push", folder, "--json"])).json;
    const call = (tool, args) => server.call(tool, { projectId, generation: 1, ...args });
    const skipped = async () =>
      (await call("jobs.estimate", { operation: "simulate" })).skipped.map(({ what }) => what);
    return { call, skipped };
  }

  test("a ROM and a netlist are named until they are committed, then reach the job, and are named again once outdated", async () => {
    const checkout = newCheckout();
    checkout.commit({ "tb.v": bench('"rom.hex"'), "inv.v": CELL });
    checkout.write({ "rom.hex": rom("cafe"), "chain.v": netlist(3000), "manual.pdf": Buffer.alloc(2 * MiB) });
    expect(await (await pushed(checkout)).skipped()).toContain("chain.v, rom.hex");

    checkout.commit({ "manual.pdf": null });
    const { call } = await pushed(checkout);
    expect((await call("workspace.settings.get")).settings).toEqual({});
    expect(await runJob(call, { operation: "simulate" }, "icarus")).toMatchObject({
      outcome: "passed",
      skipped: [],
    });

    checkout.write({ "rom.hex": rom("dead") });
    await pushed(checkout);
    const outdated = await runJob(call, { operation: "simulate" }, "icarus");
    expect(outdated.summary).toContain("Skipped: the latest changes to rom.hex");
    expect(await runJob(call, { operation: "simulate", ref: "main" }, "icarus")).toMatchObject({
      outcome: "passed",
      skipped: [],
    });
  });

  test("a file in Git LFS is named if the job gets its pointer", async () => {
    const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${"a".repeat(64)}\nsize 2000000\n`;
    const checkout = newCheckout();
    const reading = (name) => ({
      "tb.v": `module tb; reg [7:0] rom [0:3]; integer file, count;
        initial begin file = $fopen(${name}, "rb"); count = $fread(rom, file); $display("PASS"); end
      endmodule\n`,
    });
    checkout.commit({ ...reading('"rom.bin"'), "rom.bin": pointer, "manual.pdf": pointer });
    const { call } = await pushed(checkout);
    for (const from of [{}, { ref: "main" }]) {
      const { skipped } = await runJob(call, { operation: "simulate", ...from }, "icarus");
      expect(skipped).toEqual([{ what: "the content of rom.bin", why: expect.stringContaining("LFS") }]);
    }

    checkout.commit({ ...reading('{"rom", ".bin"}'), "manual.pdf": null });
    expect(await (await pushed(checkout)).skipped()).toEqual(["the content of rom.bin"]);
  });

  test("a ROM under a computed name reaches the job if the bundle has room, and is named if not", async () => {
    const checkout = newCheckout();
    const files = { "tb.v": bench('{"rom", ".hex"}'), "chain.v": netlist(2), "inv.v": CELL };
    checkout.commit({ ...files, "rom.hex": rom("cafe").padEnd(9 * MiB), "spare.hex": " ".repeat(10 * MiB) });
    const { call } = await pushed(checkout);
    expect(await runJob(call, { operation: "simulate" }, "icarus")).toMatchObject({
      outcome: "passed",
      skipped: [{ what: "the data in spare.hex" }],
    });
  });
});
