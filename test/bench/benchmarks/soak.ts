// Many clients for five minutes. A wrong reply ends the run, and workerd's memory must level off.
import assert from "node:assert/strict";
import { sha256 } from "../../../shared/base/hash.ts";
import { KiB, MINUTE, SECOND } from "../../../shared/base/limits.ts";
import { Connection } from "../support/connection.ts";
import { startGateway } from "../support/gateway.ts";
import { mcpRequest, resultIn, VERSIONS } from "../support/mcp.ts";
import { residentMib, workerdId } from "../support/processes.ts";
import { rtlPath, rtlText } from "../support/rtl.ts";

const CLIENTS = 200;
const PROJECTS = 50;
const FILES = 40;
const MINUTES = 5;

/** One client's calls, over and over. A search needs files that hold still, so only seat 0 writes and searches. */
async function runClient(server, version, place, seat, goOn) {
  using connection = await Connection.open(server.origin);
  let calls = 0;
  async function call(name, args) {
    calls++;
    const request = mcpRequest(server, version, "tools/call", { name, arguments: args });
    return resultIn(await connection.send(request)).structuredContent;
  }
  const [{ projectId }, path] = [place, rtlPath(seat)];
  let content = rtlText(seat, KiB);

  async function writeAndSearch() {
    const [query, fileVersion] = [`written_${calls}`, sha256(content)];
    content = `// ${query}\n${rtlText(seat, KiB)}`;
    const changes = [{ op: "write", path, fileVersion, content }];
    const { manifestVersion } = await call("workspace_files_apply", { ...place, changes });
    assert.equal((await call("sources_search", { ...place, manifestVersion, query })).matches.length, 1);
  }

  while (goOn()) {
    if (seat === 0) await writeAndSearch();
    assert.equal((await call("workspace_files_read", { projectId, path })).content, content);
    assert.equal((await call("workspace_files_list", { projectId, limit: FILES })).files.length, FILES);
    assert.notEqual((await call("sources_outline", { ...place, path })).modules.length, 0);
  }
  return calls;
}

export default async function soak({ scratch }) {
  await using gateway = await startGateway(scratch);
  const files = Array.from({ length: FILES }, (_, index) => [rtlPath(index), rtlText(index, KiB)]);
  const places = [];
  while (places.length < PROJECTS) places.push(await gateway.newProject(files));
  const servers = [];
  while (servers.length < CLIENTS) {
    const { token } = await gateway.admin("tokens/create", { name: "soak", profile: "full" });
    servers.push({ origin: gateway.origin, headers: { authorization: `Bearer ${token}` } });
  }

  const [workerd, start] = [workerdId(), performance.now()];
  const minute = () => Math.floor((performance.now() - start) / MINUTE);
  const peaks = Array.from({ length: MINUTES + 1 }, () => 0);
  const sampling = setInterval(
    () => (peaks[minute()] = Math.max(peaks[minute()], residentMib(workerd))),
    SECOND,
  );
  const counts = await Promise.all(
    servers.map((server, index) =>
      runClient(
        server,
        VERSIONS[index % 2],
        places[index % PROJECTS],
        Math.floor(index / PROJECTS),
        () => minute() < MINUTES,
      ),
    ),
  ).finally(() => clearInterval(sampling));

  const calls = counts.reduce((sum, count) => sum + count).toLocaleString("en-US");
  const byMinute = peaks.slice(0, MINUTES).map(Math.round).join(", ");
  return [
    {
      name: "200 clients' peak memory, minute 5 : 3",
      unit: "MiB",
      measured: peaks[4],
      against: peaks[2],
      atMost: 1.1,
      note: `${CLIENTS} clients made ${calls} calls with no error. Each minute's peak was ${byMinute} MiB.`,
    },
  ];
}
