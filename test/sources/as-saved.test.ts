// Files as people save them give the clean file's result, or a message that names the cause.
import { expect, test } from "vitest";
import { apply, create, read, rewrite } from "../files/helpers.ts";
import { memorySources } from "../jobs/memory-sources.ts";
import { selectSources } from "../support/at-once.ts";
import { newProject, sha256, succeeded } from "../support/gateway.ts";
import { atManifest, moduleOf, setRtl } from "./helpers.ts";

const TOP = `// The top\n${moduleOf("top", "leaf")}`;
const DESIGN = { "rtl/top.sv": TOP, "rtl/leaf.v": moduleOf("leaf") };
const [COMPOSED, DECOMPOSED] = ["caf\u00e9", "cafe\u0301"];

const link = (path, target) => create(path, target, { mode: "symlink" });
const edit = (project, path, text, oldText, newText) =>
  project.call("workspace.files.edit", { path, fileVersion: sha256(text), edits: [{ oldText, newText }] });

async function listed(files, list, links = []) {
  const project = await newProject({ ...files, "files.f": list });
  if (links.length > 0) succeeded(await apply(project, links));
  await setRtl(project, { fileList: "files.f" });
  const { entries, warnings = [] } = succeeded(await atManifest(project, "sources.hierarchy"));
  return { states: entries.map(({ state }) => state), warnings };
}

test("a file whose lines end in carriage returns alone has lines, and keeps its ends", async () => {
  const text = TOP.replaceAll("\n", "\r");
  const project = await newProject({ "top.sv": text });
  expect((await atManifest(project, "sources.hierarchy")).entries.map(({ line }) => line)).toEqual([2, 3]);
  expect(
    (await atManifest(project, "sources.search", { query: "^ +leaf", regex: true })).matches,
  ).toMatchObject([{ line: 3, column: 1, preview: "  leaf u0 ();" }]);
  const { files } = await project.call("workspace.files.view", { files: [{ path: "top.sv", startLine: 4 }] });
  expect(files[0].text).toBe("4\tendmodule\n");
  succeeded(await edit(project, "top.sv", text, "();\nendmodule", "();\n  wire w;\nendmodule"));
  expect((await read(project, "top.sv")).content).toBe(text.replace("endmodule", "  wire w;\rendmodule"));
});

test("an edit that stray carriage returns defeat says so", async () => {
  const text = TOP.replaceAll("\n", "\r\r\n");
  const { error } = await edit(await newProject({ "top.sv": text }), "top.sv", text, "();\nendmodule", "");
  expect(error.message).toContain("stray carriage returns");
});

test("a file list finds a name in another letter case or Unicode form, unless two fit", async () => {
  const whole = { states: ["expanded", "expanded"], warnings: [] };
  expect(await listed(DESIGN, "+incdir+RTL\r\nRTL\\Top.SV\r\nrtl/LEAF.v")).toEqual(whole);
  const accented = { "top.sv": TOP, [`${DECOMPOSED}/leaf.v`]: moduleOf("leaf") };
  expect(await listed(accented, `top.sv -y ${COMPOSED}`)).toEqual(whole);
  expect((await listed({ ...DESIGN, "rtl/Leaf.v": "" }, "rtl/top.sv rtl/LEAF.v")).warnings).toEqual([
    expect.stringContaining("lacks: rtl/LEAF.v"),
  ]);
});

test.each([
  ["rtl/my leaf.v", [], 'needs quotes in a file list: "rtl/my leaf.v"'],
  ["rtl/leaf.vhd", [], "not read, since only Verilog and SystemVerilog are: rtl/leaf.vhd"],
  ["alias.v", [link("alias.v", "rtl/leaf.v")], "alias.v is a link, which is never followed"],
  ["ip/leaf.v", [link("ip", "rtl")], "ip is a link, which is never followed"],
])("a listed %s that is left out is explained", async (entry, links, cause) => {
  const files = { ...DESIGN, "rtl/my leaf.v": "", "rtl/leaf.vhd": "" };
  expect(await listed(files, `rtl/top.sv\n${entry}\n`, links)).toEqual({
    states: ["expanded", "missing"],
    warnings: expect.arrayContaining([expect.stringContaining(cause)]),
  });
});

test("a link is named, and its target is never taken for a source's text", async () => {
  const project = await newProject(DESIGN);
  const target = "../../ip/ram.v";
  succeeded(await apply(project, [link("rtl/ram.v", target), link("alias.v", "rtl/leaf.v")]));
  const isLink = expect.stringContaining("rtl/ram.v is a link");
  expect((await atManifest(project, "sources.hierarchy")).warnings).toEqual([isLink]);
  expect(await atManifest(project, "sources.search", { query: "ram" })).toMatchObject({
    matches: [],
    skippedPaths: ["alias.v", "rtl/ram.v"],
  });
  const files = [{ path: "rtl/ram.v", fileVersion: sha256(target) }];
  const { receipts } = await atManifest(project, "sources.replace", {
    query: "ram",
    replacement: "mem",
    files,
  });
  const view = await project.call("workspace.files.view", { files: [{ path: "rtl/ram.v" }] });
  expect(view.files[0].note).toContain("This is a link");
  await setRtl(project, { fileList: "rtl/ram.v" });
  const refusals = [
    receipts[0],
    await apply(project, [rewrite("rtl/ram.v", target, moduleOf("ram"))]),
    await project.call("sources.outline", { path: "rtl/ram.v" }),
    await atManifest(project, "sources.hierarchy"),
  ];
  for (const { error } of refusals) expect(error.message).toEqual(isLink);
  expect((await read(project, "rtl/ram.v")).content).toBe(target);
});

test("a path that only looks the same is told apart", async () => {
  const { error } = await read(await newProject({ [DECOMPOSED]: "" }), COMPOSED);
  expect(error.message).toContain("another Unicode form");
});

test.each([
  ["Inc/Defs.svh", "inc/defs.svh, with another letter case"],
  ["../INC/defs.svh", "inc/defs.svh, with another letter case"],
  ["inc\\defs.svh", "inc/defs.svh, with / for \\"],
  [`${COMPOSED}.svh`, "another Unicode form"],
])("the include or data file %s is traced to its spelling", (name, cause) => {
  const top = `module top;\n\`include "${name}"\ninitial $readmemh("${name}", m);\nendmodule\n`;
  const sources = memorySources({ "rtl/top.sv": top, "inc/defs.svh": "", [`${DECOMPOSED}.svh`]: "" });
  const { notes } = selectSources(sources, { operation: "simulate", top: "top" });
  expect(notes).toMatchObject([
    { code: "missing-data", message: expect.stringContaining(cause) },
    { code: "missing-include", message: expect.stringContaining(cause) },
  ]);
});
