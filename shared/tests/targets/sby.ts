// SymbiYosys's tasks. They are listed so that nobody takes a run without them for the whole.
import type { FileEntry } from "../../files/files.ts";
import { stemOf } from "../../rtl/testbenches.ts";
import type { Sources } from "../../sources/design-files.ts";
import type { Candidate, Driven } from "./candidate.ts";
import { cachedReader, captures } from "./file-facts.ts";
import { words } from "./make-expressions.ts";

const read = cachedReader((text) => {
  const tasks = new Set<string>();
  let [inTasks, inPython] = [false, false];
  for (const line of text.split("\n").map((each) => each.trim())) {
    if (line.startsWith("--pycode-")) inPython = line === "--pycode-begin--";
    else if (line.startsWith("[")) inTasks = line === "[tasks]";
    else if (inTasks && !inPython && !line.startsWith("#")) {
      // A line is a task and its tags, or several tasks, a colon and their tags. A pattern only adds tags.
      const [before = "", tags] = line.split(":");
      for (const task of words(before).slice(0, tags === undefined ? 1 : undefined))
        if (!/[(?*.[\]|)]/.test(task)) tasks.add(task);
    }
  }
  return { tasks: [...tasks], tops: captures(text, /-top[ \t]+(\w+)/g) };
});

export function sbyTests(sources: Sources, file: FileEntry): { targets: Candidate[]; driven: Driven[] } {
  const { tasks, tops } = read(sources, file);
  const { path } = file;
  const targets = (tasks.length > 0 ? tasks.map((task) => `:${task}`) : [""]).map((suffix): Candidate => ({
    name: `sby:${stemOf(path)}${suffix}`,
    operation: "prove",
    origin: "sby",
    top: tops.length === 1 ? (tops[0] ?? null) : null,
    path,
    rtl: {},
    needs: ["SymbiYosys, whose tasks this release cannot run"],
    lacks: [],
  }));
  return { targets, driven: tops.map((name) => ({ name, by: path })) };
}
