// Files of macros alone, which a simulator's command line would name and nothing in the sources does.
import type { FileEntry } from "../../files/files.ts";
import type { Skip } from "../protocol/plan.ts";
import { skipping, someOf } from "../protocol/skipped.ts";
import type { Compilation, SelectionContext } from "./compilation.ts";
import type { SourceIndex } from "./source-index.ts";

/** The files of macros that the request's `paths` name, which are compiled first. */
export function namedMacroFiles({ index, isNamed }: SelectionContext): FileEntry[] {
  const defines = (file: FileEntry) => index.mentions(file).some(({ kind }) => kind === "define");
  return index.files.filter((file) => isNamed(file.path) && defines(file) && !index.declaresUnits(file));
}

/** Reports the files of macros that would turn a conditional the other way. Only the user knows whether that is meant. */
export function skippedMacroFiles(
  context: SelectionContext,
  { compilation }: { compilation: Compilation },
): Skip[] {
  const { index, list, isInSources, isDecided, spend } = context;
  const found = [...compilation.failedTests].flatMap(([name, test]) => {
    const defining = isDecided(name) ? [] : (index.macros.get(name) ?? []);
    spend(defining.length);
    return defining
      .filter(({ path }) =>
        compilation.files.has(path) ? !list && test.definedLater?.path === path : !list || isInSources(path),
      )
      .filter((file) => ![file, test.file].every((each) => isGuardedBy(index, each, name)))
      .map((file) => ({ file, name, tester: test.file.path }));
  });
  const byFile = [...Map.groupBy(found, ({ file }) => file)].filter(([file]) => !index.declaresUnits(file));
  if (byFile.length === 0) return [];
  const uses = byFile.flatMap(([, each]) => each);
  const paths = someOf(byFile.map(([{ path }]) => path));
  const names = someOf([...new Set(uses.map(({ name }) => name))]);
  const testers = someOf([...new Set(uses.map(({ tester }) => tester))]);
  const why = `The conditionals in ${testers} were read with ${names} undefined. To compile a file of macros first, ${list ? "list it" : "name it in paths"}. If the macro is meant to be off, set it to false in rtl.defines.`;
  return [skipping(`the macros in ${paths}`, why)];
}

/** Two copies of a header share their include guard, which switches nothing. */
function isGuardedBy(index: SourceIndex, file: FileEntry, macro: string): boolean {
  const [first, second, third] = index.mentions(file);
  // With nothing more inside, it is a default for the macro's value.
  const isDefault = third?.kind === "endif";
  return first?.kind === "ifndef" && first.name === macro && second?.name === macro && !isDefault;
}
