import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { z } from "zod";
import { ENGINES } from "../../cli/runner/engines/available.ts";
import { JOB_KINDS, reportFields } from "../../shared/jobs/kinds/index.ts";
import { pairOf, writePresence } from "../../shared/jobs/protocol/presence.ts";
import { statusFields } from "../../shared/jobs/status.ts";
import { eventually } from "../support/eventually.ts";
import { newProject, succeeded } from "../support/gateway.ts";
import { DESIGN, heldEngine, poolRunner, submitJob } from "../support/jobs.ts";

const offered = JOB_KINDS.flatMap(({ name, engines }) =>
  Object.keys(engines).map((engine) => pairOf(name, engine)),
);

test("the kinds offer exactly the engines that run them", () => {
  const run = ENGINES.flatMap(({ name, runs }) => Object.keys(runs).map((kind) => pairOf(kind, name)));
  expect(offered.toSorted()).toEqual(run.toSorted());
});

test("no two fields of a result have one name", () => {
  const common = [...Object.keys(statusFields), "diagnostics", "logEnd", "artifacts", "offset", "completed"];
  const names = [...common, ...JOB_KINDS.flatMap(({ report }) => Object.keys(report))];
  expect(names).toEqual([...common, ...Object.keys(reportFields)]);
  expect(new Set(names).size).toBe(names.length);
});

/** The engines that an estimate of each kind offers, once a runner has said this. */
async function offersAfter(presence) {
  const project = await newProject(DESIGN);
  const { origin, admin } = project.organization;
  const { token } = succeeded(await admin("runners/create", { name: "other", pool: true }));
  const socket = new WebSocket(`${origin}/runner/link`, { headers: { authorization: `Bearer ${token}` } });
  onTestFinished(() => socket.terminate());
  await once(socket, "open");
  socket.send(JSON.stringify({ ...presence, idle: true }));
  expect(JSON.parse((await once(socket, "message"))[0])).toMatchObject({ type: "welcome" });
  const estimates = ["analyze", "synthesize", "simulate"].map(async (operation) => {
    const { offers } = succeeded(await project.call("jobs.estimate", { operation, top: "top" }));
    return offers.map(({ engine }) => engine);
  });
  return Promise.all(estimates);
}

test("a runner of the first release, which names only engines, is offered what those ran then", async () => {
  expect(await offersAfter({ engines: ["yosys", "verilator"] })).toEqual([
    ["verilator"],
    ["yosys"],
    ["verilator"],
  ]);
});

test("of a later runner's pairs, the gateway takes those that it knows", async () => {
  const later = Array.from({ length: 200 }, (_, index) => `later-kind-${index}/slang`);
  const runs = [...later, "analyze/later-engine", "analyze/yosys", "simulate/verilator"];
  expect(await offersAfter({ engines: ["verilator"], runs, more: true })).toEqual([[], [], ["verilator"]]);
});

test("a queued job passes over a runner that has its engine, but not for its kind", async () => {
  const project = await newProject(DESIGN);
  const [simulating, linting] = ["simulate", "analyze"].map((kind) => ({
    ...heldEngine("verilator"),
    kinds: [kind],
  }));
  await poolRunner(project.organization, [simulating]);
  await poolRunner(project.organization, [linting]);
  await submitJob(project.call, { operation: "analyze" });
  await submitJob(project.call, { operation: "analyze" });
  await eventually(() => linting.runs).toHaveLength(1);
  linting.runs[0].finish();
  await eventually(() => linting.runs).toHaveLength(2);
  expect(simulating.runs).toEqual([]);
});

test("a gateway of the first release can read what a runner says", () => {
  const message = writePresence({ runs: [...offered, "later-kind/later-engine"], idle: true, runtimes: 8 });
  const firstRelease = z.object({
    engines: z.array(z.enum(["slang", "yosys", "icarus", "verilator"])).length(4),
  });
  expect(firstRelease.safeParse(JSON.parse(message)).error).toBeUndefined();
  expect(message.length).toBeLessThan(1024);
});
