// History that 3f5e16c stored whole becomes deltas, whatever happens meanwhile.
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { noise } from "../../bench/support/history.ts";
import { expectCompact, longestChain, packed, pushPack, UNPACKED } from "../../git/storage-helpers.ts";
import { killableGateway } from "../../support/crash.ts";
import { newProject, ownGateway, post, succeeded } from "../../support/gateway.ts";
import { commitIn, pushedInto } from "../../support/git.ts";
import { backUp, operator, restore } from "../backup/helpers.ts";

const BACKUP = join(import.meta.dirname, "fixtures", "whole-history.gz");

async function restored(origin, file) {
  const organization = await restore(origin, file);
  const { projects, organizationId } = organization;
  expect(projects.flatMap(({ damage }) => damage)).toEqual([]);
  const { projectId } = projects.find(({ slug }) => slug === "history");
  const name = `${organizationId}/${projectId}`;
  const sql = async (query) =>
    succeeded(await post(`${origin}/test/sql`, "", { object: "WORKSPACE", name, query }));
  return { projectId, organization, sql };
}

test("a restored history is packed, and comes through a backup and a clone whole", async () => {
  const { origin } = await ownGateway();
  const project = await restored(origin, BACKUP);
  const clone = await expectCompact(project, 2);
  expect(clone.git("rev-list", "--all", "--count")).toBe("122");
  expect(await longestChain(project)).toBeLessThan(40);

  const again = await expectCompact(await restored(origin, await backUp(project.organization)), 2);
  expect(again.git("show-ref")).toBe(clone.git("show-ref"));
});

const images = (mark) =>
  Object.fromEntries(
    Array.from({ length: 600 }, (_, at) => [
      `rom/${at}`,
      Buffer.concat([noise(at, 3000), Buffer.from(mark)]),
    ]),
  );

test("packing goes on after evictions and a kill", async () => {
  const gateway = await killableGateway();
  const project = await newProject(images("a"), gateway.origin);
  succeeded(await project.call("git.stage", { paths: ["."] }));
  succeeded(await project.call("git.commit", { message: "First" }));
  const left = [];
  for (const delay of [0, 30, 60]) {
    await setTimeout(delay);
    left.push((await project.sql(UNPACKED))[0].count);
    await project.sql("EVICT").catch(() => {});
  }
  await gateway.killAndRestart();
  expect(left[0]).toBeGreaterThan(0);
  // The timer's next attempt, without the wait for it.
  await project.sql("UPDATE timers SET due = 1 WHERE task = 'packHistory'");
  await project.sql("RING");
  const clone = await expectCompact(project, 1.1);
  expect(clone.git("ls-files").split("\n")).toHaveLength(600);
});

test("a reset while history is being packed leaves nothing", async () => {
  const project = await newProject(images("a"));
  await commitIn(project, { more: "more" });
  succeeded(
    await project.organization.admin("projects/reset", {
      projectId: project.projectId,
      confirm: project.slug,
    }),
  );
  await project.sql("ALARM");
  const tables = ["git_packs", "git_likeness", "blobs"].map((table) => `(SELECT count(*) FROM ${table})`);
  expect(await project.sql(`SELECT byte_length + ${tables.join(" + ")} AS left FROM git`)).toEqual([
    { left: 0 },
  ]);
});

test("a pack stays until the backup that reads it has ended", async () => {
  const project = await newProject();
  const { projectId, organization } = project;
  const first = noise(1, 900_000);
  const source = await pushedInto(project, { a: first, b: noise(2, 900_000) });
  await packed(project);
  const page = async (after) =>
    succeeded(
      await operator(organization.origin, "backup/read", {
        organizationId: organization.organizationId,
        projectId,
        after,
      }),
    );
  let { next } = await page();
  source.commit({ a: Buffer.concat([first, Buffer.from("more")]) });
  await pushPack(project, source, 1);
  await project.sql("ALARM");
  expect(await project.sql(UNPACKED)).toEqual([{ count: 1 }]);
  while (next) ({ next } = await page(next));
  await expectCompact(project, 1.1);
});
