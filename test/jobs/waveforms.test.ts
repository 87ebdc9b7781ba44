import { randomBytes } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { HttpClient } from "../../cli/client/http.ts";
import { saveArtifacts } from "../../cli/jobs/result.ts";
import { cutArtifact } from "../../cli/runner/engines/common/log.ts";
import { Spool } from "../../cli/runner/engines/common/spool.ts";
import { runJob } from "../../cli/runner/run-job.ts";
import { MiB } from "../../shared/base/limits.ts";
import { complete } from "../../shared/base/pacer.ts";
import { Indexer } from "../../shared/waves/indexer.ts";
import { StoredWaveform } from "../../shared/waves/stored-waveform.ts";
import { artifact, runNative } from "../cli/runner/native-jobs.ts";
import { sha256, succeeded } from "../support/gateway.ts";
import { withHeldEngine } from "./helpers.ts";

const HEADER = "$var wire 1 ! clk $end $enddefinitions $end\n";

function indexedArtifact(vcd) {
  const indexed = new Spool();
  const indexer = new Indexer((bytes) => indexed.write(bytes));
  indexer.add(vcd);
  indexer.end(false);
  return { ...cutArtifact("waveform.vcd", vcd), indexed };
}

test("a waveform longer than its artifact is queried and downloaded whole, and goes with its sources", async () => {
  const project = await withHeldEngine();
  const filler = `$comment ${randomBytes(2.5 * MiB)
    .toString("base64")
    .replaceAll("/", "\n")}\n${`${" ".repeat(1023)}\n`.repeat(5000)}$end`;
  const vcd = Buffer.from(`${HEADER}#0\n0!\n${filler}\n#5\n1!\n#9\n`);
  const sent = indexedArtifact(vcd);
  const { jobId, artifacts } = await project.finishWith({ artifacts: [sent] });
  const start = { byteLength: sent.bytes.length, sha256: sha256(sent.bytes), truncated: true };
  expect(artifacts).toMatchObject([{ ...start, whole: { byteLength: vcd.length, truncated: false } }]);

  const offset = sent.bytes.length - 10;
  expect(await project.call("jobs.artifact", { jobId, uri: artifacts[0].uri, offset })).toMatchObject({
    ...start,
    content: sent.bytes.subarray(offset).toString("base64"),
    nextOffset: null,
  });
  expect(await project.call("jobs.waveform", { jobId, signals: ["clk"], from: 1 })).toMatchObject({
    endTime: 9,
    truncated: false,
    changes: [
      { time: 1, value: "0" },
      { time: 5, value: "1" },
    ],
  });
  const download = (who = project.organization.owner) =>
    who.get(`/api/jobs/artifact/raw?projectId=${project.projectId}&jobId=${jobId}&name=waveform.vcd`);
  expect(sha256(Buffer.from(await (await download()).arrayBuffer()))).toBe(sha256(vcd));

  const viewer = await project.newMember("viewer");
  expect((await download(viewer)).status).toBe(403);

  const folder = mkdtempSync(join(tmpdir(), "bondpad-out-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const { origin: url, owner } = project.organization;
  await saveArtifacts(
    new HttpClient({ url, token: owner.token }),
    { projectId: project.projectId, jobId },
    { artifacts },
    folder,
  );
  expect(sha256(readFileSync(join(folder, "waveform.vcd")))).toBe(sha256(vcd));

  const kinds = () => project.sql("SELECT kind, count(*) AS count FROM job_blobs GROUP BY kind");
  expect(await kinds()).toMatchObject([{ kind: "source" }, { kind: "waveform", count: 2 }]);
  await project.sql(
    `UPDATE blobs SET byte_length = ${128 * MiB} WHERE id IN (SELECT blob_id FROM job_blobs WHERE kind = 'waveform')`,
  );
  await project.finishWith({ artifacts: [{ name: "a.log", bytes: Buffer.from("a"), truncated: false }] });
  expect(await kinds()).toEqual([{ kind: "artifact", count: 1 }]);
  expect(succeeded(await project.call("jobs.result", { jobId })).artifacts).toEqual([]);
  expect((await download()).status).toBe(404);
});

test("a dump that would fill the disk is cut and says so, and the simulation goes on", async () => {
  const text = `module tb; reg [9999:0] wide = 0; initial begin repeat (4000) #1 wide = ~wide; $display("PASS"); end endmodule`;
  const result = await runNative("icarus", { "tb.sv": text }, { limits: { diskBytes: 20 * MiB } });
  const { indexed } = artifact(result, "waveform.vcd");
  const waveform = new StoredWaveform(indexed);
  expect(result.passed).toBe(true);
  expect(waveform).toMatchObject({ stop: "cut", contents: { vcdBytes: 10 * MiB, wasCut: true } });
  expect(waveform.endTime).toBeGreaterThan(2000);
  expect(complete(waveform.valueAt(0, 1999))).toEqual({ time: 1999, value: "1".repeat(10_000) });
  indexed.close();
});

test("an earlier release's job is read from its plain VCD, and traced while its files are unchanged", async () => {
  const project = await withHeldEngine({ "top.sv": "module top;\nwire clk;\nassign clk = 1;\nendmodule\n" });
  const bytes = Buffer.from(`$scope module top $end ${HEADER}#0\n1!\n#9\n`);
  const { jobId } = await project.finishWith({
    artifacts: [{ name: "waveform.vcd", bytes, truncated: false }],
  });
  const trace = () => project.call("waves.trace", { jobId, signal: "clk", at: 5 });
  const kept = succeeded(await trace());
  expect(kept.steps).toMatchObject([{ path: "top.sv", line: 3 }]);

  await project.sql("DELETE FROM job_plans; DELETE FROM job_blobs WHERE kind = 'source'");
  expect(await trace()).toMatchObject({ steps: kept.steps, note: expect.stringContaining("chosen again") });
  await project.write("other.sv", "");
  expect(JSON.stringify(await trace())).toContain("sources are not kept");
});

test("a gateway that names no stored form gets the plain VCD", async () => {
  const vcd = Buffer.from(`${HEADER}#0\n1!\n`);
  const design = {
    top: "tb",
    sources: [],
    includeDirs: [],
    defines: {},
    parameters: {},
    plusargs: [],
    stubs: "",
  };
  const plan = {
    ...design,
    modules: [],
    dumpsWaveform: true,
    operation: "simulate",
    engine: "icarus",
    timeoutSeconds: 9,
  };
  const sent = new Map();
  const post = async (route, body) => (sent.set(route, body), { leaseId: "lease", plan, files: [] });
  const run = async () => ({
    completed: true,
    passed: true,
    summary: "",
    diagnostics: [],
    artifacts: [indexedArtifact(vcd)],
  });
  await runJob({ post }, [{ name: "icarus", run }], {}, new AbortController().signal);
  expect(sent.get("/runner/artifact")).toEqual({
    leaseId: "lease",
    name: "waveform.vcd",
    truncated: false,
    content: vcd.toString("base64"),
  });
});
