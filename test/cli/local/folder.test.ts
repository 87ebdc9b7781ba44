import { execFileSync } from "node:child_process";
import {
  appendFileSync,
  chmodSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { apply, create, listPages, listPaths, move, read, remove, rewrite } from "../../files/helpers.ts";
import { sha256, succeeded } from "../../support/gateway.ts";
import { newFolder, servedCheckout, serveFolder, WRITE } from "./helpers.ts";

test("a link that points outside is never followed", async () => {
  const outside = newFolder();
  writeFileSync(join(outside, "secret.sv"), "module secret; endmodule");
  const target = join(outside, "secret.sv");
  const local = await servedCheckout({
    out: { target: outside },
    "file.sv": { target },
    repo: { target: ".git" },
    "rtl/secret.sv": "",
  });
  expect(await read(local, "file.sv")).toMatchObject({ content: target });
  for (const path of ["out/secret.sv", "repo/config"]) {
    expect((await read(local, path)).error.code).toBe("FILE_NOT_FOUND");
    expect((await apply(local, [create(path, "x")])).error.code).toBe("PATH_CONFLICT");
  }
  const manifestVersion = await local.manifestVersion();
  expect(await local.call("sources.search", { query: "endmodule", manifestVersion })).toMatchObject({
    matches: [],
  });
  succeeded(await apply(local, [rewrite("file.sv", target, "plain", { mode: "file" })]));

  // A folder that was listed becomes a link.
  rmSync(join(local.folder, "rtl"), { recursive: true });
  symlinkSync(outside, join(local.folder, "rtl"));
  expect((await read(local, "rtl/secret.sv")).error.code).toBe("FILE_NOT_FOUND");
  expect(await listPaths(local)).toEqual(["file.sv", "out", "repo", "rtl"]);
  expect(readdirSync(outside)).toEqual(["secret.sv"]);
  expect(readFileSync(target, "utf8")).toBe("module secret; endmodule");
});

test("an edit made behind its back is seen by the very next call", async () => {
  const local = await servedCheckout({ "rtl/a.sv": "00" });
  const place = join(local.folder, "rtl/a.sv");
  for (let round = 10; round < 60; round++) {
    // Neither its size nor its time of change tells.
    writeFileSync(place, String(round));
    utimesSync(place, 1000, 1000);
    const [{ files }] = await listPages(local);
    expect(files).toMatchObject([{ version: sha256(String(round)) }]);
  }
  const manifestVersion = await local.manifestVersion();
  writeFileSync(place, "edited");
  expect((await apply(local, [rewrite("rtl/a.sv", "59", "x")])).error.code).toBe("FILE_VERSION_CONFLICT");
  expect((await apply(local, [create("b", "")], { manifestVersion })).error.code).toBe("MANIFEST_CONFLICT");

  renameSync(join(local.folder, "rtl"), join(local.folder, "hw"));
  local.write({ "hw/deep/er/b.sv": "" });
  expect(await listPaths(local)).toEqual(["hw/a.sv", "hw/deep/er/b.sv"]);
  local.write({ "hw/deep/er/c.sv": "", "hw/a.sv": null });
  expect(await listPaths(local)).toEqual(["hw/deep/er/b.sv", "hw/deep/er/c.sv"]);
  expect(await local.manifestVersion()).toBe(await (await serveFolder(local.folder)).manifestVersion());

  rmSync(local.folder, { recursive: true });
  local.write({ "fresh.sv": "" });
  expect(await listPaths(local)).toEqual(["fresh.sv"]);
});

test("the listing follows Git's ignore rules as they change, and an ignored file is not overwritten unseen", async () => {
  const local = await servedCheckout({ "kept.log": "" });
  local.write({ ".gitignore": "*.log\nbuild/\n", "run.log": "old", "build/a": "", "build/b": "", notes: "" });
  expect(await listPaths(local)).toEqual([".gitignore", "kept.log", "notes"]);
  expect((await apply(local, [create("run.log", "new")])).error.code).toBe("FILE_VERSION_CONFLICT");
  expect((await apply(local, [create("build", "")])).error.code).toBe("PATH_CONFLICT");
  local.git("add", "--force", "build/a");
  expect(await listPaths(local)).toEqual([".gitignore", "build/a", "kept.log", "notes"]);
  appendFileSync(join(local.folder, ".git/info/exclude"), "notes\n");
  expect(await listPaths(local)).toEqual([".gitignore", "build/a", "kept.log"]);
  local.write({ ".gitignore": "" });
  expect(await listPaths(local)).toEqual([".gitignore", "build/a", "build/b", "kept.log", "run.log"]);
});

test("a write keeps the mode, and a change that the disk refuses is taken back", async () => {
  const local = await servedCheckout({ "a.sh": "a", "dir/b": "b" });
  const modeOf = (path) => statSync(join(local.folder, path)).mode & 0o777;
  chmodSync(join(local.folder, "a.sh"), 0o750);
  chmodSync(join(local.folder, "dir/b"), 0o600);
  const { ino } = statSync(join(local.folder, "a.sh"));
  succeeded(await apply(local, [rewrite("a.sh", "a", "A"), move("dir/b", "b", "dir/c")]));
  expect([modeOf("a.sh"), modeOf("dir/c")]).toEqual([0o750, 0o600]);
  expect(statSync(join(local.folder, "a.sh")).ino).not.toBe(ino);

  const before = await local.manifestVersion();
  const changes = [
    rewrite("a.sh", "A", "lost"),
    remove("dir/c", "b"),
    create("dir", ""),
    create("new/d", ""),
    create("n".repeat(300), ""),
  ];
  expect((await apply(local, changes)).error).toMatchObject({ code: "INVALID_PATH", applied: "no" });
  expect(await local.manifestVersion()).toBe(before);
  expect(readdirSync(local.folder)).toEqual([".git", "a.sh", "dir"]);
  expect([modeOf("a.sh"), modeOf("dir/c")]).toEqual([0o750, 0o600]);
});

test("pipes, huge files, huge calls and Bondpad's own data stop nothing", async () => {
  const folder = newFolder();
  execFileSync("mkfifo", [join(folder, "pipe")]);
  writeFileSync(join(folder, "wave.vcd"), "");
  truncateSync(join(folder, "wave.vcd"), 9 << 20);
  const local = await serveFolder(folder, WRITE, { variables: { XDG_STATE_HOME: folder } });
  expect((await apply(local, [create("a", "x".repeat(13 << 20))])).error.code).toBe("REQUEST_TOO_LARGE");
  const [{ files, projectId }] = await listPages(local);
  expect(files).toMatchObject([{ path: "wave.vcd", oversize: true, version: sha256(Buffer.alloc(9 << 20)) }]);
  for (const path of ["pipe", `bondpad/local/${projectId}.sqlite`]) {
    expect((await read(local, path)).error.code).toBe("FILE_NOT_FOUND");
    expect((await apply(local, [create(path, "")])).error.code).toBe("PATH_CONFLICT");
  }
});
