import { expect, test } from "vitest";
import { MiB } from "../../shared/base/limits.ts";
import { maxFileBytes } from "../../shared/files/size-rules.ts";
import { newProject, sha256 } from "../support/gateway.ts";
import { change, listPaths, move, read, replace, stat, writeBytes } from "./helpers.ts";

const HASH = sha256("");

test.each([
  ["rtl/top.sv", 1],
  ["layout/chip.gds", 4],
  ["CHIP.GdsII", 4],
  ["alcad/documents/fab-scene/die.alcad-fab-scene.json", 4],
  ["rtl/schematic/results/<sha256>.json", 2],
  ["evolve/analysis/results/<sha256>.json", 8],
  ["alcad/circuit/rlc/results/<sha256>.json", 8],
  ["alcad/circuit/digital/results/<sha256>.json", 8],
])("%s holds %i MiB, and not a byte more", async (pattern, mebibytes) => {
  const project = await newProject();
  const limit = mebibytes * MiB;
  const [largest, tooLarge] = [Buffer.alloc(limit, "a"), Buffer.alloc(limit + 1, "a")];
  const pathFor = (bytes) => pattern.replace("<sha256>", sha256(bytes));

  const refused = await writeBytes(project, pathFor(tooLarge), tooLarge);
  expect(refused.error).toMatchObject({ code: "FILE_TOO_LARGE", details: { limit } });
  const path = pathFor(largest);
  expect(await writeBytes(project, path, largest)).toMatchObject({ version: sha256(largest) });
  expect(await stat(project, path)).toMatchObject({ byteLength: limit });
  const end = await read(project, path, { encoding: "base64", offset: limit - 3 });
  expect(end).toMatchObject({ content: btoa("aaa"), nextOffset: null });
});

test.each([
  "chip.gds.txt",
  "chipgds",
  "alcad/documents/fab-scene/a/die.alcad-fab-scene.json",
  "rtl/schematic/results/latest.json",
  `old/rtl/schematic/results/${HASH}.json`,
  `alcad/circuit/analog/results/${HASH}.json`,
])("%s has the ordinary limit", (path) => {
  expect(maxFileBytes(path)).toBe(MiB);
});

test("the limit of text counts bytes, not characters", async () => {
  const project = await newProject();
  expect(await project.write("a.sv", "é".repeat(MiB / 2))).toMatchObject({ byteLength: MiB });
  expect((await project.write("b.sv", `${"é".repeat(MiB / 2)}a`)).error.code).toBe("FILE_TOO_LARGE");
});

test("text over 1 MiB needs base64 on a path that allows more", async () => {
  const text = `${"a".repeat(MiB)}b`;
  const project = await newProject({ "chip.gds": text });
  const { error } = await read(project, "chip.gds");
  expect(error.code).toBe("FILE_REQUIRES_BASE64");
  expect(error.message).toMatch(/offset 0.*base64/);
  expect((await stat(project, "chip.gds")).encoding).toBe("base64");
  expect((await project.write("other.gds", text)).error.code).toBe("FILE_REQUIRES_BASE64");
  expect((await change(project, replace("chip.gds", text, "b", ""))).error.code).toBe("FILE_REQUIRES_BASE64");
});

test("a rename checks the limit of the new path", async () => {
  const bytes = Buffer.alloc(MiB + 1);
  const project = await newProject({ "chip.gds": bytes });
  expect((await change(project, move("chip.gds", bytes, "chip.bin"))).error.code).toBe("FILE_TOO_LARGE");
  expect(await change(project, move("chip.gds", bytes, "b.gdsii"))).toMatchObject({ path: "b.gdsii" });
});

test("reads and metadata refuse a saved file that is over its path's limit", async () => {
  const project = await newProject({ "chip.gds": Buffer.alloc(MiB + 1) });
  await project.sql("UPDATE files SET path = 'chip.bin'");
  expect((await read(project, "chip.bin", { encoding: "base64" })).error.code).toBe("FILE_TOO_LARGE");
  expect((await stat(project, "chip.bin")).error.code).toBe("FILE_TOO_LARGE");
});

test("an analysis result is named by its content, on write, rename and edit", async () => {
  const project = await newProject({ draft: "{}" });
  const [right, wrong] = [sha256("{}"), HASH].map((hash) => `evolve/analysis/results/${hash}.json`);
  const { error } = await project.write(wrong, "{}");
  expect(error).toMatchObject({ code: "INVALID_PATH", message: expect.stringContaining(right) });
  expect((await change(project, move("draft", "{}", wrong))).error.code).toBe("INVALID_PATH");
  await change(project, move("draft", "{}", right));
  expect((await change(project, replace(right, "{}", "{", "{ "))).error.code).toBe("INVALID_PATH");
  expect(await listPaths(project)).toEqual([right]);
});
