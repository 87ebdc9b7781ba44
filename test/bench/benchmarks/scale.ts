// Whether a call's cost grows with the project or with the offset in a file.
import assert from "node:assert/strict";
import { KiB, MiB } from "../../../shared/base/limits.ts";
import { Connection, timeOn } from "../support/connection.ts";
import { startGateway } from "../support/gateway.ts";
import { compare } from "../support/measure.ts";
import { rtlPath, rtlText } from "../support/rtl.ts";

const PAGE = 50;
const CHUNK = 16 * KiB;

const timer = (gateway, connection) => (tool, args) => timeOn(connection, gateway, tool, args);

async function projectOf(gateway, fileCount) {
  const files = Array.from({ length: fileCount }, (_, index) => [rtlPath(index), rtlText(index, KiB)]);
  const place = await gateway.newProject(files);
  const { projectId } = place;
  // A prime stride visits the whole project, so that no one page of the database stays hot.
  let turn = 0;
  const nextFile = () => files[(++turn * 7919) % fileCount];

  let middle;
  for (let listed = 0; listed < fileCount / 2; listed += PAGE) {
    middle = (await gateway.call("workspace.files.list", { projectId, limit: PAGE, after: middle }))
      .nextCursor;
  }

  return {
    async read(timed) {
      const [path, content] = nextFile();
      const { elapsed, result } = await timed("workspace.files.read", { projectId, path });
      assert.equal(result.content, content);
      return elapsed;
    },
    async "list page"(timed) {
      const { elapsed, result } = await timed("workspace.files.list", {
        projectId,
        limit: PAGE,
        after: middle,
      });
      assert.equal(result.files.length, PAGE);
      return elapsed;
    },
    async write(timed) {
      const file = nextFile();
      const [path] = file;
      const { version, manifestVersion } = (await timed("workspace.files.stat", { ...place, path })).result;
      const content = (file[1] = rtlText(fileCount + turn, KiB));
      const args = { ...place, path, content, fileVersion: version, manifestVersion };
      const { elapsed, result } = await timed("workspace.files.write", args);
      assert.notEqual(result.version, version);
      return elapsed;
    },
  };
}

async function largeFile(gateway) {
  const bytes = Buffer.from(rtlText(0, 8 * MiB));
  // Only a few paths may hold a file this large.
  const path = `alcad/circuit/digital/results/${"0".repeat(64)}.json`;
  const { projectId } = await gateway.newProject([[path, bytes]]);
  return async (timed, offset) => {
    const args = { projectId, path, encoding: "base64", offset };
    const { elapsed, result } = await timed("workspace.files.read", args);
    assert.equal(result.content, bytes.toString("base64", offset, offset + CHUNK));
    return elapsed;
  };
}

async function row(name, measured, against) {
  const figures = await compare({ measured, against }, { warmUps: 100, rounds: 501 });
  return { name, unit: "ms", atMost: 1.5, ...figures };
}

export default async function scale({ scratch }) {
  await using gateway = await startGateway(scratch);
  const large = await projectOf(gateway, 20_000);
  const small = await projectOf(gateway, 200);
  const chunkAt = await largeFile(gateway);
  using connection = await Connection.open(gateway.origin);
  const timed = timer(gateway, connection);

  const rows = [];
  for (const call of ["write", "list page", "read"]) {
    const inProject = (project) => () => project[call](timed);
    rows.push(await row(`${call}, 20,000 files : 200`, inProject(large), inProject(small)));
  }
  const at = (offset) => () => chunkAt(timed, offset);
  return [...rows, await row("8 MiB file, last chunk : first", at(8 * MiB - CHUNK), at(0))];
}
