// Committed files that a Makefile has a rule for. One that make does not rebuild stands in for its sources.
import { basename, dirname, join } from "node:path/posix";
import { decode } from "../../../../shared/base/text.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import type { Job } from "../common/engine.ts";

export const MAKEFILE = /(?:^|\/)(?:(?:GNU)?[Mm]akefile(?:\.\w+)?|[^/]+\.(?:mk|mak|make))$/;

const ASSIGNMENT = /^(?:export +)?(\w+)[ \t]*[:?]?=[ \t]*([^\r\n#]{0,500})/gm;
const RULE = /^([^\s:=#][^\n:=#]{0,500}):(?![:=])([^\n]*)(\n\t)?/gm;
const MAX_NESTING = 3;
const MAX_EXPANDED = 2000;
const MAX_PATTERNS = 100;
const MAX_WATCHED = 1000;

/** A Makefile's rules, with the variables that it sets to plain text filled in. */
function rulesIn(makefile: string) {
  const text = makefile.replaceAll(/\\\r?\n/g, " ");
  const values = new Map(
    Array.from(text.matchAll(ASSIGNMENT), ([, name, value = ""]) => [name, value.trim()]),
  );
  function expand(words: string): string[] {
    for (let depth = 0; depth < MAX_NESTING && words.length < MAX_EXPANDED; depth++)
      words = words.replaceAll(/\$[({](\w+)[)}]/g, (whole, name: string) => values.get(name) ?? whole);
    return words.slice(0, MAX_EXPANDED).split(/\s+/).filter(Boolean);
  }
  return Array.from(text.matchAll(RULE), ([, targets = "", rest = "", tab]) => ({
    targets: expand(targets),
    input: expand(rest.split(";", 1)[0] ?? "")[0] ?? "",
    hasRecipe: tab !== undefined || rest.includes(";"),
  }));
}

/**
 * `names` are all that rules name, whatever folder make runs in. `paths` are the committed files that a recipe
 * surely makes, if make runs beside its Makefile.
 */
export function madeFiles({ files }: Job): { names: Set<string>; paths: Set<string> } {
  const [names, paths] = [new Set<string>(), new Set<string>()];
  let patterns = 0;
  for (const [makefile, bytes] of files) {
    const beside = (name: string) => join(dirname(makefile), name);
    for (const { targets, input, hasRecipe } of MAKEFILE.test(makefile) ? rulesIn(decode(bytes)) : []) {
      for (const target of targets) {
        names.add(basename(target));
        if (!hasRecipe) continue;
        if (files.has(beside(target))) paths.add(beside(target));
        if (target.includes("%") && input.includes("%") && patterns++ < MAX_PATTERNS)
          for (const path of madeByPattern(files, beside(target), beside(input))) paths.add(path);
      }
    }
  }
  return { names, paths };
}

/** A pattern rule applies only where its input is there too. */
function madeByPattern(files: Job["files"], target: string, input: string): string[] {
  const [start = "", end = ""] = target.split("%");
  const inputOf = (path: string) =>
    input.replace("%", () => path.slice(start.length, path.length - end.length));
  return [...files.keys()].filter(
    (path) =>
      path.startsWith(start) && path.endsWith(end) && inputOf(path) !== path && files.has(inputOf(path)),
  );
}

/** Call it before the command. The function that it gives tells which of the files were read and not written. */
export async function watchReads(sandbox: Sandbox, folder: string, paths: Set<string>, start: string) {
  const watched = Array.from(paths, (path) => `./${path}`).slice(0, MAX_WATCHED);
  const options = { seconds: 10, folder };
  if (watched.length > 0)
    await sandbox.run(["touch", "-ach", "-d@0", ...watched], { ...options, onOutput() {} });
  return async (): Promise<string[]> => {
    if (watched.length === 0) return [];
    const chunks: Buffer[] = [];
    const script = `start=$1; shift; find "$@" -maxdepth 0 -type f -newerat @1 ! -newer "$start" -print0 2>/dev/null`;
    await sandbox.run(["sh", "-c", script, "reads", start, ...watched], {
      ...options,
      onOutput: (chunk) => chunks.push(chunk),
    });
    const found = Buffer.concat(chunks).toString().split("\0").slice(0, -1);
    return found.map((path) => path.slice("./".length));
  };
}
