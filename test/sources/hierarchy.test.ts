import { describe, expect, test } from "vitest";
import { wireCost } from "../../shared/base/response-budget.ts";
import { newProject, sha256, succeeded } from "../support/gateway.ts";
import { pushedInto } from "../support/git.ts";
import { atManifest, moduleOf, numbered, setRtl } from "./helpers.ts";

const hierarchy = (project, args) => atManifest(project, "sources.hierarchy", args);
const of = async (files, args) => hierarchy(await newProject(files), args);
const drawn = ({ entries }) => entries.map(({ depth, module, state }) => `${depth} ${module} ${state}`);

test("a source that came through Git and is too large to read is named", async () => {
  const project = await newProject();
  await pushedInto(project, {
    "top.sv": moduleOf("top", "rom"),
    "rom.v": moduleOf("rom").padEnd(2 ** 20 + 1),
  });
  const reply = await hierarchy(project);
  expect([drawn(reply), reply.warnings]).toEqual([
    ["0 top expanded", "1 rom missing"],
    [expect.stringContaining("rom.v is over 1 MiB")],
  ]);
});

test("entries come depth first, with a module's children under its first occurrence only", async () => {
  const reply = await of({
    "soc.sv": moduleOf("soc", "core", "vendor_pll", "core", "bus", "latch"),
    "core.V": Buffer.from(`// \xa9\r\n${moduleOf("core", "alu", "soc_loop")}`, "latin1"),
    "rest.sv": `${moduleOf("alu")}${moduleOf("soc_loop", "core")}interface bus; endinterface primitive latch (q); endprimitive`,
    "ignored.svh": moduleOf("vendor_pll"),
  });
  expect(drawn(reply)).toEqual([
    "0 soc expanded",
    "1 core expanded",
    "2 alu expanded",
    "2 soc_loop expanded",
    "3 core repeated",
    "1 vendor_pll missing",
    "1 core repeated",
    "1 bus expanded",
  ]);
  expect(reply).toMatchObject({
    root: "soc",
    totalNodes: 8,
    nextOffset: null,
    candidates: [],
    duplicates: [],
  });
  expect(reply.entries[1]).toMatchObject({
    instance: "u0",
    path: "soc.sv",
    line: 2,
    declaredAt: { path: "core.V", line: 2 },
  });
});

test("nothing shows below depth 6", async () => {
  const reply = await of(numbered(9, (index) => [`${index}.v`, moduleOf(`m${index}`, `m${index + 1}`)]));
  expect(drawn(reply).slice(-2)).toEqual(["5 m5 expanded", "6 m6 deep"]);
});

test("an edit shows in the next call", async () => {
  const project = await newProject({ "a.v": moduleOf("a", "b") });
  succeeded(await hierarchy(project));
  succeeded(await project.write("a.v", moduleOf("a", "c"), { fileVersion: sha256(moduleOf("a", "b")) }));
  expect(drawn(await hierarchy(project))).toEqual(["0 a expanded", "1 c missing"]);
});

test("a workspace without modules has no root", async () => {
  expect(await of({ "README.md": "module a; endmodule" })).toMatchObject({
    root: null,
    entries: [],
    totalNodes: 0,
  });
});

test("a glob that chooses no file says so", async () => {
  expect((await of({ "rtl/a.v": moduleOf("a") }, { glob: "rtl" })).warnings).toEqual([
    expect.stringContaining("rtl/**"),
  ]);
});

const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

test("sources and lists saved as UTF-16 are read", async () => {
  const project = await newProject({
    "all.f": utf16("a.v\r\nb.v\r\n"),
    "a.v": utf16(moduleOf("a", "b")),
    "b.v": utf16(moduleOf("b")).swap16(),
  });
  await setRtl(project, { fileList: "all.f" });
  expect(drawn(await hierarchy(project))).toEqual(["0 a expanded", "1 b expanded"]);
});

test("the longest names and paths stay within the response cap", async () => {
  const name = (index) => `\\${index}${'"'.repeat(1020)} `;
  const children = Array.from({ length: 20 }, (_, index) => name(index + 10));
  const text = [0, 1, 2].map((index) => moduleOf(name(index), ...children)).join("");
  const project = await newProject({
    ...numbered(5, (index) => [`${index}${'"'.repeat(1000)}.v`, text]),
    "a.f": [1, 2, 3, 4, 5].map((index) => `${index}${"\u0001".repeat(200)}.v`).join(" "),
  });
  await setRtl(project, { sources: ["."], fileList: "a.f" });
  expect(wireCost(succeeded(await hierarchy(project)))).toBeLessThan(127 * 1024);
});

