// What holds while a long call pauses. `npm run bench -- stalls` measures the waits.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { consoleOf, hexFiles } from "../bench/support/heavy.ts";
import { newOrganization, newProject, sha256, succeeded } from "../support/gateway.ts";
import { commitIn, stateOf } from "../support/git.ts";

const LINES = "a\n".repeat(250_000);
const swaps = ["ab", "bc", "cd", "de"].map(([oldText, newText]) => ({ oldText, newText, all: true }));
const longEdit = { op: "edit", path: "long.txt", fileVersion: sha256(LINES), edits: swaps };

const overwrites = (old, next) =>
  next.map(([path, content], at) => ({ op: "write", path, content, fileVersion: sha256(old[at][1]) }));

/** The results of `ask`, called again and again until the call has ended. */
async function meanwhile(call, ask) {
  const answers = [];
  const state = { ended: false };
  const result = call.finally(() => (state.ended = true));
  while (!state.ended) answers.push(await ask());
  return { answers, result: await result };
}

test("another project is read all through a patch of 250 regenerated files", async () => {
  const organization = await newOrganization();
  const [old, next] = [hexFiles(250, 1), hexFiles(250, 2)];
  const project = await organization.newProject(Object.fromEntries(old));
  const other = await organization.newProject({ "a.v": "wire a;\n" });
  succeeded(await project.call("git.stage", { paths: ["."] }));
  succeeded(await project.call("workspace.files.apply", { changes: overwrites(old, next) }));

  const { answers, result } = await meanwhile(project.call("git.patch"), () =>
    other.call("workspace.files.read", { path: "a.v" }),
  );
  expect(result).toMatchObject({ fileCount: 250 });
  expect(result).not.toHaveProperty("note");
  // Without pauses, only those before its start and the one that waits it out would be answered.
  expect(answers.filter(({ content }) => content === "wire a;\n").length).toBeGreaterThan(3);
}, 180_000);

test("a search is of one moment, though its project is written to meanwhile", async () => {
  const marked = (turn) => ["a.txt", "z.txt"].map((path) => [path, `turn ${turn}\n`]);
  const project = await newProject(Object.fromEntries([...marked(0), ...hexFiles(60, 1)]));
  let turn = 0;
  const write = async () =>
    succeeded(
      await project.call("workspace.files.apply", { changes: overwrites(marked(turn), marked(++turn)) }),
    );
  const search = (manifestVersion) =>
    project.call("sources.search", { manifestVersion, query: "[t-u]{2}.. \\d+", regex: true });

  // A write that gets in first makes the search's version stale, and it is tried again.
  let found;
  do found = (await meanwhile(search(await project.manifestVersion()), () => sleep(30).then(write))).result;
  while (found.error?.code === "MANIFEST_CONFLICT");
  const [first, last] = succeeded(found).matches;
  expect(last).toMatchObject({ path: "z.txt", preview: first.preview });
});

test("a change that fails after its pauses leaves nothing", async () => {
  const project = await newProject(Object.fromEntries(hexFiles(1000, 1, 8)));
  const before = await stateOf(project);
  const { byteLength } = await project.call("workspace.manifest.get");
  succeeded(await project.organization.admin("policy/update", { workspaceBytes: byteLength + 100 }));
  const { answers, result } = await meanwhile(project.call("git.stage", { paths: ["."] }), () =>
    project.sql("SELECT count(*) AS count FROM git_index"),
  );
  expect(result.error).toMatchObject({ code: "STORAGE_LIMIT_EXCEEDED" });
  expect(new Set(answers.map(([{ count }]) => count))).toEqual(new Set([0]));
  expect(await stateOf(project)).toEqual(before);
});

test("twin calls of a long change make it once", async () => {
  const project = await newProject({ "long.txt": LINES });
  const args = { changes: [longEdit], operationId: randomUUID() };
  const twins = await Promise.all([0, 1, 2].map(() => project.call("workspace.files.apply", args)));
  expect(twins.map(succeeded).filter(({ replayed }) => !replayed)).toHaveLength(1);
  expect(sha256(await project.bytes("long.txt"))).toBe(sha256(LINES.replaceAll("a", "e")));
});

test.each([
  ["250,000 values", () => Array.from({ length: 250_001 }, () => 0)],
  ["25,000 different keys", () => Array.from({ length: 25_001 }, (_, at) => ({ [`k${at}`]: 0 }))],
])("a request of over %s is refused, and such text in a string is not", async (limit, make) => {
  const project = await newProject();
  const { error } = await project.call("workspace.files.apply", { changes: make() });
  expect(error).toMatchObject({ code: "INVALID_ARGUMENT", message: expect.stringContaining(limit) });
  succeeded(await project.write("a.json", `\\"${JSON.stringify(make())}\\`));
});

test("a pattern in the settings that would take long to compile is refused", async () => {
  const project = await newProject();
  const { settingsVersion } = await project.call("workspace.settings.get");
  const patch = { rtl: { passPattern: `(?:${"ab".repeat(400)}){1000}` } };
  const { error } = await project.call("workspace.settings.update", { settingsVersion, patch });
  expect(error).toMatchObject({ code: "INVALID_ARGUMENT", message: expect.stringContaining("too large") });
});

test("the console shows the start of a diff of very many short lines, and says so", async () => {
  const project = await newProject();
  const commit = await commitIn(project, { "a.hex": "0\n".repeat(20_000) });
  const page = await consoleOf(project.organization, project);
  const html = await page(`history/commits/${commit}`);
  expect(html.split('class="line added"').length).toBeGreaterThan(4900);
  expect(html.split('class="line added"').length).toBeLessThan(5001);
  expect(html).toContain("The rest is too long to show.");
});
