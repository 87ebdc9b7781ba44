import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { chmodSync, existsSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { sha256 } from "../../../shared/base/hash.ts";
import { MiB } from "../../../shared/base/limits.ts";
import { type Files, Home, numberedFiles, type Server, snapshot, writeFiles } from "../harness.ts";
import { meddle } from "../mock-servers.ts";

const home = new Home();
let server: Server;
beforeAll(async () => void (server = await home.serve()));
afterAll(() => home.remove());

const push = (folder: string, ...flags: string[]) => home.run(["push", folder, "--json", ...flags]);
const pull = (folder: string, ...flags: string[]) => home.run(["pull", folder, "--json", ...flags]);
const notice = (path: string, reason: string) => ({ path, reason: expect.stringContaining(reason) });

/** Two folders that agree with one project. */
async function pair(slug: string, files: Files) {
  const [ours, theirs] = [home.folder(slug, files), join(home.path, `${slug}-elsewhere`)];
  const { projectId } = (await push(ours)).json;
  await pull(theirs, "--project", slug);
  return { ours, theirs, projectId };
}

test("a push says that the project has changes of its own", async () => {
  const { ours, theirs } = await pair("awaiting", { "a.v": "1", "b.v": "1" });
  writeFiles(theirs, { "a.v": "2" });
  expect((await push(theirs)).json.awaitingPull).toBeUndefined();
  expect(await push(ours)).toMatchObject({ status: 0, json: { saved: 0, awaitingPull: 1 } });
});

describe("a round trip", () => {
  test.each([
    ["one by one", 0],
    ["in batches and an archive", 1200],
  ])("keeps every byte, mode and link, with files sent %s", async (_, filler) => {
    const source = home.folder(`Exact Bytes ${filler}`, {
      "crlf.sv": "module a;\r\nendmodule\n",
      "bom.sv": "\uFEFFmodule b;",
      "latin1.v": Buffer.from("// \xA9\n", "latin1"),
      "layout/chip.gds": randomBytes(4 * MiB),
      [`${"deep/".repeat(40)}µ & ü+#.sv`]: "",
      ["__proto__"]: "an ordinary name",
      "run.sh": "#!/bin/sh\n",
      ...numberedFiles(filler),
    });
    chmodSync(join(source, "run.sh"), 0o755);
    symlinkSync("../nowhere", join(source, "dangling"));
    symlinkSync("layout", join(source, "folder-link"));

    expect((await push(source)).json).toMatchObject({ saved: 9 + filler, skipped: [] });
    const copy = join(home.path, `copy-${filler}`);
    expect((await pull(copy, "--project", `exact-bytes-${filler}`)).status).toBe(0);
    expect(snapshot(copy)).toEqual(snapshot(source));
    expect((await push(copy)).json).toMatchObject({ slug: `exact-bytes-${filler}`, saved: 0, deleted: 0 });
  });

  test("carries edits, deletions, modes, and swaps of file and folder, and nothing else", async () => {
    const { ours, theirs } = await pair("changes", {
      same: "1",
      edited: "1",
      "old/gone": "1",
      tool: "1",
      a: "1",
      "b/c": "1",
    });
    for (const path of ["old", "a", "b"]) rmSync(join(ours, path), { recursive: true });
    writeFiles(ours, { edited: "2", "a/inside": "2", b: "2" });
    chmodSync(join(ours, "tool"), 0o755);
    chmodSync(join(theirs, "edited"), 0o600);

    expect((await push(ours)).json).toMatchObject({ saved: 4, deleted: 3, conflicts: [] });
    expect((await pull(theirs)).json).toMatchObject({ saved: 4, deleted: 3, conflicts: [] });
    expect(snapshot(theirs)).toEqual(snapshot(ours));
    expect(existsSync(join(theirs, "old"))).toBe(false);
    expect(statSync(join(theirs, "edited")).mode & 0o777).toBe(0o600);
  });
});

describe("the other side's change", () => {
  test("is overwritten only with --force, and only where both sides changed", async () => {
    const { ours, theirs } = await pair("conflicts", { both: "0", dropped: "0", mine: "0", yours: "0" });
    writeFiles(theirs, { both: "theirs", dropped: "theirs", yours: "theirs", spot: "theirs" });
    await push(theirs);
    writeFiles(ours, { both: "ours", mine: "ours", "spot/file": "ours" });
    rmSync(join(ours, "dropped"));

    const pushed = await push(ours);
    expect(pushed.status).toBe(1);
    expect(pushed.json).toMatchObject({
      saved: 1,
      conflicts: [
        notice("dropped", "deleted in the folder"),
        notice("both", "both"),
        notice("spot/file", "in the way"),
      ],
    });
    expect((await push(ours, "--force")).status).toBe(0);

    writeFiles(theirs, { both: "theirs again", dropped: "theirs again" });
    const pulled = await pull(theirs);
    expect(pulled.status).toBe(1);
    expect(pulled.stderr).toContain("Conflict dropped: changed in the folder, deleted in the project");
    expect(snapshot(theirs)).toMatchObject({ both: "theirs again", dropped: "theirs again", mine: "ours" });
    expect((await pull(theirs, "--force")).status).toBe(0);
    expect(snapshot(theirs)).toEqual({ both: "ours", mine: "ours", yours: "theirs", "spot/file": "ours" });
  });

  test("is kept when it lands in the middle of a push", async () => {
    const { ours, theirs, projectId } = await pair("race", { raced: "0", calm: "0" });
    writeFiles(ours, { raced: "ours", calm: "ours" });
    const changes = [{ op: "write", path: "raced", content: "theirs", fileVersion: sha256("0") }];
    const env = await meddle(server, {
      async before(_, body) {
        if (body.includes('"raced"'))
          await server.call("workspace.files.apply", { projectId, generation: 1, changes });
      },
    });

    const pushed = await home.run(["push", ours, "--json"], { env });
    expect(pushed.json).toMatchObject({ saved: 1, conflicts: [notice("raced", "during this push")] });
    await pull(theirs);
    expect(snapshot(theirs)).toEqual({ raced: "theirs", calm: "ours" });
  });
});

describe("push", () => {
  test("skips what Git would, and what a project cannot hold, and says why", async () => {
    const source = home.folder("skips", {
      ".gitignore": "*.log\nbuild/\nout/\n",
      "sim.log": "",
      "SIM.LOG": "",
      "build/tracked.v": "",
      "build/junk.o": "",
      "out/junk.o": "",
      "ip/.gitignore": "!keep.log\n!out/\n/local\n",
      "ip/keep.log": "",
      "ip/out/kept.v": "",
      "ip/local": "",
      "ip/sub/local": "",
      "huge.bin": Buffer.alloc(MiB + 1),
      "back\\slash": "",
      "new\nline": "",
    });
    symlinkSync("x/".repeat(600), join(source, "long-link"));
    execFileSync("mkfifo", [join(source, "pipe")]);
    execFileSync("git", ["init", "--quiet"], { cwd: source });
    execFileSync("git", ["add", "--force", "build/tracked.v"], { cwd: source });

    const { json, stderr } = await push(source);
    const expected = [
      ...["sim.log", "build/junk.o", "out", "ip/local"].map((path) => notice(path, "ignored")),
      notice("huge.bin", "too large"),
      notice("back\\slash", "backslash"),
      notice("new\nline", "invalid path"),
      notice("long-link", "too large"),
      notice("pipe", "special file"),
    ];
    expect(json).toMatchObject({ saved: 7, skipped: expect.arrayContaining(expected) });
    expect(json.skipped).toHaveLength(expected.length);
    expect(stderr).toContain("Skipped new\\x0aline");
  });

  test("never takes a skipped file for a deletion", async () => {
    const source = home.folder("still-there", { grows: "small", "gen/a.v": "" });
    await push(source);
    writeFiles(source, { grows: Buffer.alloc(MiB + 1), ".gitignore": "gen/" });
    expect((await push(source)).json).toMatchObject({ saved: 1, deleted: 0 });
  });

  test("does not empty a project from a new folder in the old one's place", async () => {
    const source = home.folder("replaced", { old: "1" });
    await push(source);
    rmSync(source, { recursive: true });
    writeFiles(source, { new: "2" });
    expect((await push(source)).json).toMatchObject({ saved: 1, deleted: 0 });
  });
});

describe("pull", () => {
  test("never writes through a link, even with --force", async () => {
    const outside = home.folder("outside", { target: "untouched" });
    await push(home.folder("links", { "dir/target": "new", file: "new" }));
    const folder = home.folder("linked");
    symlinkSync(outside, join(folder, "dir"));
    symlinkSync(join(outside, "target"), join(folder, "file"));

    expect((await pull(folder, "--project", "links")).json).toMatchObject({
      conflicts: [notice("dir/target", "the link dir is in the way"), notice("file", "differs")],
    });
    await pull(folder, "--force");
    expect(snapshot(folder)).toEqual({ "dir/target": "new", file: "new" });
    expect(snapshot(outside)).toEqual({ target: "untouched" });
  });

  test("refuses a path that leaves the folder, and content that fails its hash", async () => {
    await push(home.folder("spoiled", { escape: "1", garbled: "2" }));
    const env = await meddle(server, {
      after: (url, reply) =>
        Buffer.from(url.endsWith("path=garbled") ? "3" : reply.toString().replace('"escape"', '"../escape"')),
    });
    const folder = home.folder("wary");
    const pulled = await home.run(["pull", folder, "--project", "spoiled", "--json"], { env });
    expect(pulled.status).toBe(1);
    expect(pulled.json).toMatchObject({
      skipped: [notice("../escape", "invalid")],
      failed: [{ path: "garbled" }],
    });
    expect(snapshot(folder)).toEqual({});
    expect(existsSync(join(home.path, "escape"))).toBe(false);
  });

  test("fails when the archive breaks off, and the next one finishes the job", async () => {
    const source = home.folder("cut", numberedFiles(100));
    await push(source);
    const env = await meddle(server, {
      after: (url, reply) => (url.includes("/archive") ? reply.subarray(0, 20_480) : reply),
    });
    const copy = join(home.path, "cut-copy");
    const broken = await home.run(["pull", copy, "--project", "cut"], { env });
    expect(broken).toMatchObject({ status: 1, stderr: expect.stringContaining("broke off") });
    expect((await pull(copy)).status).toBe(0);
    expect(snapshot(copy)).toEqual(snapshot(source));
  });

  test("deletes nothing after the project was reset", async () => {
    const source = home.folder("reset", { "top.sv": "precious" });
    const { projectId } = (await push(source)).json;
    await server.admin("projects/reset", { projectId, confirm: "reset" });
    expect((await pull(source)).json).toMatchObject({ deleted: 0 });
    expect(snapshot(source)).toEqual({ "top.sv": "precious" });
    expect((await push(source)).json).toMatchObject({ saved: 1 });
  });
});
