// `bondpad mcp` against the reference filesystem server, both over stdio with the official client.
import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { KiB } from "../../../shared/base/limits.ts";
import { root } from "../support/gateway.ts";
import { compare, milliseconds } from "../support/measure.ts";
import { rtlText, writeRtlTree } from "../support/rtl.ts";

export default async function local({ scratch, repo }) {
  const tree = join(scratch, "tree");
  if (repo) cpSync(`${repo}/`, tree, { recursive: true, verbatimSymlinks: true });
  else writeRtlTree(tree, 3000);
  const [path, content] = ["small.sv", rtlText(1, KiB)];
  writeFileSync(join(tree, path), content);

  const ours = [join(root, "cli/bin.js"), "mcp", tree, "--allow", "write,execute"];
  const theirs = [join(root, "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js"), tree];

  async function start(args) {
    const client = new Client({ name: "bench", version: "1" });
    const env = { XDG_STATE_HOME: scratch };
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args, env, stderr: "ignore" }),
    );
    assert.ok((await client.listTools()).tools.length > 10);
    return client;
  }

  const firstList = (args) => async () => {
    let client;
    const elapsed = await milliseconds(async () => (client = await start(args)));
    await client.close();
    return elapsed;
  };
  const starts = await compare(
    { measured: firstList(ours), against: firstList(theirs) },
    { warmUps: 1, rounds: 11 },
  );

  const [bondpad, reference] = [await start(ours), await start(theirs)];
  const read = (client, name, args) => () =>
    milliseconds(async () =>
      assert.equal((await client.callTool({ name, arguments: args })).structuredContent.content, content),
    );
  const measured = read(bondpad, "workspace_files_read", { path });
  const firstCall = await measured();
  const against = read(reference, "read_text_file", { path: join(tree, path) });
  const reads = await compare({ measured, against }, { warmUps: 200, rounds: 1000 });
  const { fileCount } = (await bondpad.callTool({ name: "workspace_manifest_get" })).structuredContent;
  await Promise.all([bondpad.close(), reference.close()]);

  const source = repo ? basename(repo) : "a generated tree (name a real one with --repo DIR)";
  const note = `bondpad mcp served ${fileCount} files of ${source}. Its first call, which hashes them, took ${Math.round(firstCall)} ms.`;
  return [
    { name: "local first tools/list : server-filesystem", unit: "ms", atMost: 1.5, note, ...starts },
    { name: "local 1 KiB read : server-filesystem", unit: "ms", atMost: 2, ...reads },
  ];
}
