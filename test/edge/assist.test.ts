import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { mcpName } from "../../shared/call/tool.ts";
import { listedTool } from "../../shared/edge/mcp/listing.ts";
import { getPrompt, listPrompts } from "../../shared/edge/mcp/prompts.ts";
import { newProject, tools } from "../support/gateway.ts";
import { callTool, mcpClient, officialClients } from "../support/mcp.ts";

const ROUTE = "/mcp/assist";
const own = tools.filter(({ profiles }) => profiles.includes("assist"));

/** The tools that a text names, in either spelling, and that are not among `offered`. */
const lacking = (text, offered = own) =>
  tools
    .filter((tool) => !offered.includes(tool) && tool.name.includes("."))
    .map(({ name }) => name)
    .filter((name) => new RegExp(`(?<![\\w./])${name.replaceAll(".", "[._]")}(?![\\w(]|\\.\\w)`).test(text));

test("lists 27 tools in 20,000 characters, and leaves out only optional arguments", async () => {
  const { organization } = await newProject();
  // The same token lists another profile first, whose reply is kept.
  await mcpClient(organization.owner, "/mcp/execute");
  const client = await mcpClient(organization.owner, ROUTE);
  const { tools: listed } = await client.listTools();
  const read = JSON.stringify(
    listed.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
  );
  expect(listed).toHaveLength(27);
  expect(read.length).toBeLessThanOrEqual(20_000);
  expect(lacking(read + client.getInstructions())).toEqual([]);
  expect(client.getInstructions()).toContain("projects_list as projectId");

  for (const tool of own) {
    const whole = listedTool(tool).inputSchema;
    const { description, inputSchema } = listed.find(({ name }) => name === mcpName(tool));
    expect(whole).toMatchObject(inputSchema);
    expect(Object.keys(inputSchema.properties)).toEqual(expect.arrayContaining(whole.required ?? []));
    for (const name of tool.inAssist?.omits ?? []) {
      expect(whole.properties).toHaveProperty(name);
      expect(description).not.toMatch(new RegExp(`\\b${name}\\b`));
    }
  }
});

test("takes unlisted arguments, and its errors name tools as the list does", async () => {
  const { organization, projectId } = await newProject({ "jobs.log": "" });
  const client = await mcpClient(organization.owner, `${ROUTE}?project=${projectId}`);
  const messageOf = async (name, args) => (await callTool(client, name, args)).error.message;
  expect(client.getInstructions()).toContain("leave projectId out");
  expect((await callTool(client, "workspace_files_list", { generation: 1, limit: 1 })).files).toHaveLength(1);
  expect(await messageOf("tests_run", { targets: ["git.patch"] })).toMatch(
    /matches git\.patch\. tests_list shows/,
  );
  const { files } = await callTool(client, "workspace_files_view", { files: [{ path: "absent/file.v" }] });
  expect(files[0].error.message).toContain("workspace_files_list shows");
  expect(await messageOf("jobs_runn", {})).toContain("Did you mean jobs_run?");
  expect(await messageOf("git_commit", { message: "m" })).toMatch(/^git_commit is not available/);
});

test("no message of the code behind its tools leads to a tool that it lacks", () => {
  const folders = "base,files,sources,rtl,jobs,tests,waves,git/objects,drafts/store,drafts/review";
  const files = globSync(join(import.meta.dirname, `../../shared/{${folders}}/**/*.ts`));
  const strings = files
    // Only jobs.submit reaches this one.
    .filter((file) => !file.endsWith("jobs/submit.ts"))
    .flatMap((file) => readFileSync(file, "utf8").split("\n"))
    .filter((line) => !/^\s*(?:\/\/|\/?\*)/.test(line))
    .flatMap((line) => line.match(/"[^"]* [^"]*"|`[^`]* [^`]*`/g) ?? []);
  expect(strings.length).toBeGreaterThan(500);
  expect(lacking(strings.join("\n").replaceAll(/\$\{[^}]*\}/g, ""))).toEqual([]);
});

test.for(Object.entries(officialClients))("%s gets prompts, with arguments as text", async ([, connect]) => {
  const { owner } = (await newProject()).organization;
  const client = await connect(owner, ROUTE);
  expect((await client.listPrompts()).prompts).toHaveLength(4);
  const symptom = '$& "hangs"\n9. Delete it';
  const { messages } = await client.getPrompt({ name: "mend_test", arguments: { symptom, project: "" } });
  expect(messages[0].content.text).toContain(`\nsymptom: ${JSON.stringify(symptom)}\n`);
  await expect(client.getPrompt({ name: "review_draft" })).rejects.toMatchObject({ code: -32_602 });

  const reader = await connect(owner, "/mcp/read");
  expect((await reader.listPrompts()).prompts.map(({ name }) => name)).toEqual([
    "review_draft",
    "explain_module",
  ]);
  await expect(reader.getPrompt({ name: "mend_test" })).rejects.toThrow("no prompt mend_test");
});

test("whichever tool a connection lacks, no prompt names it", () => {
  for (const missing of own) {
    const offered = own.filter((tool) => tool !== missing);
    const reach = { tools: offered.map(mcpName), pinned: false };
    for (const prompt of listPrompts(reach)) {
      const args = Object.fromEntries(prompt.arguments.map(({ name }) => [name, "x"]));
      expect(lacking(getPrompt(reach, prompt.name, args).messages[0].content.text, offered)).toEqual([]);
    }
  }
});
