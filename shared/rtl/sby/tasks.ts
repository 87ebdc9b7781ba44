// The tasks of a SymbiYosys file, and the lines that hold for one of them.
import { RE2JS } from "re2js";
import { isPattern } from "../settings.ts";
import { NotUnderstood, outputOf } from "./python.ts";

export const isSbyPath = (path: string): boolean => path.endsWith(".sby");
export const wordsOf = (line: string): string[] => line.match(/"[^"]*"|\S+/g) ?? [];

const isPlain = (word: string) => !/[(?*.[\]|)]/.test(word);
const fits = (pattern: string, name: string) =>
  isPlain(pattern)
    ? pattern === name
    : pattern.length < 200 && isPattern(pattern) && RE2JS.matches(pattern, name);

export interface Task {
  /** By heading, without the brackets. */
  sections: Map<string, string[]>;
  /** All the file's tasks. */
  names: string[];
  /** Those that run when none is named. */
  defaults: string[];
  /** The lines at which Python starts that is not understood. */
  unreadPython: number[];
}

export function readTask(text: string, name: string): Task {
  const task: Task = { sections: new Map(), names: [], defaults: [], unreadPython: [] };
  const [known, own] = [new Set<string>(), new Set<string>()];
  let heading = "";
  /** Within `tag:` and `--`, whether the lines hold. */
  let blockHolds: boolean | undefined;

  /** A line is a task and its tags, or several tasks, a colon and their tags. Either may be patterns. */
  function declare(line: string): void {
    const [before = [], after] = line.split(":").map(wordsOf);
    const [tasks, tags] = after ? [before, after] : [before.slice(0, 1), before.slice(1)];
    for (const word of [...tasks, ...tags].filter(isPlain)) known.add(word);
    task.names.push(...tasks.filter(isPlain));
    if (tags.includes("default")) task.defaults.push(...tasks);
    if (!tasks.some((each) => fits(each, name))) return;
    for (const tag of [name, ...tags])
      for (const each of isPlain(tag) ? [tag] : known) if (fits(tag, each)) own.add(each);
  }

  function read(written: string): void {
    if (heading === "tasks" && !written.startsWith("["))
      return written.startsWith("#") ? undefined : declare(written);
    const [, negation, tag = "", rest = ""] = /^(~?)([^\s:]+):(.*)/.exec(written) ?? [];
    const holds = known.has(tag) ? own.has(tag) === !negation : undefined;
    const line = (holds === undefined ? written : rest).trim();
    if (holds !== undefined && line === "") blockHolds = holds;
    else if (line === "--") blockHolds = undefined;
    else if (holds === false || blockHolds === false || line === "" || line.startsWith("#")) return;
    else if (/^\[.*\]$/.test(line))
      task.sections.set((heading = line.slice(1, -1)), task.sections.get(heading) ?? []);
    else task.sections.get(heading)?.push(line);
  }

  const lines = text.split(/\r\n?|\n/);
  for (let at = 0; at < lines.length; at++) {
    if (lines[at] !== "--pycode-begin--") {
      read(lines[at] ?? "");
      continue;
    }
    const end = lines.indexOf("--pycode-end--", at) + 1 || lines.length;
    try {
      for (const line of outputOf(lines.slice(at + 1, end - 1), name, own)) read(line);
    } catch (error) {
      if (!(error instanceof NotUnderstood)) throw error;
      task.unreadPython.push(at + 1);
    }
    at = end - 1;
  }
  const names = [...new Set(task.names)];
  return { ...task, names, defaults: task.defaults.length > 0 ? task.defaults : names };
}
