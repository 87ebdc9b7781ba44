import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { killableGateway } from "../support/crash.ts";
import { eventually } from "../support/eventually.ts";
import { newProject, succeeded } from "../support/gateway.ts";
import { DESIGN, heldEngine, submissionFor } from "../support/jobs.ts";
import { changeRuntime, savedFiles, withRuntime } from "../support/runtime.ts";

const statusOf = async (project) => succeeded(await project.call("runtime.status"));
const submit = async (project) =>
  project.call("jobs.submit", submissionFor(await project.call("jobs.estimate")));

test("without a runtime there are no terminals, and without a runner a start says why", async () => {
  const project = await newProject();
  expect(await statusOf(project)).toMatchObject({
    state: "none",
    operationId: null,
    reason: null,
    idleStopAt: null,
  });
  expect((await project.call("terminals.run", { command: "true" })).error.code).toBe("RUNTIME_NOT_RUNNING");
  expect((await project.call("runtime.start")).error.details.argument).toBe("operationId");
  expect(await changeRuntime(project, "start")).toMatchObject({
    state: "failed",
    reason: expect.stringContaining("bondpad runner"),
  });
});

test("a stop saves, closes terminals and holds jobs; a resume has the build output, and a start has none", async () => {
  const project = await withRuntime({ ...DESIGN, ".gitignore": "build" }, { engines: [heldEngine()] });
  expect(await changeRuntime(project, "start")).toMatchObject({
    state: "running",
    operationId: project.started.operationId,
  });
  const { terminalId, type } = await project.open();
  await type("echo built >build; echo late >note\n");
  await project.run("until [ -s note ]; do sleep 0.01; done");
  const stopId = randomUUID();
  expect(await changeRuntime(project, "stop", stopId)).toMatchObject({
    state: "stopped",
    operationId: stopId,
    idleStopAt: null,
  });
  expect((await savedFiles(project)).note).toBe("late\n");
  expect((await submit(project)).error.code).toBe("PROJECT_STOPPED");
  expect((await changeRuntime(project, "resume")).error.code).toBe("OPERATION_CONFLICT");

  await project.add({ meanwhile: "new" });
  expect((await changeRuntime(project, "resume", stopId)).state).toBe("running");
  expect((await project.run("cat build meanwhile")).output).toBe("built\nnew");
  expect((await project.call("terminals.read", { terminalId })).error.code).toBe("TERMINAL_CLOSED");
  succeeded(await submit(project));
  await changeRuntime(project, "stop");
  await changeRuntime(project, "start");
  expect((await project.run("ls")).output).toBe("meanwhile\nnote\ntop.sv\n");
});

test("a stop also ends a command and a terminal that still wait for the folder", async () => {
  const project = await withRuntime();
  await project.add(Object.fromEntries(Array.from({ length: 100 }, (_, n) => [n, String(n).repeat(40_000)])));
  const running = project.call("terminals.run", { command: "sleep 9; touch late" });
  const opening = project.call("terminals.open", { name: "late" });
  await eventually(() => project.sql("SELECT id FROM terminals")).toHaveLength(1);
  expect((await changeRuntime(project, "stop")).state).toBe("stopped");
  await opening;
  expect((await running).exitCode).not.toBe(0);
  expect((await project.call("workspace.files.stat", { path: "late" })).error.code).toBe("FILE_NOT_FOUND");
});

test("a command that a stop ends is answered, though a start follows at once", async () => {
  const project = await withRuntime();
  const running = project.run("echo 1 >a; touch /tmp/begun; sleep 20");
  await project.run("until [ -e /tmp/begun ]; do sleep 0.01; done");
  const stopping = changeRuntime(project, "stop");
  await eventually(async () => (await statusOf(project)).state).not.toBe("running");
  expect((await changeRuntime(project, "start")).state).toBe("running");
  await stopping;
  expect((await running).notices).toEqual([expect.stringContaining("runtime stopped")]);
  expect((await project.run("cat a")).output).toBe("1\n");
});

test("a resumed runtime does not make way for another", async () => {
  const project = await withRuntime({}, { maxRuntimes: 1 });
  const other = await project.organization.newProject();
  await changeRuntime(project, "resume", (await changeRuntime(project, "stop")).operationId);
  await changeRuntime(other, "start");
  expect(await statusOf(other)).toMatchObject({
    state: "failed",
    reason: expect.stringContaining("as many"),
  });
  expect((await project.run("true")).exitCode).toBe(0);
});

