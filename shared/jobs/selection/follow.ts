// From the top to every file that it needs.
import type { FileEntry } from "../../files/files.ts";
import { type Context, type Declared, Reading, type Use } from "./reading.ts";

export interface Followed {
  reading: Reading;
  /** In the order in which they are compiled. */
  sources: FileEntry[];
  /** The paths of the macro files and packages, which come first. */
  leading: Set<string>;
  reached: Map<string, Declared>;
  /** What the reached units use. */
  uses: Use[];
  /** The instances of modules that no chosen file declares. */
  unresolved: Use[];
  /** The files compiled first for their macros, each with the use that asked for it. */
  macroFiles: Map<FileEntry, Use | undefined>;
}

const MAX_ROUNDS = 8;

/**
 * Macro files and packages are found last and compiled first, where their defines can change what the rest
 * needs. So the design is read again in the new order, until that order holds.
 */
export function follow(context: Context, top: string, first: FileEntry[]): Followed {
  const macroFiles = new Map<FileEntry, Use | undefined>(first.map((file) => [file, undefined]));
  let leading = first;
  for (let round = 1; ; round++) {
    const reading = new Reading(context);
    for (const file of leading) reading.compile(file);
    const found = reach(context, reading, top);

    for (const { use, candidates } of reading.undefinedMacros.values()) {
      const [best] = candidates;
      if (best && !candidates.some((file) => macroFiles.has(file))) macroFiles.set(best, use);
    }
    const next = inDependencyOrder(context, reading, [...macroFiles.keys()]);
    const holds = next.length === leading.length && next.every((file, at) => file.path === leading[at]?.path);
    if (holds || round === MAX_ROUNDS) {
      const sources = Array.from(reading.sources.values(), ({ file }) => file);
      return {
        ...found,
        reading,
        macroFiles,
        leading: new Set(leading.map(({ path }) => path)),
        sources: sources.filter(({ path }) => !reading.inlined.has(path)),
      };
    }
    leading = next;
  }
}

function reach(context: Context, reading: Reading, top: string) {
  const reached = new Map<string, Declared>();
  const uses: Use[] = [];
  const unresolved: Use[] = [];
  const looked = new Set<string>();

  function need(name: string, use: Use | undefined): void {
    if (looked.size === looked.add(name).size) return;
    const isStubbed = use !== undefined && context.isBlackbox(name) && use.mention.kind !== "scope";
    const candidates = isStubbed ? [] : reading.rank(context.catalog.declaring(name), use?.file.path ?? "");
    for (const file of candidates) {
      const known = reading.declared.get(name)?.file.path;
      if (known !== undefined && (context.isPreferred(known) || !context.isPreferred(file.path))) break;
      // Its declaration may be under an inactive `ifdef, and then the next file has its turn.
      if (!reading.inlined.has(file.path)) reading.compile(file);
    }
    const unit = reading.declared.get(name);
    if (!unit) return;
    reached.set(name, unit);
    for (const each of unit.uses) uses.push(each);
    const others = candidates.filter(({ path }) => path !== unit.file.path);
    if (others.length > 0) reading.choices.set(name, { use, name, candidates: [unit.file, ...others] });
  }

  need(top, undefined);
  const compiled = reading.sources.values();
  for (let next = 0, loose = 0, sources = 0; ;) {
    const use = uses[next];
    if (use) {
      next++;
      const { kind, name } = use.mention;
      if (kind === "instance" || kind === "scope" || kind === "name") need(name, use);
      if (kind === "instance" && !reached.has(name)) unresolved.push(use);
    } else if (loose < reading.loose.length) {
      for (const each of reading.loose.slice(loose)) uses.push(each);
      loose = reading.loose.length;
    } else if (sources++ < reading.sources.size) {
      // A compiler wants the packages of a whole file, even those of a module that is not reached.
      for (const each of compiled.next().value?.uses ?? [])
        if (each.mention.kind === "scope") need(each.mention.name, each);
    } else return { reached, uses, unresolved };
  }
}

/** The macro files, then the files with packages, each after the packages that it uses. */
function inDependencyOrder({ catalog, spend }: Context, reading: Reading, macroFiles: FileEntry[]) {
  const packages = [...reading.declared.values()].filter(({ mention }) => mention.kind === "package");
  const roots = [
    ...macroFiles.toSorted((a, b) => Number(catalog.declaresUnits(a)) - Number(catalog.declaresUnits(b))),
    ...packages.map(({ source }) => source),
  ];
  const ordered: FileEntry[] = [];
  const entered = new Set<string>();
  // A stack of its own, since a chain of packages can be as long as the project.
  const stack = roots.toReversed().map((file) => ({ file, isReady: false }));
  for (let step = stack.pop(); step; step = stack.pop()) {
    const { file, isReady } = step;
    if (isReady) ordered.push(file);
    if (entered.size === entered.add(file.path).size) continue;
    stack.push({ file, isReady: true });
    const uses = reading.sources.get(file.path)?.uses ?? [];
    spend(uses.length);
    for (const { mention } of uses.toReversed()) {
      const unit = mention.kind === "scope" ? reading.declared.get(mention.name) : undefined;
      if (unit?.mention.kind === "package") stack.push({ file: unit.source, isReady: false });
    }
  }
  return ordered;
}
