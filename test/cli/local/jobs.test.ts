import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { atManifest, setRtl } from "../../sources/helpers.ts";
import { succeeded } from "../../support/http.ts";
import { runJob, settled, submissionFor, submitJob } from "../../support/job-calls.ts";
import { newFolder, servedCheckout, serveFolder } from "./helpers.ts";

const EXECUTE = ["--allow", "execute"];

function folderWith(source) {
  const folder = newFolder();
  writeFileSync(join(folder, "top.sv"), source);
  return folder;
}

test("lint costs nothing and needs nothing installed, and a missing simulator is a 501", async () => {
  const folder = folderWith("module top;\n  assign a = missing;\nendmodule\n");
  const variables = { PATH: newFolder(), XDG_CACHE_HOME: newFolder() };
  const { call } = await serveFolder(folder, EXECUTE, { variables });
  const estimate = succeeded(await call("jobs.estimate"));
  expect(estimate.offers).toMatchObject([{ engine: "slang", credits: 0 }]);
  const result = await runJob(call, {});
  expect(result).toMatchObject({ state: "succeeded", passed: false, outcome: "failed", credits: 0 });
  expect(result.diagnostics[0]).toMatchObject({ severity: "error", path: "top.sv", line: 2 });

  writeFileSync(join(folder, "top.sv"), "module top; endmodule\n");
  expect((await call("jobs.submit", submissionFor(estimate))).error.code).toBe("ESTIMATE_STALE");
  expect((await call("jobs.estimate", { operation: "simulate" })).error).toMatchObject({
    code: "NOT_SUPPORTED_HERE",
    details: { status: 501 },
    message: expect.stringMatching(/Icarus Verilog is missing.*bondpad doctor --install/),
  });
});

test("ignored sources count when a file list names them, and are explained when they do not", async () => {
  const local = await servedCheckout(
    {
      ".gitignore": "gen/\n",
      "files.f": "+incdir+gen\ntop.sv\ngen/regs.v\n",
      "top.sv": '`include "regs.vh"\nmodule top;\n  regs u ();\nendmodule\n',
    },
    ["--allow", "write,execute"],
  );
  mkdirSync(join(local.folder, "gen"));
  writeFileSync(join(local.folder, "gen/regs.v"), "module regs; endmodule\n");
  writeFileSync(join(local.folder, "gen/regs.vh"), "");
  await setRtl(local, { fileList: "files.f" });
  const { entries, warnings } = await atManifest(local, "sources.hierarchy");
  expect([entries[1].state, warnings]).toEqual(["expanded", undefined]);
  const estimate = succeeded(await local.call("jobs.estimate"));
  expect(estimate).toMatchObject({ sources: { files: 3 }, notes: [] });
  // The manifest does not cover an ignored file, so its loss shows only at the submission.
  rmSync(join(local.folder, "gen/regs.v"));
  expect((await local.call("jobs.submit", submissionFor(estimate))).error).toMatchObject({
    code: "FILE_NOT_FOUND",
    details: { path: "gen/regs.v" },
  });

  const isIgnored = expect.stringContaining("ignore rules cover gen");
  await setRtl(local, { fileList: null, sources: ["top.sv", "gen/**"] });
  expect((await atManifest(local, "sources.hierarchy")).warnings).toEqual([
    isIgnored,
    expect.stringContaining("regs.vh (top.sv:1)"),
  ]);
  expect((await local.call("workspace.files.list", { folder: "gen" })).error.message).toEqual(isIgnored);
});

test("a simulation gives its log and waveform, and ends when it is cancelled or its client leaves", async () => {
  const folder = folderWith(
    'module top; reg a = 0; initial begin #1 a = 1; $display("PASS"); $finish; end endmodule\n',
  );
  const variables = { XDG_STATE_HOME: newFolder(), XDG_CACHE_HOME: process.env.XDG_CACHE_HOME ?? "" };
  const { call, client } = await serveFolder(folder, EXECUTE, { variables });
  const simulation = { operation: "simulate", top: "top" };
  const { jobId, artifacts, ...verdict } = await runJob(call, simulation, "icarus");
  expect(verdict).toMatchObject({ passed: true, outcome: "passed", skipped: [] });
  const { uri } = artifacts.find(({ name }) => name === "simulation.log");
  expect((await call("jobs.artifact", { jobId, uri, encoding: "utf-8" })).content).toContain("PASS");
  expect(JSON.stringify(succeeded(await call("jobs.waveform", { jobId })))).toContain("top.a");
  const { times } = succeeded(await call("waves.find", { jobId, when: "$rose(a)" }));
  expect((await call("waves.sample", { jobId, signals: ["a"], at: times[0] })).rows).toEqual([
    [times[0], "1"],
  ]);

  writeFileSync(join(folder, "top.sv"), "module top; reg a = 1; initial #50 $dumpvars(0, a); endmodule\n");
  const silent = await runJob(call, simulation, "icarus");
  expect(silent).toMatchObject({ passed: null, outcome: "unclear" });
  expect(
    await call("jobs.waveform", { jobId: silent.jobId, signals: ["a"], from: 10, to: 10 }),
  ).toMatchObject({
    changes: [],
    unrecorded: [{ from: 0, to: 49, why: "before_start" }],
  });

  writeFileSync(join(folder, "top.sv"), "module top; initial forever #1; endmodule\n");
  const cancelled = await submitJob(call, simulation, "icarus");
  const abandoned = await submitJob(call, simulation, "icarus");
  succeeded(await call("jobs.cancel", { jobId: cancelled }));
  expect(await settled(call, cancelled)).toMatchObject({ state: "cancelled" });
  await client.close();
  const next = await serveFolder(folder, EXECUTE, { variables });
  expect(await settled(next.call, abandoned)).toMatchObject({ state: "cancelled" });
});
