// Where several files declare one name, or one include's name fits several files.
import { posix } from "node:path";
import { PRECEDENCE } from "../../sources/list-order.ts";
import { sharedFolders } from "../../sources/locator.ts";
import type { Design, Skip } from "../protocol/plan.ts";
import { skipping, someOf } from "../protocol/skipped.ts";
import type { Compilation, Declared, SelectionContext } from "./compilation.ts";
import type { Followed } from "./follow.ts";
import { asVerilatorFinds } from "./reach.ts";

/** Two listed declarations are both compiled, so that each simulator does with them what it always does. */
export function shadowedUnits(compilation: Compilation): Design["shadowed"] {
  const losers = compilation.rivals.filter((rival) => !clashes(compilation, rival));
  return Object.fromEntries(
    Map.groupBy(losers, ({ file }) => file.path)
      .entries()
      .map(([path, units]) => [path, units.map(({ mention }) => mention.name)]),
  );
}

function clashes(compilation: Compilation, rival: Declared): boolean {
  const winner = compilation.declared.get(rival.mention.name) ?? rival;
  return [winner, rival].every((unit) => compilation.precedenceOf(unit) === PRECEDENCE.listed);
}

/** For each name that several listed files declare, those files. Bondpad chooses none of them. */
export function clashingNames(compilation: Compilation): Map<string, string[]> {
  const rivals = compilation.rivals.filter((rival) => clashes(compilation, rival));
  return new Map(
    Map.groupBy(rivals, ({ mention }) => mention.name)
      .entries()
      .map(([name, units]) => [
        name,
        [compilation.declared.get(name), ...units].flatMap((unit) => unit?.file.path ?? []),
      ]),
  );
}

export function clashingFiles({ compilation }: Followed): Skip[] {
  return [...clashingNames(compilation)].map(([name, paths]) =>
    skipping(
      `the choice of ${name} among ${someOf(paths)}`,
      `Each of these listed files declares ${name}, and all are compiled. An engine refuses that, or keeps one by a rule of its own. List only one, or name one in paths.`,
    ),
  );
}

/** The includes whose file has a namesake in the job, which a simulator could find first. */
export function exactIncludes({ files, includes }: Compilation): Design["includes"] {
  const namesakes = Map.groupBy(files.keys(), (path) => posix.basename(path));
  const doubtful = includes.filter(({ file }) => (namesakes.get(posix.basename(file.path))?.length ?? 0) > 1);
  return Object.fromEntries(
    Map.groupBy(doubtful, ({ use }) => use.file.path)
      .entries()
      .map(([from, all]) => [
        from,
        Object.fromEntries(all.map(({ use, file }) => [use.mention.name, file.path])),
      ]),
  );
}

export type IsOtherVariant = (other: string, chosen: string) => boolean;

/**
 * Variants of a design often lie side by side, each with its own top and parts under the same names. Where `paths`
 * chose one of those tops, it also chose the parts that lie with it over those that lie with another.
 */
export function otherVariants({ index, isPreferred, spend }: SelectionContext, top: string): IsOtherVariant {
  const tops = index.declaring(top).map(({ path }) => path);
  const [own, another] = tops.filter(isPreferred);
  const rest = tops.filter((path) => path !== own);
  if (own === undefined || another !== undefined || rest.length === 0) return () => false;
  const nearerToOwn = (path: string) =>
    sharedFolders(path, own) - rest.reduce((most, each) => Math.max(most, sharedFolders(path, each)), 0);
  return (other, chosen) => {
    spend(rest.length);
    return nearerToOwn(chosen) > 0 && nearerToOwn(other) < 0;
  };
}

