import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { startRunner } from "../../cli/runner/runner.ts";
import { eventually } from "../support/eventually.ts";
import { newProject, succeeded } from "../support/gateway.ts";
import { DESIGN, heldEngine, runnerWith, settled, submitJob } from "../support/jobs.ts";

test("jobs go to the least busy runner, fill every slot, and wait for the next free one", async () => {
  const { organization, call } = await newProject(DESIGN);
  const engines = [heldEngine(), heldEngine()];
  for (const engine of engines)
    await runnerWith([engine], organization, { origin: organization.origin, slots: 3 });
  const begun = () => engines.map(({ runs }) => runs.length);
  const jobIds = [await submitJob(call), await submitJob(call)];
  await eventually(begun).toEqual([1, 1]);
  while (jobIds.length < 7) jobIds.push(await submitJob(call));
  await eventually(begun).toEqual([3, 3]);
  expect((await call("jobs.status", { jobId: jobIds[6] })).state).toBe("queued");
  engines[1].runs[1].finish();
  await eventually(begun).toEqual([3, 4]);
  for (const { finish } of engines.flatMap(({ runs }) => runs)) finish();
  for (const jobId of jobIds) expect((await settled(call, jobId)).state).toBe("succeeded");
});

test("a presence that crosses an offer brings no offer too many", async () => {
  const { organization, call } = await newProject(DESIGN);
  const { token } = succeeded(await organization.admin("runners/create", { name: "slow", pool: true }));
  const socket = new WebSocket(`${organization.origin.replace("http", "ws")}/runner/link`, {
    headers: { authorization: `Bearer ${token}` },
  });
  onTestFinished(() => socket.terminate());
  const heard = [];
  socket.on("message", (text) => heard.push(JSON.parse(text).type));
  await once(socket, "open");
  const announce = (jobs, offersHeard) =>
    socket.send(
      JSON.stringify({ runs: ["analyze/slang"], idle: true, load: { slots: 2, jobs, offersHeard } }),
    );
  announce(0, 0);
  await once(socket, "message");
  for (let count = 0; count < 4; count++) await submitJob(call);
  await eventually(() => heard).toEqual(["welcome", "offer", "offer"]);
  announce(1, 1);
  announce(1, 2);
  // The gateway closes the socket for this, after it has answered all that came before.
  socket.send("{}");
  await once(socket, "close");
  expect(heard).toEqual(["welcome", "offer", "offer", "offer"]);
});

/** A mock, which leaves every request unanswered, and a runner with two slots. */
async function withFirstGateway() {
  const claims = [];
  const server = createServer((_, reply) => claims.push(reply)).listen(0, "127.0.0.1");
  await once(server, "listening");
  const connected = once(new WebSocketServer({ server }), "connection");
  const url = `http://127.0.0.1:${server.address().port}`;
  const [engine, ended] = [heldEngine(), []];
  const runner = startRunner({ url, token: "t" }, [engine], (line) => ended.push(line), undefined, 2);
  onTestFinished(async () => {
    server.close().closeAllConnections();
    await runner.stop();
  });
  const [socket] = await connected;
  const idle = [];
  socket.on("message", (text) => idle.push(JSON.parse(text).idle));
  const offer = (ticket) => socket.send(JSON.stringify({ type: "offer", projectId: "p", ticket }));
  socket.send(JSON.stringify({ type: "welcome" }));
  return { engine, offer, claims, idle, ended };
}

test("a gateway of the first release hears idle once for each free slot, and no offer is dropped", async () => {
  const { offer, claims, idle, ended } = await withFirstGateway();
  offer("a");
  await eventually(() => claims).toHaveLength(1);
  claims[0].destroy();
  await eventually(() => ended.at(-1)).toContain("Job a");
  for (const ticket of ["b", "c", "d"]) offer(ticket);
  await eventually(() => [claims.length, idle]).toEqual([3, [true, true, true, false, false]]);
  claims[1].destroy();
  await eventually(() => claims).toHaveLength(4);
});

test("a job from a gateway of the first release, which sends no wipes, may keep no build", async () => {
  const plan = {
    operation: "analyze",
    engine: "slang",
    top: "top",
    timeoutSeconds: 9,
    stubs: "",
    dumpsWaveform: false,
  };
  const empty = { sources: [], includeDirs: [], defines: {}, parameters: {}, plusargs: [], modules: [] };
  const { engine, offer, claims } = await withFirstGateway();
  offer("a");
  await eventually(() => claims).toHaveLength(1);
  claims[0].end(JSON.stringify({ leaseId: "lease", plan: { ...plan, ...empty }, files: [] }));
  await eventually(() => engine.runs).toHaveLength(1);
  expect(engine.runs[0].job.builds).toBeUndefined();
});
