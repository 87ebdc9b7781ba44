// Counts what the reader cannot read in whole clones: `node test/corpus/trace/read.ts CLONE…`.
import { complete } from "../../../shared/base/pacer.ts";
import { readLibrary } from "../../../shared/sources/logic.ts";
import { memorySources } from "../../jobs/memory-sources.ts";
import { readCommit } from "../lint/repository.ts";

const total = { clones: 0, modules: 0, clean: 0, assignments: 0, unread: 0 };
const reasons = new Map();
for (const folder of process.argv.slice(2)) {
  const files = readCommit(folder, "HEAD");
  if (Object.keys(files).length === 0) continue;
  total.clones++;
  const fresh = () => complete(readLibrary(memorySources(files))).library;
  let library = fresh();
  for (const name of library.names()) {
    complete(library.load([name]));
    // One library holds only so much.
    if (!library.module(name)) complete((library = fresh()).load([name]));
    const before = total.unread;
    for (const open = [library.module(name) ?? { kind: "unread", reason: "not loaded" }]; open.length > 0;) {
      const node = open.pop();
      if (node.kind === "assignment") total.assignments++;
      if (node.kind === "unread") {
        const reason = node.reason.replace(/^(the (?:macro|include)) \S+/, "$1");
        reasons.set(reason, [...(reasons.get(reason) ?? []), `${folder} ${node.at?.path}:${node.at?.line}`]);
        total.unread++;
      }
      for (const part of node instanceof Map ? node.values() : Object.values(node))
        if (part && typeof part === "object") open.push(part);
    }
    total.modules++;
    if (total.unread === before) total.clean++;
  }
}
const commonest = [...reasons].sort((a, b) => b[1].length - a[1].length).slice(0, 30);
for (const [reason, places] of commonest)
  console.log(`${places.length} ${reason}: ${places[places.length >> 1]}`);
console.table(total);
