// Compiles, one after another, the files that give what the tops use.
import type { Work } from "../../base/pacer.ts";
import type { FileEntry } from "../../files/files.ts";
import type { Compilation, Declared, SelectionContext, Use } from "./compilation.ts";

export interface Reached {
  reached: Map<string, Declared>;
  /** What the reached units use. */
  uses: Use[];
  /** The instances of modules that no chosen file declares. */
  unresolved: Use[];
}

export function* reach(context: SelectionContext, compilation: Compilation, tops: string[]): Work<Reached> {
  const reached = new Map<string, Declared>();
  const uses: Use[] = [];
  const unresolved: Use[] = [];
  const looked = new Set<string>();

  function* need(name: string, use: Use | undefined): Work<void> {
    if (looked.size === looked.add(name).size) return;
    yield;
    const isStubbed = use !== undefined && context.isBlackbox(name) && use.mention.kind !== "scope";
    const candidates = isStubbed ? [] : candidatesFor(context, compilation, name, use);
    for (const file of candidates) {
      const known = compilation.declared.get(name);
      if (known && compilation.precedenceOf(known) <= compilation.precedence(file.path, name)) break;
      // Its declaration may be under an inactive `ifdef, and then the next file has its turn.
      if (!compilation.inlined.has(file.path)) yield* compilation.compile(file);
    }
    const unit = compilation.declared.get(name);
    if (!unit) return;
    reached.set(name, unit);
    for (const each of unit.uses) uses.push(each);
    const others = candidates.filter(({ path }) => path !== unit.file.path);
    if (others.length > 0) compilation.choices.set(name, { use, name, candidates: [unit.file, ...others] });
  }

  for (const top of tops) yield* need(top, undefined);
  const compiled = compilation.sources.values();
  for (let next = 0, loose = 0, sources = 0; ;) {
    const use = uses[next];
    if (use) {
      next++;
      const { kind, name } = use.mention;
      if (kind === "instance" || kind === "scope" || kind === "name") yield* need(name, use);
      if (kind === "instance" && !reached.has(name)) unresolved.push(use);
    } else if (loose < compilation.loose.length) {
      for (const each of compilation.loose.slice(loose)) uses.push(each);
      loose = compilation.loose.length;
    } else if (sources++ < compilation.sources.size) {
      // A compiler wants the packages of a whole file, even those of a module that is not reached.
      for (const each of compiled.next().value?.uses ?? [])
        if (each.mention.kind === "scope") yield* need(each.mention.name, each);
    } else return { reached, uses, unresolved };
  }
}

/** The files that may declare a name, best first. */
function candidatesFor(
  context: SelectionContext,
  compilation: Compilation,
  name: string,
  use: Use | undefined,
): FileEntry[] {
  const declaring = context.index.declaring(name);
  if (declaring.length === 0 && use?.mention.kind === "instance" && !compilation.declared.has(name)) {
    const found = asVerilatorFinds(context, name);
    return found ? [found] : [];
  }
  return compilation
    .rank(declaring, use?.file.path ?? "")
    .toSorted((a, b) => compilation.precedence(a.path, name) - compilation.precedence(b.path, name));
}

/** Verilator looks for a module's file in a list's include folders too, and where it runs. */
export function asVerilatorFinds({ list, locator, spend, isExcluded }: SelectionContext, name: string) {
  if (!list) return undefined;
  const folders = new Set([...list.searchFolders, list.workingFolder ?? "."]);
  const extensions = [".v", ".sv", ...list.extensions];
  spend(5 * folders.size * extensions.length);
  return folders
    .values()
    .flatMap((folder) => extensions.flatMap((end) => locator.within([folder], name + end)?.file ?? []))
    .find(({ path }) => !isExcluded(path));
}