describe("the default root", () => {
  test.each([
    [
      "is the first candidate by path and position",
      { "b.v": moduleOf("a"), "a.v": moduleOf("z") + moduleOf("y") },
      "z",
    ],
    [
      "is a preferred one, first by name",
      { "a.v": moduleOf("a") + moduleOf("z_top"), "b.v": moduleOf("b_TOP") },
      "b_TOP",
    ],
    ["may be under a folder named top", { "a.v": moduleOf("a"), "top/z.v": moduleOf("z") }, "z"],
    [
      "is not a top that something instantiates",
      { "a.v": moduleOf("core_top") + moduleOf("soc", "core_top") },
      "soc",
    ],
    ["is any module when all are instantiated", { "a.v": moduleOf("a", "b") + moduleOf("b", "a") }, "a"],
    ["may instantiate itself", { "a.v": moduleOf("leaf") + moduleOf("tree", "tree", "leaf") }, "tree"],
    [
      "ignores an unused duplicate's instances",
      { "a.v": moduleOf("z") + moduleOf("a"), "b.v": moduleOf("a", "z") },
      "z",
    ],
    [
      "is no interface and no bound checker",
      { "a.sv": `interface i; endinterface ${moduleOf("c")}bind z c u (); ${moduleOf("z")}` },
      "z",
    ],
  ])("%s", async (_, files, root) => {
    expect((await of(files)).root).toBe(root);
  });

  test("comes with the ten largest other designs, and the duplicates", async () => {
    const others = numbered(12, (index) => [
      `m${index}.v`,
      moduleOf(`m${index}`, ...Array.from({ length: index }, () => "cell")),
    ]);
    const { candidates, duplicates } = await of({
      ...others,
      "top.v": moduleOf("top"),
      "z/top.v": moduleOf("top"),
    });
    expect(candidates.map(({ nodes }) => nodes)).toEqual([12, 11, 10, 9, 8, 7, 6, 5, 4, 3]);
    expect(candidates[0]).toEqual({ module: "m11", path: "m11.v", nodes: 12 });
    expect(duplicates).toEqual([{ module: "top", paths: ["top.v", "z/top.v"] }]);
  });

  test("gives way to rtl.top, and that to root", async () => {
    const project = await newProject({
      "a.v": moduleOf("top", "core") + moduleOf("core", "alu") + moduleOf("alu"),
    });
    await setRtl(project, { top: "core" });
    expect([(await hierarchy(project)).root, (await hierarchy(project, { root: "alu" })).root]).toEqual([
      "core",
      "alu",
    ]);
    expect((await hierarchy(project, { root: "Core" })).error).toMatchObject({
      code: "NOT_FOUND",
      details: { nearest: "core" },
    });
  });
});

test("testbenches are left out unless they are asked for", async () => {
  const names = ["tb", "TB_a", "a_tb", "testbench2", "a_testbench"];
  const paths = [
    ...names.map((name) => `${name}.sv`),
    ...["tb", "Test", "tests", "testbench", "x/bench", "DV"].map((folder) => `${folder}/a.v`),
  ];
  const project = await newProject({
    ...Object.fromEntries(paths.map((path, index) => [path, moduleOf(`m${index}`, "dut")])),
    "z.v": names.map((name) => moduleOf(name, "dut")).join("") + moduleOf("dut") + moduleOf("tbl"),
  });
  expect(await hierarchy(project)).toMatchObject({ root: "dut", candidates: [{ module: "tbl" }] });
  expect((await hierarchy(project, { root: "tb" })).error.message).toContain("includeTestbenches");
  expect(drawn(await hierarchy(project, { root: "tb", includeTestbenches: true }))).toEqual([
    "0 tb expanded",
    "1 dut expanded",
  ]);
});

test("pages join into the whole tree", async () => {
  const project = await newProject({ "a.v": moduleOf("top", ...Array.from({ length: 70 }, () => "cell")) });
  const [first, second] = [await hierarchy(project), await hierarchy(project, { offset: 50 })];
  expect([first.nextOffset, second.nextOffset, second.entries[0].instance, second.entries.length]).toEqual([
    50,
    null,
    "u49",
    21,
  ]);
  expect(second.snapshotSha256).toBe(first.snapshotSha256);
  expect((await hierarchy(project, { offset: 72 })).error.code).toBe("INVALID_ARGUMENT");
});

