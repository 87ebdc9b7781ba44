import { expect, test } from "vitest";
import { newOrganization, newProject, sha256, succeeded } from "../support/gateway.ts";
import { callTool, mcpClient } from "../support/mcp.ts";
import { moduleOf } from "./helpers.ts";

const pathsFor = async (who, query) =>
  succeeded(await who.call("search", { query })).results.map(({ id }) => id.slice(37));

test("search and fetch have exactly the shapes that ChatGPT needs", async () => {
  const { organization, projectId } = await newProject({ "rtl/my #1.sv": moduleOf("uart") });
  const client = await mcpClient(organization.owner, "/mcp/read");
  const document = {
    id: expect.any(String),
    title: "rtl/my #1.sv (chip)",
    url: `${organization.origin}/console/projects/${projectId}/files/rtl/my%20%231.sv`,
  };
  const found = await callTool(client, "search", { query: "uart" });
  expect(found).toEqual({ results: [document] });
  expect(await callTool(client, "fetch", { id: found.results[0].id })).toEqual({
    ...document,
    text: moduleOf("uart"),
    metadata: expect.objectContaining({ nextId: null }),
  });

  const { tools } = await client.listTools();
  const argumentsOf = (name) => Object.keys(tools.find((tool) => tool.name === name).inputSchema.properties);
  expect([argumentsOf("search"), argumentsOf("fetch")]).toEqual([["query"], ["id"]]);
});

test("the file that declares a module comes first for its name, then paths, then text", async () => {
  const { organization } = await newProject({
    "doc/alu.md": "alu ".repeat(100),
    "rtl/alu_wrapper.sv": moduleOf("alu_wrapper", "alu", "alu", "alu"),
    "rtl/units.v": Buffer.from(`// \xa9\n${moduleOf("alu")}`, "latin1"),
    "tb/stubs.sv": moduleOf("alu"),
    "rtl/core.sv": "// The ALU reports an overflow here.",
    "rtl/other.sv": moduleOf("other"),
  });
  const { owner } = organization;
  expect(await pathsFor(owner, "alu")).toEqual([
    "rtl/units.v",
    "tb/stubs.sv",
    "doc/alu.md",
    "rtl/alu_wrapper.sv",
    "rtl/core.sv",
  ]);
  expect((await pathsFor(owner, "Where is the module ALU?"))[0]).toBe("rtl/units.v");
  expect((await pathsFor(owner, "what reports an overflow"))[0]).toBe("rtl/core.sv");
  expect((await pathsFor(owner, "alu.md"))[0]).toBe("doc/alu.md");
  expect([await pathsFor(owner, "absent"), await pathsFor(owner, "")]).toEqual([[], []]);
});

test("search covers the projects whose content the caller may have, and no others", async () => {
  const organization = await newOrganization();
  const names = ["open", "second", "protected", "unreadable"];
  const [open, , secret, unreadable] = await Promise.all(
    names.map((name) => organization.newProject({ [name]: "uart" })),
  );
  await secret.protect();
  await unreadable.sql("DELETE FROM guard");
  await newProject({ foreign: "uart" });

  expect((await pathsFor(organization.owner, "uart")).toSorted((a, b) => a.localeCompare(b))).toEqual([
    "open",
    "second",
  ]);
  expect(await pathsFor(await organization.connect({ projectId: open.projectId }), "uart")).toEqual(["open"]);
  expect(await pathsFor(await open.newMember("viewer"), "uart")).toEqual(["open"]);
  expect(await pathsFor(await organization.newPerson("admin"), "uart")).toEqual([]);
});

test("a long file is cut, and nextId continues it until the file changes", async () => {
  const text = `a${"😀\n".repeat(40_000)}`;
  const project = await newProject({ "long.txt": text });
  const parts = [];
  for (let id = `${project.projectId}/long.txt`; id; id = parts.at(-1).metadata.nextId)
    parts.push(succeeded(await project.call("fetch", { id })));
  expect(parts.length).toBeGreaterThan(2);
  expect(parts.map((part) => part.text.toWellFormed()).join("")).toBe(text);

  succeeded(await project.write("long.txt", `b${text}`, { fileVersion: sha256(text) }));
  expect((await project.call("fetch", { id: parts[1].id })).error.code).toBe("FILE_VERSION_CONFLICT");
});

test("fetch names a binary file, shows Latin-1, and refuses what is no id", async () => {
  const { call, projectId } = await newProject({
    "a.gds": Buffer.alloc(4),
    "a.v": Buffer.from("\xa9", "latin1"),
  });
  expect((await call("fetch", { id: `${projectId}/a.gds` })).metadata.binary).toBe(true);
  expect(await call("fetch", { id: `${projectId}/a.v` })).toMatchObject({
    text: "\ufffd",
    metadata: { lossy: true },
  });
  for (const id of ["a.v", `${projectId}/../a.v`, `${projectId}~x/a.v`])
    expect((await call("fetch", { id })).error.code).toBe("INVALID_ARGUMENT");
});

test("a name typed as words outranks a module named by one of them", async () => {
  const { organization } = await newProject({
    "udp.v": moduleOf("udp", "udp_checksum_gen"),
    "udp_checksum_gen.v": moduleOf("udp_checksum_gen"),
    "parts.v": moduleOf("udp_mux"),
  });
  expect((await pathsFor(organization.owner, "udp checksum"))[0]).toBe("udp_checksum_gen.v");
  expect((await pathsFor(organization.owner, "UDP mux"))[0]).toBe("parts.v");
});
