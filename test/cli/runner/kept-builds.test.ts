import { expect, test, vi } from "vitest";
import { KeptBuilds } from "../../../cli/runner/engines/common/kept-builds.ts";
import { MiB } from "../../../shared/base/limits.ts";
import { artifact, runNative, testbench } from "./native-jobs.ts";

const BUILD = { timeout: 120_000 };

const FILES = {
  "tb.sv": `module tb #(parameter N = 1);
    logic [7:0] rom[1]; string name = "first.hex";
    if (1) $warning("while elaborating");
    initial begin
      $dumpfile("own.vcd"); $dumpvars;
      void'($value$plusargs("rom=%s", name));
      $readmemh(name, rom);
      $system("cp /bin/true $HOME/other && mv $HOME/other $HOME/build/Vsim; grep /library /proc/mounts");
      #1 $display("PASS %h %0d %0d", rom[0], N,
\`include "value.txt"
      );
      $finish;
    end endmodule`,
  "inc/value.txt": "7\n",
  "first.hex": "5a\n",
};

test("Verilator builds again only when something that went into the build has changed", BUILD, async () => {
  const builds = new KeptBuilds().of("project");
  const keep = vi.spyOn(builds, "keep");
  const simulate = (files, plan = {}) =>
    runNative("verilator", files, { builds, dump: false, includeDirs: ["near", "inc"], ...plan });

  const first = await simulate(FILES);
  expect(first).toMatchObject({ passed: true, summary: 'Passed: "PASS 5a 1 7"' });
  expect(first.diagnostics).toMatchObject([{ severity: "warning", path: "tb.sv", line: 3 }]);
  expect(first.logEnd).toMatch(/ \/library \S+ ro,/);
  expect(artifact(first, "waveform.vcd")).toBeUndefined();

  // The first simulation has put another program in place of its own.
  const { "first.hex": _, ...sources } = FILES;
  const second = await simulate({ ...sources, "second.hex": "a5\n" }, { plusargs: ["rom=second.hex"] });
  expect(second).toMatchObject({ summary: 'Passed: "PASS a5 1 7"', diagnostics: first.diagnostics });
  expect(keep).toHaveBeenCalledTimes(1);

  // Each change also breaks the design, so that no C++ needs compiling to show that it was seen.
  const changes = [
    [{ ...FILES, "tb.sv": `${FILES["tb.sv"]} ?` }],
    [{ ...FILES, "inc/value.txt": "?" }],
    [{ ...FILES, "near/value.txt": "?" }],
    [FILES, { includeDirs: ["near"] }],
    [FILES, { parameters: { M: "2" } }],
    [FILES, { stubs: "?" }],
    [FILES, { otherTops: ["absent"] }],
    [FILES, { top: "absent" }],
  ];
  for (const [files, plan] of changes) expect((await simulate(files, plan)).passed).not.toBe(true);
});

test("C++ in a source cannot read a file behind the build's back", BUILD, async () => {
  const files = {
    "tb.sv": 'module tb;\n`systemc_header\n#include "../project/data.h"\n`verilog\nendmodule\n',
    "data.h": "\n",
  };
  const result = await runNative("verilator", files, { dump: false });
  expect([result.passed, result.logEnd]).toEqual([null, expect.stringContaining("Permission denied")]);
});

test.each(["", '$dumpfile("own.vcd"); $dumpvars; $dumpoff; $dumpon;'])(
  "without a dump, Icarus gives the same verdict and no waveform: %s",
  async (dumping) => {
    const files = { "tb.sv": testbench(`${dumping} #1 $display("PASS"); $finish;`) };
    const [dumped, plain] = [
      await runNative("icarus", files),
      await runNative("icarus", files, { dump: false }),
    ];
    expect(artifact(dumped, "waveform.vcd")).toBeDefined();
    expect(plain).toMatchObject({
      passed: true,
      summary: dumped.summary,
      artifacts: [{ name: "simulation.log" }],
    });
    expect(plain.logEnd).not.toContain("opened for output");
  },
);

const buildOf = (bytes) => ({ program: new Uint8Array(bytes), output: [], filesRead: "", filesHash: "" });

test("the builds that were used longest ago make way, by number and by size", () => {
  const builds = new KeptBuilds().of("project");
  const held = (keys) => keys.filter((key) => builds.find(key));
  for (let number = 0; number < 64; number++) builds.keep(`${number}`, buildOf(1));
  builds.find("0");
  builds.keep("64", buildOf(1));
  expect(held(["0", "1", "2", "64"])).toEqual(["0", "2", "64"]);
  for (const key of "abcde") builds.keep(key, buildOf(60 * MiB));
  builds.keep("f", buildOf(65 * MiB));
  expect(held("0abcdef".split(""))).toEqual(["b", "c", "d", "e"]);
});
