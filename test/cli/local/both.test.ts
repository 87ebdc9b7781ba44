// One suite for the file, source and Git tools, through the official client, on the gateway and on a folder.
import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import {
  apply,
  change,
  create,
  listPages,
  listPaths,
  move,
  read,
  readChunks,
  remove,
  replace,
  rewrite,
  STALE,
  stat,
} from "../../files/helpers.ts";
import { newProject, sha256, succeeded } from "../../support/gateway.ts";
import { commitIn, save, versionOf, wholePatch } from "../../support/git.ts";
import { callTool, mcpClient } from "../../support/mcp.ts";
import { projectOn, servedCheckout } from "./helpers.ts";

const SIDES = {
  async "the gateway"() {
    const project = await newProject();
    const client = await mcpClient(project.organization.owner);
    return projectOn(
      project.callAs({ call: (name, args) => callTool(client, name.replaceAll(".", "_"), args) }),
    );
  },
  "bondpad mcp": () => servedCheckout(),
};

const TOP = "module top (input clk);\n  leaf u_leaf (.clk(clk));\nendmodule\n";
const LEAF = "module leaf #(parameter W = 8) (input clk);\r\nendmodule\r\n";
const DESIGN = { "rtl/top.sv": TOP, "rtl/lib/leaf.sv": LEAF, "README.md": "A design\n" };

