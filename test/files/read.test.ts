import * as fc from "fast-check";
import { expect, test } from "vitest";
import { KiB } from "../../shared/base/limits.ts";
import { newProject, sha256 } from "../support/gateway.ts";
import { change, read, readChunks, rewrite, runs, stat } from "./helpers.ts";

test("reads a file with its version, size and manifestVersion", async () => {
  const project = await newProject({ "a.sv": "é\r\n" });
  expect(await read(project, "a.sv")).toMatchObject({
    encoding: "utf-8",
    content: "é\r\n",
    offset: 0,
    nextOffset: null,
    version: sha256("é\r\n"),
    byteLength: 4,
    manifestVersion: await project.manifestVersion(),
  });
});

test.each(["utf-8", "base64"])("an empty file is one empty chunk in %s", async (encoding) => {
  const chunks = await readChunks(await newProject({ empty: "" }), "empty", encoding);
  expect(chunks).toMatchObject([{ content: "", byteLength: 0, nextOffset: null }]);
});

test("a chunk is 16,384 code units of text, or 16,384 bytes before base64", async () => {
  const project = await newProject({ a: "é".repeat(2 * 16_384) });
  const offsets = async (encoding) => (await readChunks(project, "a", encoding)).map((chunk) => chunk.offset);
  expect(await offsets("utf-8")).toEqual([0, 16_384]);
  expect(await offsets("base64")).toEqual([0, 16_384, 32_768, 49_152]);
});

test("a byte-order mark stays, at the start of a file and of a stored chunk", async () => {
  const text = `\ufeff${"a".repeat(64 * KiB - 3)}\ufeffb`;
  const chunks = await readChunks(await newProject({ a: text }), "a");
  expect(chunks.map((chunk) => chunk.content).join("")).toBe(text);
});

test("after 16,383 letters, the first chunk ends before the emoji", async () => {
  const letters = "a".repeat(16_383);
  expect(await readChunks(await newProject({ a: `${letters}😀` }), "a")).toMatchObject([
    { content: letters, nextOffset: 16_383 },
    { content: "😀", nextOffset: null },
  ]);
});

test("a file with a Latin-1 comment asks for base64, which gives its bytes", async () => {
  const bytes = Buffer.from("// © Acme\nmodule a; endmodule\n", "latin1");
  const project = await newProject({ "a.v": bytes });
  const { error } = await read(project, "a.v");
  expect(error.code).toBe("FILE_REQUIRES_BASE64");
  expect(error.message).toMatch(/offset 0.*base64/);
  expect((await stat(project, "a.v")).encoding).toBe("base64");
  expect((await read(project, "a.v", { encoding: "base64" })).content).toBe(bytes.toString("base64"));
});

test("an offset may be the end, but not past it or inside a pair", async () => {
  const project = await newProject({ a: "a😀", empty: "" });
  for (const args of [{ offset: 3 }, { offset: 5, encoding: "base64" }]) {
    expect(await read(project, "a", args)).toMatchObject({ content: "", nextOffset: null });
  }
  const bad = [2, 4, -1, 0.5, 16_777_217].map((offset) => ({ offset }));
  for (const args of [...bad, { offset: 6, encoding: "base64" }, { path: "empty", offset: 1 }]) {
    expect((await read(project, "a", args)).error).toMatchObject({
      code: "INVALID_ARGUMENT",
      details: { argument: "offset" },
    });
  }
});

test("a later chunk shows that the file has changed", async () => {
  const [before, after] = ["a".repeat(20_000), "b".repeat(20_000)];
  const project = await newProject({ a: before });
  const { nextOffset } = await read(project, "a");
  const { manifestVersion } = await change(project, rewrite("a", before, after));
  const second = await read(project, "a", { offset: nextOffset });
  expect(second).toMatchObject({ version: sha256(after), manifestVersion });
});

test("stat describes a file without its content", async () => {
  const project = await newProject({ "a.sv": "é" });
  expect(await stat(project, "a.sv")).toEqual({
    projectId: project.projectId,
    generation: 1,
    path: "a.sv",
    version: sha256("é"),
    byteLength: 2,
    mode: "file",
    updatedAt: expect.stringMatching(/^20\d\d-\d\d-\d\dT[\d:.]+Z$/),
    encoding: "utf-8",
    manifestVersion: await project.manifestVersion(),
  });
});

test("joined chunks give back the exact bytes, across the borders of stored chunks", async () => {
  const project = await newProject();
  const unit = fc.string({ unit: fc.constantFrom("a", "é", "€", "😀", "\ufeff", "\r\n"), minLength: 1 });

  async function roundTrips(pattern, shift, offset) {
    const text = "x".repeat(shift) + pattern.repeat(Math.ceil((130 * KiB) / Buffer.byteLength(pattern)));
    const bytes = Buffer.from(text);
    const binary = Buffer.concat([bytes, Buffer.of(0xff)]);
    const path = crypto.randomUUID();
    await project.add({ [path]: text, [`${path}.bin`]: binary });

    const joined = async (file, encoding) =>
      Buffer.concat(
        (await readChunks(project, file, encoding)).map((each) => Buffer.from(each.content, encoding)),
      );
    const whole = await Promise.all([
      joined(path, "utf-8"),
      joined(path, "base64"),
      joined(`${path}.bin`, "base64"),
    ]);
    expect(whole.map(sha256)).toEqual([bytes, bytes, binary].map(sha256));
    const { content } = await read(project, path, { encoding: "base64", offset });
    expect(content).toBe(bytes.subarray(offset, offset + 16_384).toString("base64"));
  }

  const nearBorder = fc.integer({ min: 64 * KiB - 4, max: 64 * KiB + 1 });
  await fc.assert(fc.asyncProperty(unit, fc.nat(3), nearBorder, roundTrips), runs(10));
});