test("without a sandbox, a folder is wiped though a command has made it read-only", async () => {
  const project = await withRuntime({ "a/b": "1" }, { confined: false });
  const { output } = await project.run("chmod -R a-w .; pwd");
  expect(existsSync(output.trim())).toBe(true);
  await project.runner.stop();
  expect(existsSync(output.trim())).toBe(false);
});

test("repeating an operationId changes nothing, even after its receipt is gone", async () => {
  const project = await withRuntime();
  const { operationId: firstStop } = await changeRuntime(project, "stop");
  await changeRuntime(project, "resume", firstStop);
  await project.sql("DELETE FROM receipts");
  expect((await changeRuntime(project, "stop", firstStop)).state).toBe("running");
  await changeRuntime(project, "stop");
  expect((await changeRuntime(project, "resume", firstStop)).state).toBe("stopped");
  expect((await changeRuntime(project, "start", project.started.operationId)).state).toBe("stopped");
});

test("looking does not delay the idle stop, which holds no job", async () => {
  const project = await withRuntime(DESIGN, { engines: [heldEngine()] });
  const { terminalId } = await project.open();
  const { idleStopAt } = await statusOf(project);
  expect((Date.parse(idleStopAt) - Date.now()) / 60_000).toBeCloseTo(30, 0);
  const looks = {
    "terminals.read": { terminalId },
    "terminals.list": {},
    "workspace.status": {},
    "workspace.files.read": { path: "top.sv" },
  };
  for (const [tool, args] of Object.entries(looks)) succeeded(await project.call(tool, args));
  succeeded(await submit(project));
  expect((await statusOf(project)).idleStopAt).toBe(idleStopAt);
  await project.run("true");
  expect((await statusOf(project)).idleStopAt > idleStopAt).toBe(true);

  await project.sql("UPDATE runtime SET active_at = active_at - 30 * 60000");
  await eventually(() => statusOf(project)).toMatchObject({ state: "stopped", reason: "It was idle." });
  succeeded(await submit(project));
  expect((await changeRuntime(project, "resume", (await statusOf(project)).operationId)).state).toBe(
    "running",
  );
});

test("a runner that shuts down saves first, and its runtime fails with that reason", async () => {
  const project = await withRuntime({ a: "1" });
  await (await project.open()).ask("echo 2 >b; echo $((1+1))\n", /\r2\r/);
  await project.runner.stop();
  expect(await statusOf(project)).toMatchObject({ state: "failed", reason: "Its runner was shut down." });
  expect([await savedFiles(project), (await project.call("terminals.list")).terminals]).toEqual([
    { a: "1", b: "2\n" },
    [],
  ]);
});

test("a runner whose token is revoked gets no more files", async () => {
  const project = await withRuntime();
  succeeded(await project.organization.admin("tokens/revoke", { tokenId: project.runner.tokenId }));
  await project.add({ secret: "new" });
  expect(JSON.stringify(await project.call("terminals.run", { command: "cat secret" }))).not.toContain(
    '"output"',
  );
  expect((await statusOf(project)).state).toBe("failed");
});

test("protecting a project withholds a running command's output, and a reset ends the runtime", async () => {
  const project = await withRuntime({ secret: "design" });
  const running = project.call("terminals.run", { command: "cat secret; sleep 20" });
  await eventually(() => project.sql("SELECT lease IS NOT NULL AS held FROM runtime")).toEqual([{ held: 1 }]);
  await project.run("true");
  await project.protect();
  expect((await running).error).toMatchObject({ code: "NDA_PROJECT_PROTECTED", applied: "maybe" });
  expect(await project.sql("SELECT state, lease FROM runtime")).toEqual([{ state: "stopped", lease: null }]);

  const other = await withRuntime({ a: "1" });
  succeeded(
    await other.organization.admin("projects/reset", { projectId: other.projectId, confirm: other.slug }),
  );
  expect((await other.call("runtime.status", { generation: 2 })).state).toBe("none");
});

test("a terminal outlives a gateway that is killed and comes back", async () => {
  const gateway = await killableGateway();
  const project = await withRuntime({}, { origin: gateway.origin });
  const terminal = await project.open();
  await terminal.type("kept=yes\n");
  await gateway.killAndRestart();
  await eventually(async () => (await project.call("terminals.run", { command: "true" })).exitCode).toBe(0);
  expect((await terminal.ask("echo $kept\n", /\ryes\r/)).text).toContain("yes");
});
