import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { Home } from "../cli/harness.ts";
import { eventually } from "../support/eventually.ts";
import { connection } from "../support/http.ts";
import { changeRuntime, shellOf } from "../support/runtime.ts";

test("when its runner is killed, a runtime fails, its shells end, and the saved files stay", async () => {
  const home = new Home();
  onTestFinished(() => home.remove());
  const server = await home.serve(["--no-runner", "--host", "127.0.0.1"]);
  const place = { projectId: server.projectId, generation: 1 };
  const project = {
    call: (tool, args) => connection(server.url, server.token).call(tool, { ...place, ...args }),
  };
  const { token } = await server.admin("runners/create", { name: "separate", pool: true });
  const runner = home.spawn(["runner", "--shell", "sh -i", "--disk-mib", "3"], {
    BONDPAD_URL: server.url,
    BONDPAD_RUNNER_TOKEN: token,
  });
  await eventually(async () => (await changeRuntime(project, "start")).state).toBe("running");

  const { run, open } = shellOf(project);
  expect((await run("df --output=size . | tail -1; env | grep -c BONDPAD")).output).toMatch(/^ *3072\n0\n$/);
  const marker = randomUUID();
  await (await open()).ask(`echo $0; bash -c 'echo part; sleep 100; : ${marker}' >half\n`, /\nsh\r/);
  const isAlive = () => spawnSync("pgrep", ["-f", marker]).status === 0;
  await eventually(isAlive).toBe(true);
  const unsaved = [{ path: "half", reason: "writing" }];
  await eventually(() => project.call("workspace.status")).toMatchObject({ unsaved });
  const { manifestVersion } = await project.call("workspace.status");

  const running = project.call("terminals.run", { command: "sleep 30" });
  runner.kill("SIGKILL");
  expect((await running).error.code).toBe("UNAVAILABLE");
  await eventually(() => project.call("workspace.status"), 30_000).toMatchObject({
    runtime: { state: "failed", reason: expect.stringContaining("runner was lost") },
    manifestVersion,
  });
  expect(await project.call("runtime.status")).toMatchObject({ unsaved });
  expect((await project.call("workspace.files.stat", { path: "half" })).error.code).toBe("FILE_NOT_FOUND");
  expect([(await project.call("terminals.list")).terminals, isAlive()]).toEqual([[], false]);
});
