// What a simulator elaborates beside the top: further tops, and checkers that are bound into the design.
import type { FileEntry } from "../../files/files.ts";
import { isTestbenchName } from "../../rtl/testbenches.ts";
import type { Skip } from "../protocol/plan.ts";
import { skipping, someOf } from "../protocol/skipped.ts";
import type { Declared, SelectionContext } from "./compilation.ts";
import type { Followed } from "./follow.ts";

/** The modules that belong beside `tops`, and are not among them yet. */
export function furtherTops(context: SelectionContext, followed: Followed, top: string): string[] {
  const { list, index } = context;
  const { reached, uses } = followed;
  if (list && list.tops.length > 0)
    return list.tops.includes(top) ? list.tops.filter((name) => !reached.has(name)) : referenced();
  return [...new Set([...referenced(), ...listedRoots(context, followed).filter(isCompanion).map(nameOf)])];

  function referenced(): string[] {
    const names = uses.filter(({ mention }) => mention.kind === "reference").map(nameOf);
    return [...new Set(names)].filter(
      (name) => !reached.has(name) && index.declaring(name).some((file) => index.isPortless(file, name)),
    );
  }

  /** A root that drives a design of its own, or calls itself a testbench, is another test. */
  function isCompanion(root: Declared): boolean {
    const { name } = root.mention;
    if (!index.isPortless(root.file, name)) return false;
    const kinds = Map.groupBy(root.uses, ({ mention }) => mention.kind);
    const reachesIn = [...(kinds.get("reference") ?? []), ...(kinds.get("bind") ?? [])].some(({ mention }) =>
      reached.has(mention.name),
    );
    return reachesIn || (!kinds.has("instance") && !isTestbenchName(name));
  }
}

const nameOf = ({ mention }: Pick<Declared, "mention">) => mention.name;

/** The listed modules that nothing instantiates. With no top given, a simulator elaborates them all. */
function listedRoots({ list }: SelectionContext, { compilation, reached }: Followed): Declared[] {
  if (!list || list.tops.length > 0) return [];
  const listed = new Set(list.files.filter((path) => !list.libraryFiles.has(path)));
  const units = [...compilation.declared.values()].filter(({ source }) => listed.has(source.path));
  const used = new Set(
    compilation.declared
      .values()
      .flatMap(({ uses, mention }) => uses.filter((use) => use.mention.name !== mention.name))
      .filter(({ mention }) => mention.kind === "instance" || mention.kind === "name")
      .map(nameOf),
  );
  return units.filter(
    ({ mention }) => mention.kind === "module" && !reached.has(mention.name) && !used.has(mention.name),
  );
}

/** The listed roots that a bare simulator would run too, and that could print or end the simulation. */
export function skippedRoots(context: SelectionContext, followed: Followed): Skip[] {
  const { declared } = followed.compilation;
  function canReport(root: Declared): boolean {
    const units = new Set([root]);
    for (const { uses } of units) {
      context.spend(1 + uses.length);
      for (const { mention } of uses) {
        if (mention.kind === "report" || mention.kind === "bind") return true;
        const unit = mention.kind === "instance" ? declared.get(mention.name) : undefined;
        if (unit) units.add(unit);
      }
    }
    return false;
  }
  const names = listedRoots(context, followed).filter(canReport).map(nameOf);
  if (names.length === 0) return [];
  const why = `Nothing instantiates ${someOf(names)}, so a simulator given no top would run that too. To have it run, name each top in the list with -s.`;
  return [skipping(`the list's other roots (${someOf(names)})`, why)];
}

/** The files that bind something into the design, and whose binds are not compiled or not elaborated. */
export function bindingFiles({ index }: SelectionContext, { compilation, reached }: Followed): FileEntry[] {
  const files = [...index.binds].flatMap(([target, binding]) => (reached.has(target) ? binding : []));
  const idle = [...compilation.declared.values()]
    .filter(({ mention }) => !reached.has(mention.name))
    .flatMap(({ uses }) =>
      uses.filter(({ mention }) => mention.kind === "bind" && reached.has(mention.name)),
    );
  const unread = files.filter(({ path }) => !compilation.files.has(path));
  return [...new Set([...unread, ...idle.map(({ file }) => file)])];
}

/** The modules in `paths` that hold binds, which take effect only if the module is elaborated. */
export function binders(
  { index, isPreferred }: SelectionContext,
  { compilation, reached }: Followed,
): string[] {
  return [...compilation.declared.values()]
    .filter(
      ({ file, mention }) =>
        isPreferred(file.path) && !reached.has(mention.name) && !isTestbenchName(mention.name),
    )
    .filter(({ file, mention, uses }) => {
      const binds = uses.some((use) => use.mention.kind === "bind" && reached.has(use.mention.name));
      return binds && index.isPortless(file, mention.name);
    })
    .map(nameOf);
}
