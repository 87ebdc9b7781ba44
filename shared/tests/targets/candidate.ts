// A target before it has its final name.
import { ancestors } from "../../base/paths.ts";
import { clip } from "../../base/text.ts";
import type { Target } from "./target.ts";

export type Candidate = Target & { path: string };

/** A module that something other than a plain simulation drives, and the file that says so. */
export interface Driven {
  name: string;
  by: string;
  /** The sources that it names, as far as they are known. */
  files?: string[];
}

/** The folders in which projects keep other people's code, whose tests are not theirs. */
export const VENDORED =
  /(?:^|\/)(?:vendor(?:ed)?|third[_-]?party|3rd[_-]?party|deps|ext|extern(?:als?)?|submodules|subprojects|fusesoc_libraries|\.bender|node_modules|site-packages)\//i;

/** A test in other people's code is named in every run, and runs only on request. */
export function unlessVendored(candidate: Candidate): Candidate {
  if (candidate.needs.length > 0 || !VENDORED.test(candidate.path)) return candidate;
  const field = candidate.command ? "command" : "top";
  return { ...candidate, needs: [`its ${field} in bondpad.json, since it lies among vendored code`] };
}

export const folderOf = (path: string): string => ancestors(path).at(-1) ?? "";

/** The end of a Python module's name, such as `tests.test_fifo`. */
export const lastPart = (module: string): string => clip(module.split(/[./]/).at(-1) ?? "", 200);

/** A glob that matches one path from the project's root. */
export const literalGlob = (path: string): string =>
  (path.includes("/") ? "" : "./") + path.replaceAll(/[*?[{}]/g, "[$&]");

/** A test that Bondpad sees and has no way to start. `example` is a command that might. */
export function withoutCommand(name: string, path: string, why: string, example: string): Candidate {
  const needs = [`a command in bondpad.json, such as {"command": ${JSON.stringify(example)}}, since ${why}`];
  return { name, operation: "command", origin: "testbench", top: null, path, rtl: {}, needs, lacks: [] };
}

/** What is put before a name that is shared, until that settles it. */
const PREFIXES = [
  (path: string) => folderOf(path) || path.replace(/\.\w*$/, ""),
  (path: string) => path.replace(/\.\w*$/, ""),
  (path: string) => path,
];

/** The names in `taken` stay with those who have them. */
export function withUniqueNames(candidates: Candidate[], taken: Set<string>): Target[] {
  const named: Target[] = [];
  let open = candidates.map((candidate) => ({ candidate, name: candidate.name }));
  for (const prefix of [...PREFIXES, undefined]) {
    const groups = Map.groupBy(open, ({ name }) => name);
    open = [];
    for (const [name, group] of groups) {
      const isUnique = group.length === 1 && !taken.has(name);
      if (isUnique) taken.add(name);
      for (const [index, { candidate }] of group.entries()) {
        if (isUnique) named.push({ ...candidate, name });
        else if (prefix) open.push({ candidate, name: `${prefix(candidate.path)}/${candidate.name}` });
        else named.push({ ...candidate, name: `${name}~${index + 1}` });
      }
    }
  }
  return named;
}
