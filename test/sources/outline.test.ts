import { expect, test } from "vitest";
import { wireCost } from "../../shared/base/response-budget.ts";
import { newProject, succeeded } from "../support/gateway.ts";
import { callTool, mcpClient } from "../support/mcp.ts";
import { moduleOf, numbered, setRtl } from "./helpers.ts";

const FILES = {
  "rtl/fifo.sv":
    "package sizes; localparam D = 4; endpackage\nmodule fifo #(parameter int W = 8) (input logic [W-1:0] d, output q);\n  ram u_ram ();\nendmodule\n",
  "rtl/top.sv": moduleOf("top", "fifo"),
  "tb/checks.sv": "bind top fifo u_spy (.*);",
};

test("a module's outline gives its ports, parameters and instances, and where it is used", async () => {
  const { organization, projectId } = await newProject(FILES);
  const { modules } = await callTool(await mcpClient(organization.owner), "sources_outline", {
    projectId,
    generation: 1,
    module: "fifo",
  });
  expect(modules).toEqual([
    {
      name: "fifo",
      kind: "module",
      path: "rtl/fifo.sv",
      line: 2,
      endLine: 4,
      parameters: [{ name: "W", type: "int", default: "8" }],
      ports: [
        { name: "d", direction: "input", type: "logic [W-1:0]" },
        { name: "q", direction: "output", type: "" },
      ],
      instances: [{ instance: "u_ram", module: "ram", line: 3 }],
      instantiatedIn: [
        { module: "top", instance: "u0", path: "rtl/top.sv", line: 2 },
        { module: "top", instance: "u_spy", path: "tb/checks.sv", line: 1, bind: true },
      ],
    },
  ]);
});

test("a path gives all that its file declares, whatever the settings leave out", async () => {
  const project = await newProject(FILES);
  await setRtl(project, { exclude: ["fifo.sv"] });
  expect((await project.call("sources.outline", { path: "rtl/fifo.sv" })).modules).toMatchObject([
    { kind: "package" },
    { name: "fifo" },
  ]);
  expect((await project.call("sources.outline", { module: "fifo" })).error.message).toContain("rtl settings");
});

test.each([
  [{}, "INVALID_ARGUMENT"],
  [{ module: "fifo", path: "rtl/fifo.sv" }, "INVALID_ARGUMENT"],
  [{ module: "FIFO" }, "NOT_FOUND"],
  [{ path: "fifo.sv" }, "FILE_NOT_FOUND"],
])("%j is %s", async (args, code) => {
  expect((await (await newProject(FILES)).call("sources.outline", args)).error.code).toBe(code);
});

test("it works in a project too large for a hierarchy, and gives every duplicate", async () => {
  const project = await newProject({
    ...numbered(600, (index) => [`ip/${index}.v`, moduleOf(`m${index}`)]),
    ...FILES,
    "z.v": moduleOf("fifo"),
  });
  expect((await project.call("sources.outline", { module: "fifo" })).modules).toMatchObject([
    { path: "rtl/fifo.sv" },
    { path: "z.v" },
  ]);
});

test("a module too large for one reply continues on the next page", async () => {
  const names = Array.from({ length: 1500 }, (_, index) => `port_${index}`);
  const project = await newProject({
    "a.v": `${moduleOf("first")}module wide (input ${names.join()}); cell u (); endmodule ${moduleOf("last")}`,
  });
  const parts = [];
  for (let offset = 0; offset !== null;) {
    const page = succeeded(await project.call("sources.outline", { path: "a.v", offset }));
    parts.push(...page.modules);
    offset = page.nextOffset;
  }
  expect(parts.filter((part) => !part.continued).map((part) => part.name)).toEqual(["first", "wide", "last"]);
  expect(parts.flatMap((part) => part.ports.map((port) => port.name))).toEqual(names);
  expect(parts.flatMap((part) => part.instances)).toHaveLength(1);
});

test("a page of many small modules stays within the response cap", async () => {
  const modules = Array.from({ length: 500 }, (_, index) => moduleOf("m".repeat(60) + index));
  const project = await newProject({ "a.v": modules.join("") });
  expect(wireCost(succeeded(await project.call("sources.outline", { path: "a.v" })))).toBeLessThan(
    127 * 1024,
  );
});

test("a name declared in very many files shows the first hundred", async () => {
  const project = await newProject(numbered(101, (index) => [`${index}.v`, moduleOf("m")]));
  const { modules, warnings } = await project.call("sources.outline", { module: "m" });
  expect([modules.length, warnings]).toEqual([100, [expect.stringContaining("first 100")]]);
});