/** The choices between different files that neither `paths` nor the file list made. */
export function guessedChoices(
  context: SelectionContext,
  { compilation }: Followed,
  isOtherVariant: IsOtherVariant,
): Skip[] {
  const compiled = new Set(compilation.rivals.map(({ file, mention }) => `${mention.name} ${file.path}`));
  const clashing = clashingNames(compilation);
  return [...compilation.choices.values()].flatMap(({ name, candidates: [chosen, ...others] }) => {
    if (!chosen || clashing.has(name)) return [];
    const precedence = compilation.precedence(chosen.path, name);
    const equals = others.filter(({ path, version }) => {
      const other = compilation.precedence(path, name);
      if (version === chosen.version || isOtherVariant(path, chosen.path)) return false;
      // A simulator keeps what a library's file has declared already, whatever the file's name.
      const cameFirst = precedence >= PRECEDENCE.libraryFolder && compiled.has(`${name} ${path}`);
      return other <= precedence || cameFirst;
    });
    // Of two listed files, one may hold it under an inactive `ifdef.
    const open = equals.filter(({ path }) => !compilation.files.has(path) || compiled.has(`${name} ${path}`));
    if (open.length === 0) return [];
    const paths = someOf(open.map(({ path }) => path));
    const advice = context.list ? "give paths or change the list" : "give paths or set rtl.exclude";
    return [
      skipping(
        `${name} in ${paths}`,
        `${name} is taken from ${chosen.path}, so no part of the design is missing. If another ${name} was meant, ${advice}.`,
      ),
    ];
  });
}

/** Where a simulator that is given the list would take a module or an include from elsewhere, or miss it. */
export function disputedFiles(context: SelectionContext, { compilation, reached }: Followed): Skip[] {
  const { list, locator } = context;
  if (!list) return [];
  const modules = [...reached].flatMap(([name, unit]) => {
    const precedence = compilation.precedenceOf(unit);
    const { path } = unit.source;
    if (precedence < PRECEDENCE.libraryFolder || context.isInSources(path)) return [];
    // What a library's file declares beside its own module comes with it.
    if (posix.parse(path).name !== name && reached.get(posix.parse(path).name)?.source === unit.source)
      return [];
    const verilators = asVerilatorFinds(context, name)?.path;
    const icarusFinds =
      precedence < PRECEDENCE.misnamed && [".v", ...list.extensions].includes(posix.extname(path));
    if (icarusFinds && verilators === path) return [];
    const others = [
      !icarusFinds && "Icarus would not find it there",
      verilators !== path && `Verilator would ${verilators ? `take ${verilators}` : "not find it"}`,
    ];
    const why = `${name} is taken from ${path}. With this list, ${others.filter(Boolean).join(", and ")}. List the file to settle it.`;
    return [skipping(`the simulators' own search for ${name}`, why)];
  });
  const working = list.workingFolder ?? ".";
  const includes = compilation.includes.flatMap(({ use, file }) => {
    const { name } = use.mention;
    context.spend(5 * list.searchFolders.length);
    const other = [
      [working, ...list.includeDirs],
      [...list.searchFolders, working],
    ]
      .map((folders) => locator.within(folders, name)?.file)
      .find((each) => each && each.version !== file.version);
    if (!other) return [];
    const why = `The include ${name} is taken from ${file.path}. With this list, one of Icarus and Verilator would take ${other.path}.`;
    return [skipping(other.path, why)];
  });
  const libraries = compilation.rivals.flatMap(({ source, mention: { name } }) => {
    const taken = reached.get(name)?.source.path ?? "";
    if (![taken, source.path].every((path) => list.libraryFiles.has(path)) || taken < source.path) return [];
    const why = `${name} is taken from ${taken}, the earlier -v file. Verilator reads -v files in the order of their names, and would take ${source.path}.`;
    return [skipping(`${name} in ${source.path}`, why)];
  });
  return [...modules, ...libraries, ...includes, ...unlistedIncludes(context, compilation)];
}

/** Bondpad looks further for an include than a simulator that is given the list does. */
function unlistedIncludes(
  { list, locator, includeDirs, spend }: SelectionContext,
  { includes }: Compilation,
): Skip[] {
  if (!list) return [];
  const unlisted = includes.filter(({ use }) => {
    const beside = list.hasRelativeIncludes ? [posix.dirname(use.file.path)] : [];
    spend(5 * includeDirs.length);
    return !locator.within([list.workingFolder ?? ".", ...includeDirs, ...beside], use.mention.name);
  });
  if (unlisted.length === 0) return [];
  const paths = someOf([...new Set(unlisted.map(({ file }) => file.path))]);
  const why = `The job includes ${paths}, which Icarus would not find with this list. Add the folder with +incdir+, or to rtl.includeDirs.`;
  return [skipping(`the simulators' own search for ${paths}`, why)];
}
