// What a call over MCP costs, against the SDK's documented stateless server.
import assert from "node:assert/strict";
import { join } from "node:path";
import { bundleWorker } from "../../../scripts/bundle-worker.ts";
import { startGateway, startWorker } from "../support/gateway.ts";
import { mcpReply, mcpRequest, VERSIONS } from "../support/mcp.ts";
import { compare, throughput } from "../support/measure.ts";
import { rtlText } from "../support/rtl.ts";

/** Checks one reply in full. Under load each must equal it, which costs the client next to nothing. */
async function side(server, ...message) {
  const request = mcpRequest(server, ...message);
  // A first reply may be made another way than its repeats.
  await mcpReply(server.origin, request);
  const { body, result } = await mcpReply(server.origin, request);
  const check = (reply) => reply.equals(body) || assert.fail(`Unexpected reply: ${reply.toString()}`);
  const sample = () =>
    throughput({ origin: server.origin, request, check }, { connections: 8, duration: 500 });
  return { result, bytes: body.length, sample };
}

async function race(ours, theirs) {
  const sides = { measured: ours.sample, against: theirs.sample };
  return { unit: "/s", ...(await compare(sides, { warmUps: 4, rounds: 11 })) };
}

const describeList = ({ result, bytes }) => `${result.tools.length} tools in ${Math.round(bytes / 1024)} KiB`;

export default async function calls({ scratch }) {
  bundleWorker("test/bench/support/sdk-server.ts", join(scratch, "baseline"));
  await using baseline = await startWorker(join(scratch, "baseline/sdk-server.js"), scratch);
  await using gateway = await startGateway(scratch);
  const content = rtlText(0, 1024);
  const { projectId } = await gateway.newProject([["rtl/top.sv", content]]);
  const call = (name) => ({ name, arguments: { projectId, path: "rtl/top.sv" } });

  const rows = [];
  for (const version of VERSIONS) {
    const read = await side(gateway, version, "tools/call", call("workspace_files_read"));
    assert.equal(read.result.structuredContent.content, content);
    const nothing = await side(baseline, version, "tools/call", call("tool_32"));
    rows.push({ name: `1 KiB read : SDK server, ${version}`, atLeast: 0.75, ...(await race(read, nothing)) });
  }
  for (const version of VERSIONS) {
    const ours = await side(gateway, version, "tools/list");
    const theirs = await side(baseline, version, "tools/list");
    const note = `Bondpad lists ${describeList(ours)}, and the SDK server ${describeList(theirs)}.`;
    rows.push({
      name: `tools/list : SDK server, ${version}`,
      atLeast: 5,
      note,
      ...(await race(ours, theirs)),
    });
  }
  return rows;
}
