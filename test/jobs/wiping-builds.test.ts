import { expect, test } from "vitest";
import { eventually } from "../support/eventually.ts";
import { succeeded } from "../support/gateway.ts";
import { DESIGN, submitJob } from "../support/jobs.ts";
import { withHeldEngine } from "./helpers.ts";

const BUILD = { program: new Uint8Array(1), output: [], filesRead: "", filesHash: "" };

test.each([
  ["NDA protection", (project) => project.protect()],
  [
    "a reset",
    ({ organization, projectId, slug }) => organization.admin("projects/reset", { projectId, confirm: slug }),
  ],
  ["deletion", (project) => project.call("projects.delete")],
])("%s wipes a project's builds, and no other's, and a job under way leaves none", async (_, change) => {
  const project = await withHeldEngine();
  const { runs } = project.engine;
  await submitJob((await project.organization.newProject(DESIGN)).call);
  await eventually(() => runs).toHaveLength(1);
  const others = runs[0].job.builds;
  others.keep("key", BUILD);
  runs[0].finish();

  const { builds } = (await project.start()).job;
  expect(builds.find("key")).toBeUndefined();
  builds.keep("key", BUILD);
  expect(builds.find("key")).toBe(BUILD);
  succeeded(await change(project));
  await eventually(() => builds.find("key")).toBeUndefined();
  builds.keep("key", BUILD);
  expect([builds.find("key"), others.find("key")]).toEqual([undefined, BUILD]);
});

test("a runner that loses its connection wipes every build", async () => {
  const { organization, runner, call, start } = await withHeldEngine();
  const { builds } = (await start()).job;
  builds.keep("key", BUILD);
  succeeded(await organization.admin("tokens/revoke", { tokenId: runner.tokenId }));
  await call("jobs.estimate");
  await eventually(() => builds.find("key")).toBeUndefined();
});
