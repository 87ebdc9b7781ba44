// What a call means without `generation` and `manifestVersion`.
import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { newProject, sha256, succeeded, tools } from "../support/gateway.ts";
import { DESIGN, heldEngine, poolRunner, submissionFor } from "../support/jobs.ts";

/** A project whose `bare` calls send its ID and nothing else that the test does not. */
async function bareProject(files) {
  const project = await newProject(files);
  const { organization, projectId } = project;
  return { ...project, bare: (name, args) => organization.owner.call(name, { projectId, ...args }) };
}

test("only an AI connection's generation is required", () => {
  const requiring = tools.filter(({ arguments: { shape } }) =>
    shape.required?.some((name) => name === "generation" || name === "manifestVersion"),
  );
  expect(requiring.map(({ name }) => name)).toEqual(["ai.connections.setup", "ai.connections.remove"]);
});

test("a change needs only its file's version, and a manifestVersion is checked when given", async () => {
  const { bare } = await bareProject({ a: "one" });
  const [fileVersion, stale] = [sha256("one"), sha256("stale")];
  const changes = [
    ["workspace.files.write", { path: "b", content: "one", fileVersion: null }],
    ["workspace.files.rename", { path: "b", newPath: "c", fileVersion }],
    ["workspace.files.delete", { path: "c", fileVersion }],
    ["sources.replace", { query: "one", replacement: "two", files: [{ path: "a", fileVersion }] }],
  ];
  for (const [name, args] of changes) {
    expect((await bare(name, { ...args, manifestVersion: stale })).error.code).toBe("MANIFEST_CONFLICT");
    expect(succeeded(await bare(name, args)).generation).toBe(1);
  }
  const overwrite = (args) => bare("workspace.files.write", { path: "a", content: "three", ...args });
  expect((await overwrite({ fileVersion })).error.code).toBe("FILE_VERSION_CONFLICT");
  expect((await overwrite({})).error.message).toBe("fileVersion is required.");
  expect((await bare("workspace.files.read", { path: "a" })).content).toBe("two");
});

test("pages show that the files changed between them", async () => {
  const top = (instance) => `module top; sub a (); sub ${instance} (); endmodule`;
  const { bare, manifestVersion } = await bareProject({ "top.sv": top("b") });
  const search = (cursor) => bare("sources.search", { query: "sub", limit: 1, cursor });
  const [found, tree] = [await search(), await bare("sources.hierarchy", { limit: 1 })];
  for (const page of [found, tree]) expect(page.manifestVersion).toBe(await manifestVersion());
  expect((await search(found.nextCursor)).matches).toMatchObject([{ column: 23 }]);

  const change = { path: "top.sv", content: top("c"), fileVersion: sha256(top("b")) };
  succeeded(await bare("workspace.files.write", change));
  expect((await search(found.nextCursor)).error).toMatchObject({
    code: "MANIFEST_CONFLICT",
    message: expect.stringContaining("without the cursor"),
  });
  const next = succeeded(await bare("sources.hierarchy", { offset: tree.nextOffset }));
  expect(next.snapshotSha256).not.toBe(tree.snapshotSha256);
});

test("a repeat is replayed whichever of the two calls named the generation", async () => {
  const { bare } = await bareProject();
  for (const [first, second] of [
    [1, undefined],
    [undefined, 1],
  ]) {
    const change = { path: `from-${first}`, content: "", fileVersion: null, operationId: randomUUID() };
    succeeded(await bare("workspace.files.write", { ...change, generation: first }));
    expect((await bare("workspace.files.write", { ...change, generation: second })).replayed).toBe(true);
  }
});

test("a submission is the same with and without its manifestVersion", async () => {
  const { bare, add, organization } = await bareProject(DESIGN);
  await poolRunner(organization, [heldEngine()]);
  const estimate = succeeded(await bare("jobs.estimate"));
  const [named, unnamed, late] = [1, 2, 3].map(() => submissionFor(estimate));
  const without = (submission) => bare("jobs.submit", { ...submission, manifestVersion: undefined });
  succeeded(await bare("jobs.submit", named));
  succeeded(await without(unnamed));

  await add({ "new.txt": "" });
  for (const submission of [named, unnamed]) {
    expect((await without(submission)).replayed).toBe(true);
    expect((await bare("jobs.submit", submission)).replayed).toBe(true);
    const other = { ...submission, manifestVersion: sha256("other") };
    expect((await bare("jobs.submit", other)).error.code).toBe("OPERATION_CONFLICT");
  }
  expect((await without(late)).error.code).toBe("ESTIMATE_STALE");
});
