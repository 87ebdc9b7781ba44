import { beforeAll, describe, expect, test } from "vitest";
import { newProject } from "../support/gateway.ts";
import { change, contents, listPaths, move, read, stat } from "./helpers.ts";

describe("the form of a path", () => {
  let project;
  beforeAll(async () => {
    project = await newProject({ "rtl/top.sv": "top" });
  });

  test.each(["rtl\\top.sv", "./rtl/./top.sv", "rtl//top.sv", "rtl/top.sv/", ".\\rtl\\\\top.sv"])(
    "%s names rtl/top.sv",
    async (path) => {
      expect(await read(project, path)).toMatchObject({ path: "rtl/top.sv", content: "top" });
    },
  );

  test.each([
    "/rtl/a.sv",
    "\\rtl\\a.sv",
    "C:\\rtl\\a.sv",
    "./C:/a.sv",
    "..",
    "../a.sv",
    "rtl/../a.sv",
    "rtl\\..\\a.sv",
    "a\0.sv",
    "a\n.sv",
    "a\u007f.sv",
    "a\u0085.sv",
    "a\ud800.sv",
    ".git",
    ".git/config",
    "ip/.GiT/config",
    ".",
    "./",
  ])("%j cannot be written, read or renamed to", async (path) => {
    const replies = [
      await project.write(path, "x"),
      await read(project, path),
      await change(project, move("rtl/top.sv", "top", path)),
    ];
    expect(replies.map((reply) => reply.error?.code)).toEqual(Array(3).fill("INVALID_PATH"));
    expect(await listPaths(project)).toEqual(["rtl/top.sv"]);
  });
});

test("names that only resemble reserved ones are kept as given", async () => {
  const files = { ".gitignore": "1", "a.git/b": "2", "a..b": "3", "...": "4", " a b ": "5", "%_*": "6" };
  expect(await contents(await newProject(files))).toEqual(files);
});

test("a path may have 1,024 bytes, however few characters they make", async () => {
  const project = await newProject();
  const longest = "é".repeat(512);
  expect(await project.write(`./${longest}`, "x")).toMatchObject({ path: longest });
  expect((await project.write(`${longest}a`, "x")).error.code).toBe("INVALID_PATH");
});

test("paths that differ in letter case or Unicode form are different files", async () => {
  const files = { "top.sv": "1", "Top.sv": "2", "caf\u00e9.sv": "3", "cafe\u0301.sv": "4" };
  expect(await contents(await newProject(files))).toEqual(files);
});

describe("a missing file", () => {
  test.each([
    ["letter case", "RTL/Top.SV", "rtl/top.sv"],
    ["Unicode form", "cafe\u0301.sv", "caf\u00e9.sv"],
    ["folder", "top.sv", "rtl/top.sv"],
  ])("names the path that differs in %s", async (_, asked, saved) => {
    const { error } = await read(await newProject({ [saved]: "", "other.sv": "" }), asked);
    expect(error).toMatchObject({ code: "FILE_NOT_FOUND", details: { nearPaths: [saved] } });
    expect(error.message).toContain(saved);
  });

  test("names three near paths at most, the nearest first", async () => {
    const project = await newProject({ "a/t.sv": "", "b/t.sv": "", "c/t.sv": "", "rtl/T.sv": "" });
    const { nearPaths } = (await stat(project, "rtl/t.sv")).error.details;
    expect(nearPaths).toEqual(["rtl/T.sv", "a/t.sv", "b/t.sv"]);
  });

  test("is called a folder if it is one", async () => {
    const { error } = await read(await newProject({ "rtl/top.sv": "" }), "rtl");
    expect(error).toMatchObject({ code: "FILE_NOT_FOUND", message: expect.stringContaining("a folder") });
  });
});

test("a file and a folder cannot share a path", async () => {
  const project = await newProject({ "rtl/core/top.sv": "top", spare: "spare" });
  for (const path of ["rtl", "rtl/core", "rtl/core/top.sv/a", "rtl/core/top.sv/a/b"]) {
    expect((await project.write(path, "x")).error.code).toBe("PATH_CONFLICT");
    expect((await change(project, move("spare", "spare", path))).error.code).toBe("PATH_CONFLICT");
  }
  expect(await project.write("rtl/cor", "x")).toMatchObject({ path: "rtl/cor" });
});
