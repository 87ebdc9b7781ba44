// The package as a user gets it: packed, installed far from the checkout, and started by its name.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, inject, test } from "vitest";
import { Home, snapshot } from "./harness.ts";

const CHECKOUT = join(import.meta.dirname, "../..");
const home = new Home();
const prefix = join(home.path, "global");

beforeAll(async () => {
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: inject("extraCertificates") };
  const npm = (...args: string[]) => promisify(execFile)("npm", args, { cwd: home.path, env });
  // `npm test` has just built, and other tests are running that build.
  const { stdout } = await npm("pack", CHECKOUT, "--ignore-scripts", "--silent");
  await npm(
    "install",
    "--global",
    "--prefix",
    prefix,
    "--prefer-offline",
    "--no-audit",
    `./${stdout.trim()}`,
  );
  home.command = [join(prefix, "bin", "bondpad")];
}, 180_000);

afterAll(() => home.remove());

test("it serves the whole sample, and simulates it", async () => {
  const server = await home.serve();
  await home.run(["pull", "sample-uart"]);
  expect(snapshot(join(home.path, "sample-uart"))).toEqual(snapshot(join(CHECKOUT, "cli/sample")));
  expect(await home.run(["sim", "--yes", "--engine", "icarus"])).toMatchObject({ status: 0 });
  await server.stop();
});

test("it serves a folder, analyzes it and opens a shell on it", async () => {
  const folder = home.folder("soc", { "top.sv": "module top(output y);\n  assign y = lost;\nendmodule\n" });
  const server = await home.serve([folder]);
  expect(await home.run(["check", "--yes"])).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/top\.sv:2:.*lost/),
  });
  await home.run(["call", "runtime.start"]);
  expect((await home.run(["call", "terminals.run", "command=wc -l top.sv"])).stdout).toContain("3 top.sv");
  await server.stop();
});

test("it serves MCP on a folder", async () => {
  const child = home.spawn(["mcp", home.folder("local", { "a.sv": "module a; endmodule" })]);
  const clientInfo = { name: "test", version: "1" };
  for (const message of [
    { id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } },
    { id: 2, method: "tools/call", params: { name: "workspace_files_read", arguments: { path: "a.sv" } } },
  ])
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const replies = createInterface(child.stdout)[Symbol.asyncIterator]();
  await replies.next();
  expect((await replies.next()).value).toContain("module a; endmodule");
});

test("it carries the licences of what is bundled into the Worker and the program", () => {
  const notices = readFileSync(join(prefix, "lib/node_modules/bondpad/dist/THIRD-PARTY-NOTICES.txt"), "utf8");
  for (const name of ["hono", "commander"])
    expect(notices).toMatch(new RegExp(`^${name} [^=]+Permission is hereby granted`, "m"));
});
