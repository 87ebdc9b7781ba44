// What a call over MCP costs, against the SDK's documented stateless server.
import assert from "node:assert/strict";
import { join } from "node:path";
import { bundleWorker } from "../../../scripts/bundle-worker.ts";
import { startGateway, startWorker } from "../support/gateway.ts";
import { race, side, VERSIONS } from "../support/mcp.ts";
import { rtlText } from "../support/rtl.ts";

/** The two sides are so close that fewer rounds show mostly noise. */
const CLOSE_RACE = 61;
const FILES = 2000;

const describeList = ({ result, bytes }) => `${result.tools.length} tools in ${Math.round(bytes / 1024)} KiB`;

export default async function calls({ scratch }) {
  bundleWorker("test/bench/support/sdk-server.ts", join(scratch, "baseline"));
  await using baseline = await startWorker(join(scratch, "baseline/sdk-server.js"), scratch);
  await using gateway = await startGateway(scratch);
  const files = Array.from({ length: FILES }, (_, index) => [
    `rtl/${index % 40}/m${index}.sv`,
    rtlText(index, 1024),
  ]);
  const { projectId } = await gateway.newProject(files);
  const callsOf = (name) => files.map(([path]) => ({ name, arguments: { projectId, path } }));

  const rows = [];
  for (const version of VERSIONS) {
    const read = await side(gateway, version, "tools/call", callsOf("workspace_files_read"));
    assert.deepEqual(
      read.results.map((result) => result.structuredContent.content),
      files.map(([, text]) => text),
    );
    const nothing = await side(baseline, version, "tools/call", callsOf("tool_32").slice(0, 1));
    rows.push({
      name: `1 KiB read : SDK server, ${version}`,
      atLeast: 0.9,
      ...(await race(read, nothing, CLOSE_RACE)),
    });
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
