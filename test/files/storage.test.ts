import * as fc from "fast-check";
import { expect, test } from "vitest";
import { KiB } from "../../shared/base/limits.ts";
import { bucketOf } from "../../shared/files/manifest.ts";
import { newOrganization, newProject, succeeded } from "../support/gateway.ts";
import { apply, create, move, numbered, read, remove, replace, rewrite, runs } from "./helpers.ts";

const LARGE = `b${"a".repeat(150 * KiB)}`;

async function rows(project) {
  await project.clearChanges();
  const query = "SELECT (SELECT count(*) FROM blobs) AS blobs, (SELECT count(*) FROM chunks) AS chunks";
  return (await project.sql(query))[0];
}

test("equal content is stored once, until its last file goes", async () => {
  const project = await newProject({ a: LARGE, b: LARGE });
  expect(await rows(project)).toEqual({ blobs: 1, chunks: 3 });
  await apply(project, [remove("a", LARGE), move("b", LARGE, "c")]);
  expect((await read(project, "c")).content).toMatch(/^ba+$/);
  await apply(project, [remove("c", LARGE)]);
  expect(await rows(project)).toEqual({ blobs: 0, chunks: 0 });
});

test("replaced, refused, passing and dry-run content leaves no rows", async () => {
  const project = await newProject({ a: LARGE, b: `${LARGE}!` });
  succeeded(await apply(project, [rewrite("a", LARGE, "1"), replace("b", `${LARGE}!`, LARGE, "")]));
  succeeded(await apply(project, [create("c", LARGE)], { dryRun: true }));
  succeeded(await apply(project, [create("c", LARGE), remove("c", LARGE)]));
  await apply(project, [create("c", LARGE), create("a", "exists")]);
  expect(await rows(project)).toEqual({ blobs: 2, chunks: 2 });
});

test("manifestVersion covers the generation", async () => {
  const project = await newProject({ a: "1" });
  const before = await project.manifestVersion();
  await project.sql("UPDATE guard SET generation = 2");
  const after = await project.call("workspace.files.list");
  expect(after.generation).toBe(2);
  expect(after.manifestVersion).not.toBe(before);
});

test("workspaces have the same manifestVersion exactly when they are equal, whatever their history", async () => {
  const organization = await newOrganization();
  // Paths that share a leaf of the manifest's tree, and some that do not.
  const neighbours = numbered(50_000, (index) => `f${index}`).filter(
    (path) => bucketOf(path) === bucketOf("f0"),
  );
  const path = fc.constantFrom(...neighbours.slice(0, 3), "a", "rtl/b");
  const file = fc.record({
    content: fc.constantFrom("", "1", "2"),
    mode: fc.constantFrom("file", "executable"),
  });
  const history = fc.array(fc.tuple(path, fc.option(file, { freq: 3 })), { minLength: 8, maxLength: 14 });
  const [stateOf, versionOf] = [new Map(), new Map()];

  function record(state, version) {
    const key = JSON.stringify([...state].toSorted(([a], [b]) => a.localeCompare(b)));
    expect(stateOf.get(version) ?? key).toBe(key);
    expect(versionOf.get(key) ?? version).toBe(version);
    stateOf.set(version, key);
    versionOf.set(key, version);
  }

  async function holds(steps) {
    const project = await organization.newProject();
    const state = new Map();
    record(state, await project.manifestVersion());
    for (const [path, next] of steps) {
      const current = state.get(path);
      if (!current && !next) continue;
      const { content, mode } = next ?? {};
      const write = current
        ? rewrite(path, current.content, content, { mode })
        : create(path, content, { mode });
      const reply = succeeded(await apply(project, [next ? write : remove(path, current.content)]));
      if (next) state.set(path, next);
      else state.delete(path);
      record(state, reply.manifestVersion);
    }

    const files = [...state].toReversed();
    const twin = await organization.newProject();
    if (files.length > 0)
      await apply(
        twin,
        files.map(([path, { content, mode }]) => create(path, content, { mode })),
      );
    record(state, await twin.manifestVersion());
    expect(await project.call("workspace.manifest.get")).toMatchObject({
      fileCount: files.length,
      byteLength: files.reduce((sum, [, { content }]) => sum + content.length, 0),
    });

    if (files.length > 0)
      await apply(
        project,
        files.map(([path, { content }]) => remove(path, content)),
      );
    record([], await project.manifestVersion());
    expect(await rows(project)).toEqual({ blobs: 0, chunks: 0 });
  }

  await fc.assert(fc.asyncProperty(history, holds), runs(10));
});
