// The official MCP conformance suite, run whole. What is not excused below must pass.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, inject, onTestFinished, test } from "vitest";
import { newOrganization } from "../support/gateway.ts";
import { serveHttp } from "../support/listen.ts";

const SUITE = join(import.meta.dirname, "../../node_modules/@modelcontextprotocol/conformance/dist/index.js");

const scenariosThatDoNotApply = [
  // These call the suite's fixture tools by name. The few that pass do so on the "unknown tool" reply.
  /^tools-call-/,
  /^elicitation-/,
  /^input-required-result-/,
  /^json-schema-2020-12$/,
  // No tool has an x-mcp-header argument.
  /^http-custom-header-server-validation$/,
  // These get the suite's fixture prompts and resources by name.
  /^prompts-get-/,
  /^resources-(read|templates-read)/,
  // The server does not declare these capabilities.
  /^(completion|logging)-/,
  /^resources-(un)?subscribe$/,
  // The server is stateless: it issues no MCP-Session-Id, and has no stream to resume.
  /^server-session-lifecycle$/,
  /^server-sse-polling$/,
];

/** For each version, the scenarios that apply, and in each the checks that do not. */
const versions = {
  "2025-06-18": {
    "server-initialize": [],
    ping: [],
    "tools-list": [],
    "prompts-list": [],
    "resources-list": [],
  },
  "2025-11-25": {
    "server-initialize": [],
    ping: [],
    "tools-list": [],
    "prompts-list": [],
    "resources-list": [],
    "dns-rebinding-protection": [],
    // In this version the scenario stops at once without an MCP-Session-Id.
    "server-sse-multiple-streams": ["server-sse-multiple-streams-session"],
  },
  "2026-07-28": {
    "tools-list": [],
    "prompts-list": [],
    "resources-list": [],
    "dns-rebinding-protection": [],
    "sep-2164-resource-not-found": [],
    "http-header-validation": [],
    "server-sse-multiple-streams": [],
    "server-stateless": [
      // Both need the fixture tool test_missing_capability.
      "sep-2575-server-rejects-undeclared-capability",
      "sep-2575-missing-capability-http-400",
      // The server does not declare listChanged.
      "sep-2575-server-sends-prompts-list-changed-on-subscription",
      "sep-2575-server-sends-tools-list-changed-on-subscription",
    ],
    caching: [],
  },
};

/** The suite sends no token. Every other header goes on as it came, since Host and Origin are under test. */
function proxyWithToken({ origin, token }) {
  return serveHttp((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${token}` };
    const forwarded = request(origin + incoming.url, { method: incoming.method, headers }, (reply) => {
      outgoing.writeHead(reply.statusCode, reply.headers).flushHeaders();
      reply.pipe(outgoing);
    });
    forwarded.on("error", () => outgoing.destroy());
    outgoing.on("close", () => forwarded.destroy());
    incoming.pipe(forwarded);
  });
}

/** Each scenario's name and checks. The exit status says nothing, as it counts those that do not apply. */
async function runSuite(url, version) {
  const folder = mkdtempSync(join(inject("scratch"), "conformance-"));
  const args = ["server", "--url", url, "--suite", "all", "--spec-version", version, "--output-dir", folder];
  const suite = spawn(process.execPath, [SUITE, ...args], {
    cwd: folder,
    stdio: ["ignore", "ignore", "inherit"],
  });
  onTestFinished(() => void suite.kill());
  await once(suite, "exit");
  return readdirSync(folder).map((name) => ({
    name: name.replace(/^server-(.+)-\d{4}-\d\d-\d\dT.+$/, "$1"),
    checks: JSON.parse(readFileSync(join(folder, name, "checks.json"), "utf8")),
  }));
}

test.for(Object.entries(versions))("passes what applies of MCP %s", async ([version, expected]) => {
  const { owner } = await newOrganization();
  const scenarios = await runSuite(`${await proxyWithToken(owner)}/mcp`, version);
  const applying = scenarios.filter(({ name }) => !scenariosThatDoNotApply.some((rule) => rule.test(name)));
  expect(new Set(applying.map(({ name }) => name))).toEqual(new Set(Object.keys(expected)));

  for (const { name, checks } of applying) {
    const unmet = checks.filter(({ status }) => status !== "SUCCESS" && status !== "INFO");
    const reasons = unmet.map(({ id, errorMessage, description }) => `${id}: ${errorMessage ?? description}`);
    expect.soft(checks, name).not.toEqual([]);
    expect
      .soft(new Set(unmet.map(({ id }) => id)), [name, ...reasons].join("\n"))
      .toEqual(new Set(expected[name]));
  }
});