describe.each(Object.keys(SIDES))("on %s", (side) => {
  async function open(files = DESIGN) {
    const project = await SIDES[side]();
    await save(project, files);
    const ok = async (name, args) => succeeded(await project.call(name, args));
    const text = async (path) => succeeded(await read(project, path)).content;
    return { ...project, ok, text };
  }

  test("files are listed by page, folder and glob, and read exactly", async () => {
    const [long, binary] = ["é😀\r\n".repeat(6000), Buffer.from([0xff, 0, 1])];
    const project = await open({
      ...DESIGN,
      "long.txt": long,
      "a.bin": binary,
      "run.sh": { executable: "ls" },
      link: { target: "rtl" },
    });
    expect(await listPaths(project, { limit: 2 })).toEqual([
      "README.md",
      "a.bin",
      "link",
      "long.txt",
      "rtl/lib/leaf.sv",
      "rtl/top.sv",
      "run.sh",
    ]);
    expect(await listPaths(project, { glob: "*.sv" })).toEqual(["rtl/lib/leaf.sv", "rtl/top.sv"]);
    expect(await listPages(project, { folder: "rtl" })).toMatchObject([
      { files: [{ path: "rtl/top.sv", version: sha256(TOP) }], folders: [{ path: "rtl/lib", fileCount: 1 }] },
    ]);
    expect((await readChunks(project, "long.txt")).map(({ content }) => content).join("")).toBe(long);
    expect((await read(project, "a.bin")).error.code).toBe("FILE_REQUIRES_BASE64");
    expect(await read(project, "a.bin", { encoding: "base64" })).toMatchObject({
      content: binary.toString("base64"),
    });
    expect(await stat(project, "run.sh")).toMatchObject({ mode: "executable", byteLength: 2 });
    expect(await stat(project, "link")).toMatchObject({ mode: "symlink", version: sha256("rtl") });
    expect((await read(project, "Top.sv")).error).toMatchObject({
      code: "FILE_NOT_FOUND",
      details: { nearPaths: ["rtl/top.sv"] },
    });
    for (const path of ["../x", "/x", ".git/config"])
      expect((await read(project, path)).error.code).toBe("INVALID_PATH");
    const { files } = await project.ok("workspace.files.view", {
      files: [{ path: "rtl/top.sv", startLine: 3 }],
    });
    expect(files).toMatchObject([{ text: expect.stringContaining("3\tendmodule"), totalLines: 3 }]);
    expect(await project.ok("workspace.manifest.get")).toMatchObject({ fileCount: 7 });
  });

  test("changes check their versions, and go through whole or not at all", async () => {
    const project = await open();
    const before = await project.manifestVersion();
    const refused = async (...changes) =>
      (await apply(project, [create("new.sv", "x"), ...changes])).error.code;
    expect(await refused(rewrite("README.md", "other", "x"))).toBe("FILE_VERSION_CONFLICT");
    expect(await refused(create("README.md/x", "x"))).toBe("PATH_CONFLICT");
    expect(await refused(create("rtl", "x"))).toBe("PATH_CONFLICT");
    expect(await refused(replace("rtl/top.sv", TOP, "absent", "x"))).toBe("EDIT_NOT_FOUND");
    expect((await apply(project, [create("b", "")], { manifestVersion: STALE })).error.code).toBe(
      "MANIFEST_CONFLICT",
    );
    succeeded(await apply(project, [create("b", "")], { dryRun: true }));
    expect(await project.manifestVersion()).toBe(before);

    const once = { operationId: randomUUID() };
    expect(await apply(project, [create("b", "")], once)).toMatchObject({ changed: 1 });
    expect(await apply(project, [create("b", "")], once)).toMatchObject({ replayed: true });
    expect(await change(project, remove("b", ""))).toMatchObject({ manifestVersion: before });

    succeeded(await change(project, replace("rtl/lib/leaf.sv", LEAF, "W = 8", "W = 4")));
    const edited = LEAF.replace("8", "4");
    // A folder becomes a file, and a file a folder.
    succeeded(
      await apply(project, [
        move("rtl/lib/leaf.sv", edited, "leaf.sv"),
        create("rtl/lib", "file"),
        move("README.md", "A design\n", "README.md/old"),
      ]),
    );
    expect(await listPaths(project)).toEqual(["README.md/old", "leaf.sv", "rtl/lib", "rtl/top.sv"]);
    expect(await project.text("leaf.sv")).toBe(edited);
  });

  test("sources are searched, outlined and replaced, by the settings", async () => {
    const project = await open({ ...DESIGN, "old/top.sv": "module old; endmodule\n" });
    const now = async () => ({ manifestVersion: await project.manifestVersion() });
    const { settingsVersion } = await project.ok("workspace.settings.get");
    await project.ok("workspace.settings.update", { settingsVersion, patch: { rtl: { exclude: ["old"] } } });
    expect(await project.ok("sources.hierarchy", await now())).toMatchObject({
      root: "top",
      candidates: [],
    });
    expect((await project.ok("sources.outline", { module: "leaf" })).modules).toMatchObject([
      { parameters: [{ name: "W", default: "8" }], instantiatedIn: [{ instance: "u_leaf" }] },
    ]);
    const { matches, versions } = await project.ok("sources.search", {
      ...(await now()),
      query: "cl.",
      regex: true,
    });
    expect(new Set(matches.map(({ path }) => path))).toEqual(new Set(["rtl/lib/leaf.sv", "rtl/top.sv"]));
    const replacing = { ...(await now()), query: "clk", replacement: "clock", files: versions };
    expect((await project.ok("sources.replace", replacing)).finalCheck.complete).toBe(true);
    expect(await project.text("rtl/top.sv")).toBe(TOP.replaceAll("clk", "clock"));
  });

  test("changes are staged, committed, shown and restored", async () => {
    const project = await open({
      ...DESIGN,
      ".gitignore": "*.log\n",
      "run.log": "x",
      link: { target: "rtl" },
    });
    expect(await project.ok("git.status")).toMatchObject({ branch: "main", head: null, total: 5 });
    expect(await project.ok("git.stage", { paths: [".", "run.log"] })).toMatchObject({
      changed: 5,
      ignored: ["run.log"],
    });
    expect(await project.ok("git.unstage", { paths: ["README.md"] })).toMatchObject({ changed: 1 });
    const first = (await project.ok("git.commit", { message: "First" })).commit;
    expect((await project.call("git.commit", { message: "Again" })).error.details.reason).toBe(
      "nothing_staged",
    );

    await save(project, { "rtl/top.sv": `${TOP}// more\n`, link: null });
    expect((await project.ok("git.status")).entries).toEqual([
      { path: "README.md", index: null, worktree: "untracked" },
      { path: "link", index: null, worktree: "deleted" },
      { path: "rtl/top.sv", index: null, worktree: "modified" },
    ]);
    expect(await wholePatch(project, { paths: ["rtl"] })).toContain("+// more\n");
    expect(JSON.stringify(await project.ok("git.diff", { path: "rtl/top.sv" }))).toContain("// more");
    await project.ok("git.restore", { files: [{ path: "link", fileVersion: null }] });
    const second = await commitIn(project, { "run.sh": { executable: "ls" } }, "Second");
    expect((await project.ok("git.history")).commits).toMatchObject([{ commit: second }, { commit: first }]);
    expect((await project.ok("git.show", { commit: second })).files).toEqual([
      { path: "README.md", status: "added" },
      { path: "rtl/top.sv", status: "modified" },
      { path: "run.sh", status: "added" },
    ]);
    const old = await project.ok("workspace.files.view", { files: [{ path: "rtl/top.sv" }], ref: "HEAD~1" });
    expect(old).toMatchObject({ commit: first, files: [{ version: sha256(TOP) }] });
    expect(await project.ok("git.status")).toMatchObject({ head: second, total: 0 });
  });

  test("branches are switched and merged, and no uncommitted change is lost", async () => {
    const project = await open();
    const lines = (first, last) => `${first}\n2\n3\n4\n5\n${last}\n`;
    await commitIn(project, { "a.txt": lines(1, 6) });
    await project.ok("git.switch", { branch: "topic", create: true });
    await commitIn(project, { "a.txt": lines("topic", 6), "new/b.txt": "b\n" });
    await save(project, { "new/b.txt": "unsaved\n" });
    expect((await project.call("git.switch", { branch: "main" })).error.details.reason).toBe(
      "uncommitted_changes",
    );
    await project.ok("git.restore", {
      files: [{ path: "new/b.txt", fileVersion: await versionOf(project, "new/b.txt") }],
    });
    expect(await project.ok("git.switch", { branch: "main" })).toMatchObject({ changed: 2 });
    await commitIn(project, { "a.txt": lines(1, "main") });
    expect(await project.ok("git.merge", { ref: "topic" })).toMatchObject({ outcome: "merged" });
    expect(await project.text("a.txt")).toBe(lines("topic", "main"));

    await commitIn(project, { "new/b.txt": "ours\n" });
    await project.ok("git.switch", { branch: "topic" });
    await commitIn(project, { "new/b.txt": "theirs\n" });
    expect(await project.ok("git.merge", { ref: "main" })).toMatchObject({ conflicts: ["new/b.txt"] });
    await project.ok("git.merge", { abort: true });
    expect(await project.ok("git.status")).toMatchObject({ merging: null, total: 0 });
    await project.ok("git.merge", { ref: "main" });
    expect(await project.text("new/b.txt")).toContain("<<<<<<<");
    const commit = await commitIn(project, { "new/b.txt": "both\n" });
    expect((await project.ok("git.show", { commit })).parents).toHaveLength(2);
    expect((await project.ok("git.refs")).refs).toMatchObject([{ name: "main" }, { name: "topic", commit }]);
  });
});
