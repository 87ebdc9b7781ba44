// A testbench whose firmware a Makefile builds. Without it, a CPU runs on unknown values until its time is up.
import { filter, type Work } from "../../base/pacer.ts";
import { fileName } from "../../base/paths.ts";
import { clip } from "../../base/text.ts";
import type { FileEntry } from "../../files/files.ts";
import { tokenize } from "../../rtl/tokenize.ts";
import type { Sources } from "../../sources/design-files.ts";
import { bestFirst } from "../../sources/locator.ts";
import { cachedReader, captures } from "./file-facts.ts";
import { words } from "./make-expressions.ts";
import { isMakefile } from "./make-targets.ts";

/** The names of the files that each module loads as it starts, whatever is defined. */
export const memoryLoads = cachedReader((text) => {
  const loads: { module: string; name: string }[] = [];
  if (!text.includes("$readmem")) return loads;
  const { texts } = tokenize(text, true);
  let [module, depth] = ["", 0];
  for (const [at, token] of texts.entries()) {
    if (/^`ifn?def\b/.test(token)) depth++;
    else if (token.startsWith("`endif")) depth--;
    else if (token === "module") module = texts[at + 1] ?? "";
    else if (token === "initial" && depth === 0) {
      const start = texts.slice(at + 1, at + 6).join(" ");
      const path = /^(?:begin )?\$readmem[hb] \( "([^"]+)" ,/.exec(start)?.[1];
      if (path !== undefined) loads.push({ module, name: fileName(path) });
    }
  }
  return loads;
});

const ruleTargets = cachedReader((text) =>
  captures(text, /^([^\s:=#][^\n:=#]{0,500}):(?!:?=)/gm).flatMap((targets) => words(targets).map(fileName)),
);

/** Says which Makefile builds a file that the project lacks, if one does. */
export function* unbuilt(sources: Sources, scripts: FileEntry[], name: string, from: string): Work<string[]> {
  const makers = yield* filter(
    scripts,
    (file) => isMakefile(file.path) && ruleTargets(sources, file).includes(name),
  );
  const [maker] = bestFirst(makers, from);
  return maker
    ? [`${clip(name)}, which ${clip(maker.path, 200)} builds (give it a command in bondpad.json)`]
    : [];
}
