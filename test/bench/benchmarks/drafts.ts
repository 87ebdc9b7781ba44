// Whether a draft's beginning grows with the project, and what its layers add to a read.
import assert from "node:assert/strict";
import { sha256 } from "../../../shared/base/hash.ts";
import { KiB } from "../../../shared/base/limits.ts";
import { Connection, timeOn } from "../support/connection.ts";
import { startGateway } from "../support/gateway.ts";
import { compare } from "../support/measure.ts";
import { rtlPath, rtlText } from "../support/rtl.ts";

const LARGE = 20_000;
/** How many files the draft that is read has changed, and how many others have been saved since it began. */
const CHANGED = 50;

const filesOf = (count, seed = 0) =>
  Array.from({ length: count }, (_, index) => [rtlPath(index), rtlText(seed + index, KiB)]);
const writing = ([path, content], fileVersion) => ({ op: "write", path, content, fileVersion });

export default async function drafts({ scratch }) {
  await using gateway = await startGateway(scratch);
  const files = filesOf(LARGE);
  const [large, small] = [await gateway.newProject(files), await gateway.newProject(filesOf(200))];
  using connection = await Connection.open(gateway.origin);
  const timed = (tool, args) => timeOn(connection, gateway, tool, args);
  let turn = 0;

  const beginIn = (place) => async () => {
    const draft = `draft-${++turn}`;
    const file = { path: "new.sv", content: rtlText(LARGE + turn, KiB), fileVersion: null };
    const { elapsed, result } = await timed("workspace.files.write", { ...place, ...file, draft });
    assert.equal(result.version, sha256(file.content));
    await timed("drafts.discard", { ...place, draft });
    return elapsed;
  };
  const beginning = await compare(
    { measured: beginIn(large), against: beginIn(small) },
    { warmUps: 50, rounds: 201 },
  );

  /** Rewrites some files, and gives all the texts as they are then. */
  async function rewrite(start, choice) {
    const rewritten = filesOf(start + CHANGED, 2 * LARGE).slice(start);
    const changes = rewritten.map((file, index) => writing(file, sha256(files[start + index][1])));
    await timed("workspace.files.apply", { ...large, ...choice, changes });
    return new Map([...files, ...rewritten]);
  }
  const [drafted, saved] = [await rewrite(0, { draft: "read" }), await rewrite(CHANGED)];
  const readIn = (texts, choice) => async () => {
    // A prime stride visits the whole project. Nearly every read then falls through both layers, which is the longest way.
    const path = rtlPath((++turn * 7919) % LARGE);
    const { elapsed, result } = await timed("workspace.files.read", { ...large, ...choice, path });
    assert.equal(result.content, texts.get(path));
    return elapsed;
  };
  const reading = await compare(
    { measured: readIn(drafted, { draft: "read" }), against: readIn(saved) },
    { warmUps: 300, rounds: 1001 },
  );
  return [
    { name: "a draft's first write, 20,000 files : 200", unit: "ms", atMost: 1.5, ...beginning },
    { name: "read, in a draft : plain", unit: "ms", atMost: 1.2, ...reading },
  ];
}
