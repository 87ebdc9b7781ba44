// From the tops to every file that they need, in an order that compiles.
import type { Work } from "../../base/pacer.ts";
import type { FileEntry } from "../../files/files.ts";
import { Compilation, type SelectionContext, type Use } from "./compilation.ts";
import { fileScopeFiles } from "./file-scope.ts";
import { namedMacroFiles } from "./macro-files.ts";
import { reach, type Reached } from "./reach.ts";

export interface Followed extends Reached {
  compilation: Compilation;
  /** In the order in which they are compiled. */
  sources: FileEntry[];
  /** The files compiled first for their macros, each with the use that asked for it. */
  macroFiles: Map<FileEntry, Use | undefined>;
  /** The macro or package that the given order uses too early, so that the order had to change. */
  usedEarly?: Use;
}

const MAX_ROUNDS = 8;

/** `given` are compiled whether they are needed or not, and in their order if it can compile. */
export function* follow(context: SelectionContext, tops: string[], given: FileEntry[]): Work<Followed> {
  if (!context.list) return yield* withoutList(context, tops, given);
  const asGiven = yield* read(context, tops, given);
  const usedEarly = firstUsedEarly(asGiven.compilation);
  if (!usedEarly) return { ...asGiven, macroFiles: new Map() };
  // A list names a file that declares nothing for the sake of its macros and types.
  const preamble = given.filter((file) => !context.index.declaresUnits(file));
  return { ...(yield* withLeadingFiles(context, tops, given, preamble)), usedEarly };
}

function* withoutList(context: SelectionContext, tops: string[], given: FileEntry[]): Work<Followed> {
  const named = namedMacroFiles(context);
  const followed = yield* withLeadingFiles(context, tops, given, named);
  const shared = yield* fileScopeFiles(context, followed.compilation);
  if (shared.length === 0) return followed;
  const again = yield* withLeadingFiles(context, tops, given, [...named, ...shared]);
  for (const [name, choice] of followed.compilation.choices)
    if (choice.candidates.some((file) => shared.includes(file))) again.compilation.choices.set(name, choice);
  return again;
}

function* read(context: SelectionContext, tops: string[], first: FileEntry[]) {
  const compilation = new Compilation(context);
  for (const file of first) yield* compilation.compile(file);
  const found = yield* reach(context, compilation, tops);
  // A file that is also included would declare its units twice, unless a guard keeps it from that.
  const sources = Array.from(compilation.sources.values(), ({ file }) => file);
  return { ...found, compilation, sources: sources.filter(({ path }) => !compilation.inlined.has(path)) };
}

function firstUsedEarly(compilation: Compilation): Use | undefined {
  const macro = compilation.undefinedMacros.values().find(({ candidates }) => candidates.length > 0);
  if (macro) return macro.use;
  const compiled = new Set<string>();
  for (const [path, { uses }] of compilation.sources) {
    compiled.add(path);
    for (const use of uses) {
      const unit = compilation.packageOf(use);
      if (unit && !compiled.has(unit.source.path)) return use;
    }
  }
  return undefined;
}

/**
 * Macro files and packages are found last and compiled first, where their defines can change what the rest
 * needs. So the design is read again in the new order, until that order holds.
 */
function* withLeadingFiles(
  context: SelectionContext,
  tops: string[],
  given: FileEntry[],
  first: FileEntry[],
): Work<Followed> {
  const macroFiles = new Map<FileEntry, Use | undefined>(first.map((file) => [file, undefined]));
  let leading = first;
  for (let round = 1; ; round++) {
    const found = yield* read(context, tops, [...leading, ...given]);
    for (const { use, candidates } of found.compilation.undefinedMacros.values()) {
      const [best] = candidates;
      if (best && !candidates.some((file) => macroFiles.has(file))) macroFiles.set(best, use);
    }
    const next = inDependencyOrder(context, found.compilation, [...macroFiles.keys()]);
    const holds = next.length === leading.length && next.every((file, at) => file.path === leading[at]?.path);
    if (holds || round === MAX_ROUNDS) return { ...found, macroFiles };
    leading = next;
  }
}

/** The macro files, then the files with packages, each after the packages that it uses. */
function inDependencyOrder(
  { index, spend }: SelectionContext,
  compilation: Compilation,
  macroFiles: FileEntry[],
) {
  const packages = [...compilation.declared.values()].filter(({ mention }) => mention.kind === "package");
  const roots = [
    ...macroFiles.toSorted((a, b) => Number(index.declaresUnits(a)) - Number(index.declaresUnits(b))),
    ...packages.map(({ source }) => source),
  ];
  const ordered: FileEntry[] = [];
  const entered = new Set<string>();
  // A stack of its own, since a chain of packages can be as long as the project.
  const stack = roots.toReversed().map((file) => ({ file, isReady: false }));
  for (let frame = stack.pop(); frame; frame = stack.pop()) {
    const { file, isReady } = frame;
    if (isReady) ordered.push(file);
    if (entered.size === entered.add(file.path).size) continue;
    stack.push({ file, isReady: true });
    const uses = compilation.sources.get(file.path)?.uses ?? [];
    spend(uses.length);
    for (const unit of uses.toReversed().flatMap((use) => compilation.packageOf(use) ?? []))
      stack.push({ file: unit.source, isReady: false });
  }
  return ordered;
}
