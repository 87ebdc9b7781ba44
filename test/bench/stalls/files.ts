import assert from "node:assert/strict";
import { sha256 } from "../../../shared/base/hash.ts";
import { KiB, MiB } from "../../../shared/base/limits.ts";
import { consoleOf, filled, refused, times, toolsOf } from "../support/heavy.ts";
import { rtlText } from "../support/rtl.ts";

export default async function files({ gateway, during }) {
  const lines = "a\n".repeat(MiB / 2 - 1000);
  const place = await gateway.newProject([
    ["lines.txt", lines],
    ["wide.txt", filled(MiB, (at) => `${rtlText(at, 220).replaceAll("\n", " ")}\n`)],
    ["dense.v", `${"1+".repeat(140)}\n`.repeat(1000)],
  ]);
  const { call } = toolsOf(gateway, place);
  const apply = (changes) => call("workspace.files.apply", { changes });
  const writes = (pathOf, length) =>
    times(1000, (at) => ({ op: "write", path: pathOf(at), fileVersion: null, content: rtlText(at, length) }));

  const [large, deep] = [
    writes((at) => `rtl/${at}.v`, 11 * KiB),
    writes((at) => `${at}/${"d/".repeat(250)}a.v`, 9),
  ];
  await during("files.apply, 1,000 files of 11 KiB", () => apply(large));
  await during("files.apply, 1,000 files 250 folders deep", () => apply(deep));

  const edit = async (path, edits) => {
    const { version } = await call("workspace.files.stat", { path });
    return call("workspace.files.edit", { path, fileVersion: version, edits });
  };
  const swaps = times(49, (at) => ({ oldText: "ab"[at % 2], newText: "ba"[at % 2], all: true }));
  const edited = await during("files.edit, 49 edits of 500,000 lines", () => edit("lines.txt", swaps));
  assert.equal(edited.version, sha256(lines.replaceAll("a", "b")));
  const absent = [{ oldText: "x".repeat(200), newText: "" }];
  await during("files.edit, a text that is not there", () =>
    refused(edit("wide.txt", absent), "EDIT_NOT_FOUND"),
  );
  const views = times(20, () => ({ path: "lines.txt", startLine: 500_000, endLine: 500_001 }));
  await during("files.view, 20 ranges of 1 MiB", () => call("workspace.files.view", { files: views }));

  const page = await consoleOf(gateway, place);
  await during("the console's view of dense Verilog", () => page("files/dense.v"));

  const edits = times(50, () => ({ oldText: "a", newText: "b", all: true }));
  const absentFiles = times(1000, (at) => ({ op: "edit", path: `${at}.v`, fileVersion: sha256(""), edits }));
  await during("a request of 50,000 edits", () => refused(apply(absentFiles), "FILE_NOT_FOUND"));
  const keys = Object.fromEntries(times(240_000, (at) => [`key_${at}`, 0]));
  await during("a request of 240,000 keys", () => refused(apply([keys]), "different keys"));
}
