// What the change log adds to a write: the same Worker, bundled with and without the code that records it.
import assert from "node:assert/strict";
import { KiB } from "../../../shared/base/limits.ts";
import { Connection, timeOn } from "../support/connection.ts";
import { bundleWith, startGateway } from "../support/gateway.ts";
import { compare } from "../support/measure.ts";
import { rtlPath, rtlText } from "../support/rtl.ts";

const NO_RECORDER = "export class ChangeRecorder { record(_, work) { return work; } keep() {} }\n";
const FILES = 200;

async function writer(gateway, stack, size) {
  const paths = Array.from({ length: FILES }, (_, index) => rtlPath(index));
  const place = await gateway.newProject(paths.map((path, index) => [path, rtlText(index, size)]));
  const connection = stack.use(await Connection.open(gateway.origin));
  const timed = (tool, args) => timeOn(connection, gateway, tool, { ...place, ...args });
  let turn = FILES;
  return {
    changes: async () => (await timed("workspace.changes.list")).result.changes.length,
    write: async () => {
      const path = paths[++turn % FILES];
      const { version, manifestVersion } = (await timed("workspace.files.stat", { path })).result;
      const args = { path, content: rtlText(turn, size), fileVersion: version, manifestVersion };
      const { elapsed, result } = await timed("workspace.files.write", args);
      assert.notEqual(result.version, version);
      return elapsed;
    },
  };
}

export default async function undo({ scratch }) {
  const script = bundleWith(scratch, { "shared/changes/recorder.ts": NO_RECORDER });
  await using stack = new AsyncDisposableStack();
  const gateways = [
    stack.use(await startGateway(scratch)),
    stack.use(await startGateway(scratch, { script })),
  ];
  const rows = [];
  for (const size of [1, 32]) {
    const [kept, plain] = await Promise.all(gateways.map((gateway) => writer(gateway, stack, size * KiB)));
    const figures = await compare(
      { measured: kept.write, against: plain.write },
      { warmUps: 300, rounds: 1001 },
    );
    assert.deepEqual([await kept.changes(), await plain.changes()], [20, 0]);
    rows.push({ name: `${size} KiB write, with undo : without`, unit: "ms", atMost: 1.15, ...figures });
  }
  return rows;
}
