// What history takes, beside what Git needs for the same, and that all of it comes back.
import { expect, test } from "vitest";
import { noise } from "../bench/support/history.ts";
import { rtlText } from "../bench/support/rtl.ts";
import { backUp, restore } from "../objects/backup/helpers.ts";
import { newProject, succeeded } from "../support/gateway.ts";
import { cloneOf, commitIn, pushedInto, save } from "../support/git.ts";
import { expectCompact, longestChain, packed, pushPack } from "./storage-helpers.ts";

const withLine = (text, turn) => {
  const at = text.indexOf("\n", (turn * 7919) % (text.length - 200)) + 1;
  return `${text.slice(0, at)}// Edit ${turn}\n${text.slice(at)}`;
};
const historyBytes = async (project) => (await project.call("workspace.manifest.get")).gitByteLength;

test("100 one-line commits to a 510 KB file take about what Git needs", async () => {
  const project = await newProject();
  // Room for the file, its staged copy and little more.
  succeeded(await project.organization.admin("policy/update", { workspaceBytes: 1_500_000 }));
  const versions = [rtlText(1, 510_000)];
  const commits = [await commitIn(project, { "a.v": versions[0] })];
  for (let turn = 1; turn <= 100; turn++) {
    versions.push(withLine(versions.at(-1), turn));
    commits.push(await commitIn(project, { "a.v": versions[turn] }));
  }
  const atOnce = await historyBytes(project);
  const clone = await expectCompact(project, 1.5);
  expect(await historyBytes(project)).toBe(atOnce);
  expect(await longestChain(project)).toBeLessThan(25);
  // Undo keeps every version, in no more room.
  const [{ chunks }] = await project.sql("SELECT sum(length(bytes)) AS chunks FROM chunks");
  expect(chunks).toBe(versions[100].length);

  await project.sql("EVICT").catch(() => {});
  for (const turn of [95, 0, 16, 47]) {
    expect(clone.git("show", `${commits[turn]}:a.v`)).toBe(versions[turn].trimEnd());
    succeeded(await project.call("git.switch", { branch: `at${turn}`, create: true, from: commits[turn] }));
    expect((await project.bytes("a.v")).toString()).toBe(versions[turn]);
  }
}, 120_000);

test("a version that only Git's history holds is brought back by undo, also after a restore", async () => {
  const project = await newProject();
  const text = `\uFEFF// 5 µm 😀\n${rtlText(1, 5000)}`;
  await commitIn(project, { "a.v": text });
  await commitIn(project, { "a.v": withLine(text, 1) });
  expect(await project.sql("SELECT sum(is_hollow) AS count FROM blobs")).toEqual([{ count: 1 }]);
  const file = await backUp(project.organization);

  const [{ changeId }] = succeeded(await project.call("workspace.changes.list")).changes;
  await save(project, { "a.v": `${withLine(text, 1)}// Later\n` });
  succeeded(await project.call("workspace.changes.undo", { changeId }));
  expect((await project.bytes("a.v")).toString()).toBe(`${text}// Later\n`);

  const { owner, projects } = await restore(project.organization.origin, file);
  expect(projects[0].damage).toEqual([]);
  succeeded(await project.callAs(owner)("workspace.changes.undo", { changeId, generation: 2 }));
  expect(await project.sql("SELECT 1 FROM files JOIN blobs ON id = blob_id WHERE is_hollow")).toEqual([]);
  expect(
    (await owner.call("workspace.files.read", { projectId: project.projectId, path: "a.v" })).content,
  ).toBe(text);
});

test("a large folder, binaries, renames, copies and branches take about what Git needs", async () => {
  const folder = Array.from({ length: 600 }, (_, at) => [`cells/cell_${at}.v`, `// ${at}\n`]);
  let [path, image] = ["rom_0.bin", noise(1, 60_000)];
  const project = await newProject(Object.fromEntries(folder));
  await commitIn(project, { [path]: image });
  for (let turn = 1; turn <= 18; turn++) {
    if (turn % 6 === 0) succeeded(await project.call("git.switch", { branch: `b${turn}`, create: true }));
    image = Buffer.concat([image.subarray(0, turn * 999), noise(turn, 9), image.subarray(turn * 999)]);
    const [old, next] = [path, turn % 3 === 0 ? path : `v${turn}/rom_${turn}.bin`];
    const moved = turn % 3 === 1 ? { [old]: null } : {};
    await commitIn(project, { ...moved, [next]: image, [`cells/cell_${turn}.v`]: `// Edit ${turn}\n` });
    path = next;
  }
  await expectCompact(project, 1.5);
});

test("content that is staged and dropped leaves nothing, and a merge that is given up little", async () => {
  const project = await newProject();
  const text = noise(1, 30_000).toString("hex").replaceAll(/.{40}/g, "$&\n");
  await commitIn(project, { "a.v": text, "b.v": "base\n" });
  succeeded(await project.call("git.switch", { branch: "other", create: true }));
  await commitIn(project, { "a.v": withLine(text, 1), "b.v": "theirs\n" });
  succeeded(await project.call("git.switch", { branch: "main" }));
  await commitIn(project, { "a.v": withLine(text, 2), "b.v": "ours\n" });
  const before = await historyBytes(project);

  await save(project, { dropped: noise(2, 50_000) });
  succeeded(await project.call("git.stage", { paths: ["dropped"] }));
  succeeded(await project.call("git.unstage", { paths: ["dropped"] }));
  expect(await historyBytes(project)).toBe(before);
  expect(succeeded(await project.call("git.merge", { ref: "other" })).conflicts).toEqual(["b.v"]);
  succeeded(await project.call("git.merge", { abort: true }));
  await packed(project);
  expect(await historyBytes(project)).toBeLessThan(before + 1000);
});

test.each([
  ["thin packs", ["--thin"], 1],
  ["whole packs", [], 1],
  ["whole packs of three commits", [], 3],
])("pushes of %s share their content", async (_, options, commits) => {
  const project = await newProject();
  let text = noise(1, 40_000).toString("hex").replaceAll(/.{40}/g, "$&\n");
  const source = await pushedInto(project, { "a.v": text });
  for (let turn = 1; turn <= 12; turn++) {
    text = withLine(text, turn);
    source.commit({ "a.v": text, [`notes/${turn}`]: `${turn}` });
    if (turn % commits === 0) await pushPack(project, source, commits, options);
  }
  expect((await expectCompact(project, 1.5)).git("rev-parse", "HEAD")).toBe(source.git("rev-parse", "HEAD"));
});

test("a fetch brings the changes, and a shallow clone no history", async () => {
  const project = await newProject();
  const text = noise(1, 200_000).toString("hex").replaceAll(/.{40}/g, "$&\n");
  await commitIn(project, { "a.v": text });
  await commitIn(project, { "a.v": withLine(text, 1) });
  const clone = await cloneOf(project, "--depth=1");
  const head = await commitIn(project, { "a.v": withLine(text, 2) });
  const { output } = await clone.talk("-c", "fetch.unpackLimit=1", "pull", "--progress");
  expect(output).toMatch(/completed with 1 local object/);
  expect([clone.git("rev-parse", "HEAD"), clone.attempt(["fsck", "--strict"]).status]).toEqual([head, 0]);
});