const cells = (count) => Array.from({ length: count }, () => "cell");

test.each([
  ["500 files", numbered(500, (index) => [`big/${index}.v`, ""])],
  ["16 MiB", numbered(16, (index) => [`big/${index}.v`, " ".repeat(1 << 20)])],
  ["4,000 instances", { "big/a.v": moduleOf("other", ...cells(4001)) }],
  ["2,000 nodes", { "big/a.v": moduleOf("a_top", ...cells(2000)) }],
])("more than %s is refused, with how to narrow it", async (limit, files) => {
  const project = await newProject({ "rtl/top.v": moduleOf("top") });
  for (const part of limit === "16 MiB"
    ? Object.entries(files).map((file) => Object.fromEntries([file]))
    : [files])
    await project.add(part);
  const { error } = await hierarchy(project);
  expect(error).toMatchObject({
    code: "COMPLEXITY_LIMIT_EXCEEDED",
    message: expect.stringMatching(`${limit}.*glob.*rtl.sources`),
  });
  expect((await hierarchy(project, { glob: "rtl/**" })).root).toBe("top");
});

test("a 1 MiB line and 100,000 nested brackets are read", async () => {
  const nested = `module top; assign x = ${"(".repeat(100_000)}${")".repeat(100_000)}; line u (); endmodule`;
  const line = `module line; ${"wire a; ".repeat(131_000)} leaf u (); endmodule`;
  expect(drawn(await of({ "a.v": nested, "b.v": line }))).toEqual([
    "0 top expanded",
    "1 line expanded",
    "2 leaf missing",
  ]);
});

describe("the rtl settings", () => {
  const FILES = Object.fromEntries(
    ["rtl/a", "rtl/old/b", "lib/c", "sim/d", "ip/my core/e"].map((path) => [
      `${path}.v`,
      moduleOf(path.at(-1)),
    ]),
  );

  async function modulesWith(rtl, lists = {}) {
    const project = await newProject({ ...FILES, ...lists });
    await setRtl(project, rtl);
    const reply = await hierarchy(project);
    return {
      ...reply,
      modules:
        reply.error ??
        [reply.root, ...reply.candidates.map(({ module }) => module)]
          .toSorted((a, b) => a.localeCompare(b))
          .join(""),
    };
  }

  test("choose files by globs and folders", async () => {
    expect((await modulesWith({ sources: ["rtl", "lib/*.v"], exclude: ["old"] })).modules).toBe("ac");
  });

  test("take ./ as the whole project", async () => {
    expect((await modulesWith({ sources: ["./"] })).modules).toBe("abcde");
  });

  test("choose files by a list, as simulators read it", async () => {
    const lists = {
      "sim/all.f": Buffer.concat([
        Buffer.from(
          "\ufeff// rtl/old/b.v\r\n+incdir+${ROOT}/rtl+lib +define+A=1 -top a -Wall \\\r\n${ROOT}\\rtl\\a.v # rtl/old/b.v ",
        ),
        Buffer.from("\xa9\r\n/* rtl/old/b.v\n*/ -y $(LIB) -F ../ip/ip.f -f sim/all.f gone.v", "latin1"),
      ]),
      "ip/ip.f": '"my core/e.v"',
    };
    expect(
      await modulesWith({ fileList: "sim/all.f", variables: { ROOT: "", LIB: "./lib/" } }, lists),
    ).toMatchObject({
      modules: "ace",
      warnings: [expect.stringMatching(/names 1 that the project lacks: gone.v$/)],
    });
  });

  test("say which variable or list is missing", async () => {
    expect(
      (await modulesWith({ fileList: "a.f" }, { "a.f": "$CORE/a.v ${CORE}/$(CFG).v" })).error,
    ).toMatchObject({
      code: "INVALID_ARGUMENT",
      details: { variables: ["CORE", "CFG"] },
    });
    expect((await modulesWith({ fileList: "a.f" })).error).toMatchObject({
      code: "FILE_NOT_FOUND",
      message: expect.stringContaining("rtl.fileList"),
    });
  });
});
