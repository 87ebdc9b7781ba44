import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as SdkClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as SdkTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { inject, onTestFinished } from "vitest";
import { newCheckout } from "../../support/git.ts";
import { succeeded } from "../../support/http.ts";
import { callTool } from "../../support/mcp.ts";
import { quickStart } from "../../support/node-start.ts";

export const PROGRAM = join(import.meta.dirname, "../../../cli/bin.js");
export const WRITE = ["--allow", "write"];

export const newFolder = () => mkdtempSync(join(inject("scratch"), "local-"));

/** `bondpad mcp` on a folder, through an official client, for the length of one test. */
export async function serveFolder(folder, flags = [], { variables, modern } = {}) {
  const server = {
    command: process.execPath,
    args: [PROGRAM, "mcp", folder, ...flags],
    env: {
      XDG_STATE_HOME: newFolder(),
      ...quickStart(),
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_CONFIG_NOSYSTEM: "1",
      ...variables,
    },
  };
  const identity = { name: "bondpad-tests", version: "1" };
  const client = modern
    ? new Client(identity, { versionNegotiation: { mode: "auto" } })
    : new SdkClient(identity);
  await client.connect(modern ? new StdioClientTransport(server) : new SdkTransport(server));
  onTestFinished(() => client.close());
  // A client checks results against output schemas only once it has listed the tools.
  const { tools } = await client.listTools();
  return { client, tools, ...projectOn((name, args) => callTool(client, name.replaceAll(".", "_"), args)) };
}

export function projectOn(call) {
  return {
    call,
    manifestVersion: async () => succeeded(await call("workspace.manifest.get")).manifestVersion,
  };
}

/** A checkout with an author, and with these files in its first commit. */
export function checkoutWith(files) {
  const checkout = newCheckout();
  checkout.git("config", "user.name", "Local Author");
  checkout.git("config", "user.email", "local@example.com");
  if (files) checkout.commit(files, "First");
  return checkout;
}

export async function servedCheckout(files, flags = WRITE, options = {}) {
  const checkout = checkoutWith(files);
  return { ...checkout, ...(await serveFolder(checkout.folder, flags, options)) };
}
