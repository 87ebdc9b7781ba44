// Has each real client list the tools of /mcp/assist, write a file in a draft and read another.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve, sep } from "node:path";
import { Option, program } from "commander";
import { connection, post, succeeded } from "../support/http.ts";
import { serveFolder } from "../support/start-bondpad.ts";
import { CLIENTS } from "./clients.ts";
import { fromManual } from "./manual.ts";
import { ANSWER, findTool, startMockModel } from "./mock-model.ts";
import { install, workplace } from "./workplace.ts";

const TOOL_COUNT = 27;
const NEW_FILE = { path: "new.v", content: 'module added;\n  initial $display("é");\nendmodule\n' };

const { keep, only = Object.keys(CLIENTS) } = program
  .name("npm run clients --")
  .option("--keep <folder>", "installs the clients under this folder, where the next run finds them")
  .addOption(new Option("--only <name...>", "runs only these clients").choices(Object.keys(CLIENTS)))
  .parse()
  .opts();

const scratch = mkdtempSync(join(tmpdir(), "bondpad-clients-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

const checkout = { name: "current", root: process.cwd() };
const installs = resolve(process.env.INIT_CWD ?? ".", keep ?? scratch);
if ((installs + sep).startsWith(checkout.root + sep))
  program.error("Give --keep a folder outside the checkout, so that no client finds Bondpad's packages.");

// Only a real result can hold this mark: neither the question nor the mock model knows it.
const mark = randomUUID();
const design = join(scratch, "design");
mkdirSync(design);
writeFileSync(join(design, "top.v"), `module top; // ${mark}\nendmodule\n`);

await using gateway = await serveFolder(checkout, design, scratch, ["--no-runner"]);
const { url, token, projectId } = gateway;
const listing = await post(`${url}/mcp/assist`, token, { jsonrpc: "2.0", id: 1, method: "tools/list" });
const listed = succeeded(listing).result.tools;
assert.equal(listed.length, TOOL_COUNT);

function checkTools(offered, strict) {
  const namesThat = (lack) =>
    listed.filter((tool) => lack(findTool(offered, tool.name), tool)).map(({ name }) => name);
  const refuse = (what, names) => assert.ok(names.length === 0, `${what}: ${names.join(", ")}`);
  const lacksArgument = (tool, { inputSchema }) =>
    Object.keys(inputSchema.properties ?? {}).some(
      (name) => !(tool.schema ?? tool.inputSchema).properties?.[name],
    );
  refuse(
    "Not offered",
    namesThat((tool) => !tool),
  );
  refuse("Offered without some arguments", namesThat(lacksArgument));
  if (strict)
    refuse(
      "Not made strict",
      namesThat((tool) => !tool.strict),
    );
}

async function check(name, client, { packages, code }) {
  const draft = name;
  const changes = [{ op: "write", fileVersion: null, ...NEW_FILE }];
  const calls = [
    { tool: "workspace_files_apply", args: { projectId, draft, changes } },
    { tool: "workspace_files_view", args: { projectId, files: [{ path: "top.v" }] } },
  ];
  const folder = join(installs, client.heading.toLowerCase().replaceAll(" ", "-"));
  install(folder, packages);
  using model = await startMockModel(client.api, calls);
  const variables = { BONDPAD_URL: url, BONDPAD_TOKEN: token, ...client.variables(model.url) };
  const place = workplace(folder, join(scratch, "homes", name), model.url, variables);

  const printed = await client.ask?.(place, code, "Add a module, then read top.v.", model.url);
  const { tools, results } = client.api ? model.seen : await client.call(place, code, calls);
  checkTools(tools, client.strict);
  assert.ok(results[1]?.includes(mark), `The file did not come back. The results: ${results.join("\n")}`);
  if (client.api) assert.ok(printed.includes(ANSWER), `The model's answer was not printed: ${printed}`);
  const written = await connection(url, token).call("workspace.files.read", {
    projectId,
    draft,
    path: NEW_FILE.path,
  });
  assert.equal(written.content, NEW_FILE.content, `The file was not written. The result: ${results[0]}`);
  const { outside } = model.seen;
  assert.ok(outside.length === 0, `It tried to reach ${[...new Set(outside)].join(", ")}`);
}

for (const name of only) {
  const manual = fromManual(CLIENTS[name].heading);
  const failure = await check(name, CLIENTS[name], manual).catch((error) => error);
  console.log(`${failure ? "FAILED" : "passed"}  ${name.padEnd(11)}  ${manual.packages[0]}`);
  if (!failure) continue;
  console.log(failure.message.replace(/^/gm, "        "));
  process.exitCode = 1;
}
