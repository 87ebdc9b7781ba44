// `git.merge` through a client, beside `git merge` in a checkout.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { gitIn, importCommits } from "../corpus/merges/history.ts";
import { seededHistory } from "../corpus/merges/seeded.ts";
import { newProject, succeeded } from "../support/gateway.ts";
import {
  cloneOf,
  commitIn,
  newCheckout,
  pushedInto,
  remoteUrl,
  save,
  stateOf,
  worked,
} from "../support/git.ts";
import { callTool, mcpClient } from "../support/mcp.ts";

const lines = (name, count = 12) => Array.from({ length: count }, (_, at) => `wire ${name}${at};\n`).join("");
const [A, B] = [lines("a"), lines("b")];
const [top, bottom] = [(text) => `// top\n${text}`, (text) => `${text}// bottom\n`];

/** Merges `side` into `main` in a project and in a checkout. */
async function merged(base, ours, theirs) {
  const project = await newProject();
  const real = await pushedInto(project, base);
  real.git("switch", "--create", "side");
  real.commit(theirs);
  real.git("switch", "main");
  real.commit(ours);
  worked(await real.talk("push", "origin", "main", "side"));
  const before = await project.manifestVersion();
  const client = await mcpClient(project.organization.owner);
  const reply = await callTool(client, "git.merge", {
    projectId: project.projectId,
    generation: 1,
    ref: "side",
  });
  const isClean = real.attempt(["merge", "side"]).status === 0;
  const unmerged = real.git("diff", "--name-only", "--diff-filter=U").split("\n").filter(Boolean);
  const kinds = Object.fromEntries((reply.reasons ?? []).map(({ kind, paths }) => [kind, paths]));
  return { project, real, reply, isClean, unmerged, kinds, before };
}

async function expectSameFiles({ project, real }) {
  const paths = [
    ...new Set(real.git("ls-files").split("\n")).difference(
      new Set(real.git("ls-files", "--deleted").split("\n")),
    ),
  ];
  const { files } = await project.call("workspace.files.list");
  expect(files.map(({ path }) => path)).toEqual(paths);
  for (const path of paths)
    expect(String(await project.bytes(path))).toBe(readFileSync(join(real.folder, path), "utf8"));
}

test("a block that both sides added comes once", async () => {
  const text = (first, added) => `wire ${first};\nwire b;\n\n${added}wire c;\n`;
  const added = "assign x = 1;\n\n";
  const merge = await merged(
    { "t.v": text("a", "") },
    { "t.v": text("a", added) },
    { "t.v": text("z", added) },
  );
  expect(merge.reply.outcome).toBe("merged");
  expect(String(await merge.project.bytes("t.v"))).toBe(text("z", added));
  await expectSameFiles(merge);
});

test("an edit follows a rename, on either side", async () => {
  const merge = await merged(
    { "a.v": A, "b.v": B },
    { "a.v": null, "rtl/x.v": top(A), "b.v": bottom(B) },
    { "a.v": bottom(A), "b.v": null, "y.v": top(B) },
  );
  expect(merge.reply).toEqual(expect.not.objectContaining({ reasons: expect.anything() }));
  expect(merge.reply.outcome).toBe("merged");
  await expectSameFiles(merge);
});

describe("conflicts are Git's, say why, and can be given up", () => {
  const edits = (path) => [{ [path]: top(A) }, { [path]: bottom(A) }];
  test.each([
    [
      "two renames of a file, and a rename of a deleted one",
      [
        { "a.v": A, "b.v": B },
        { "a.v": null, "b.v": null, "a1.v": A, "b1.v": B },
        { "a.v": null, "b.v": null, "a2.v": A },
      ],
      { rename_rename: ["a.v", "a1.v", "a2.v"], rename_delete: ["b1.v"] },
    ],
    [
      "the same lines of a renamed file",
      [{ "a.v": A }, { "a.v": `${A}ours\n` }, { "a.v": null, "x.v": `${A}theirs\n` }],
      { content: ["x.v"] },
    ],
    [
      "a new file in a moved folder",
      [{ "rtl/a.v": A }, { "rtl/b.v": B }, { "rtl/a.v": null, "src/a.v": A }],
      { folder_renamed: ["src/b.v"] },
    ],
    [
      "a file marked binary",
      [{ ".gitattributes": "*.hex binary\n", "m/r.hex": A }, ...edits("m/r.hex")],
      { binary: ["m/r.hex"] },
    ],
    [
      "a macro in a folder's own attributes",
      [
        { ".gitattributes": "[attr]made -merge\n*.v merge\n", "m/.gitattributes": "/*.v made\n", "m/n.v": A },
        ...edits("m/n.v"),
      ],
      { binary: ["m/n.v"] },
    ],
  ])("%s", async (_, sides, kinds) => {
    const merge = await merged(...sides);
    expect(merge.reply).toMatchObject({ outcome: "conflicts", conflicts: merge.unmerged });
    expect(merge.kinds).toEqual(kinds);
    await expectSameFiles(merge);
    expect((await merge.project.call("git.merge", { abort: true })).manifestVersion).toBe(merge.before);
    expect((await merge.project.call("git.status")).total).toBe(0);

    await merge.project.call("git.merge", { ref: "side" });
    await commitIn(merge.project, { "note.txt": "resolved" });
    expect(await merge.project.call("git.status")).toMatchObject({ merging: null, total: 0 });
  });
});

test("a union keeps both sides, and a merge driver that cannot run is a conflict", async () => {
  const files = (line) => ({ "log.txt": `${A}${line}\n`, "lock.json": line === "ours" ? top(B) : bottom(B) });
  const base = { ".gitattributes": "*.txt merge=union\n*.json merge=npm\n", "log.txt": A, "lock.json": B };
  const { project, kinds } = await merged(base, files("ours"), files("theirs"));
  expect(kinds).toEqual({ merge_driver: ["lock.json"] });
  expect(String(await project.bytes("log.txt"))).toBe(`${A}ours\ntheirs\n`);
  expect(String(await project.bytes("lock.json"))).toBe(top(B));
});

test("where versions of Git part ways, nothing is committed", async () => {
  // An old Git leaves the unended last line out of the score, and so sees no rename.
  const text = (first) => `${first}\n\n${"x".repeat(60)}`;
  const { reply } = await merged(
    { "a.v": text("a"), "k.v": B },
    { "a.v": null, "b.v": text("b") },
    { "a.v": null },
  );
  expect(reply).toMatchObject({ outcome: "conflicts", conflicts: ["b.v"] });
});

test("nor where each version merges cleanly, to a text of its own", async () => {
  const file = (letters) => ({ "t.v": letters.replaceAll(/./g, "$&\n") });
  const { kinds, isClean } = await merged(file("acabcacbca"), file("acbcbcabbca"), file("acabcacbaca"));
  expect([kinds, isClean]).toEqual([{ git_versions_differ: ["t.v"] }, true]);
});

test("seeded histories give the commit that `git merge` gives, or a conflict", async () => {
  const seeds = Array.from({ length: 20 }, (_, at) => 1000 + at);
  const [project, real] = [await newProject(), newCheckout()];
  importCommits(gitIn(real.folder), seeds.flatMap(seededHistory));
  real.git("remote", "add", "origin", remoteUrl(project));
  worked(await real.talk("push", "origin", ...seeds.flatMap((seed) => [`${seed}/ours`, `${seed}/theirs`])));
  const trees = new Map();
  for (const seed of seeds) {
    const [branch, ref] = [`${seed}/ours`, `${seed}/theirs`];
    real.git("switch", "--force", branch);
    const isClean = real.attempt(["merge", ref]).status === 0;
    if (isClean) trees.set(`origin/${branch}^{tree}`, real.git("rev-parse", "HEAD^{tree}"));
    else real.git("reset", "--hard");

    succeeded(await project.call("git.switch", { branch }));
    const { outcome, error } = await project.call("git.merge", { ref });
    expect([seed, outcome ?? error.details.reason]).toEqual([
      seed,
      expect.stringMatching(isClean ? /merged/ : /conflict/),
    ]);
    if (outcome === "conflicts") succeeded(await project.call("git.merge", { abort: true }));
  }
  worked(await real.talk("fetch", "origin"));
  expect(real.git("rev-parse", ...trees.keys()).split("\n")).toEqual([...trees.values()]);
  expect(trees.size).toBeGreaterThan(10);
});

describe("what Git could not check out", () => {
  const names = [
    ["a name of 302 bytes", `${"n".repeat(300)}.v`, A],
    ["a folder of 256 bytes in 128 letters", `${"é".repeat(128)}/a.v`, A],
    ["a link in a folder named .gitmodules", ".gitmodules/link", { target: "t" }],
    ["a link with a short name of .gitmodules", "gi7eba~9", { target: "t" }],
  ];
  // No saved file can be one of these.
  const links = ["", "t".repeat(4096), "\0t"].map((target) => [
    "a link that cannot be made",
    "link",
    { target },
  ]);

  test("is not committed", async () => {
    const project = await newProject();
    for (const [, path, file] of names) {
      await save(project, { [path]: file });
      const staged = await project.call("git.stage", { paths: ["."] });
      const { error } = staged.error ? staged : await project.call("git.commit", { message: "Add" });
      expect(error).toMatchObject({ code: "INVALID_PATH", details: { path } });
      await save(project, { [path]: null });
    }
    await commitIn(project, { ["n".repeat(255)]: A });
    expect((await cloneOf(project)).git("ls-files")).toBe("n".repeat(255));
  });

  test("is not pushed", async () => {
    const project = await newProject();
    const real = await pushedInto(project, { "a.v": A });
    const before = await stateOf(project);
    for (const [, path, file] of [...names, ...links]) {
      const entry = { mode: file === A ? "100644" : "120000", content: file.target ?? file };
      importCommits(gitIn(real.folder), [
        { name: "bad", files: [[Buffer.from(path).toString("latin1"), entry]] },
      ]);
      expect((await real.talk("push", "origin", "bad")).output).toMatch(/could check out|holds the path/);
      expect(real.attempt(["read-tree", "--reset", "-u", "bad"]).stderr).toMatch(
        /unable to|invalid path|cannot/,
      );
    }
    expect(await stateOf(project)).toEqual(before);
  });
});
