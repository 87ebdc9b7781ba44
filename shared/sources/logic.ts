// A module's instances in the project's design, elaborated by the `rtl` settings.
import { CallError } from "../base/errors.ts";
import { anyPathMatcher } from "../base/glob.ts";
import type { ResultOf, Work } from "../base/pacer.ts";
import { clip, nearestName } from "../base/text.ts";
import { Design } from "../rtl/design/design.ts";
import { blocksOf } from "../rtl/design/generates.ts";
import { Library } from "../rtl/design/library.ts";
import type { Block } from "../rtl/logic/syntax.ts";
import { parameterExpression } from "../rtl/settings.ts";
import { isTestbench } from "../rtl/testbenches.ts";
import { inLikelyOrder } from "./compile-order.ts";
import {
  designFiles,
  hasSource,
  includeDirsOf,
  mergeDefines,
  type Sources,
  withListedFiles,
} from "./design-files.ts";
import { isDesignFile, moduleNotFound } from "./design.ts";
import { firstOf } from "./gaps.ts";
import { bestFirst, Locator } from "./locator.ts";
import { sourceText } from "./source-text.ts";
import { Vhdl } from "./vhdl.ts";

const MAX_FILES = 5000;
const MAX_TOPS = 8;
/** The most modules above the traced one that are read in the search for its tops. */
const MAX_ANCESTORS = 200;

export function* readLibrary(project: Sources) {
  const sources = yield* withListedFiles(project);
  const { files, outlines } = sources;
  const rtl = sources.settings.rtl();
  const { chosen, warnings, ...choice } = yield* designFiles(sources, rtl);
  const { list, precedence } = choice;
  const paths = new Set(chosen.map(({ path }) => path).filter((path) => isDesignFile(path, choice, true)));
  const listed = list?.files.filter((path) => paths.has(path)) ?? [];
  const unitsOf = (path: string) => {
    const file = files.find(path);
    return file ? outlines.of(file).units : [];
  };
  const rest = [...paths.difference(new Set(listed))].slice(0, MAX_FILES);
  const ordered = yield* inLikelyOrder(rest, (path) => unitsOf(path).some(({ kind }) => kind !== "package"));
  const [locator, folders] = [
    new Locator(files, anyPathMatcher(rtl.exclude ?? [])),
    includeDirsOf(rtl, list),
  ];
  const library = yield* Library.of({
    sources: [...listed, ...ordered],
    defines: mergeDefines(Object.fromEntries(list?.defines ?? []), rtl.defines),
    file(path) {
      const file = files.find(path);
      return file && { version: file.version, text: () => sourceText(files.bytes(file)) };
    },
    include(name, from) {
      const file = locator.include(name, from, folders, (candidates) => bestFirst(candidates, from)[0])?.file;
      return file && hasSource(file) ? file.path : undefined;
    },
    rank: precedence,
  });
  if (listed.length + rest.length < paths.size) library.isCut = true;
  return { library, rtl, list, unitsOf, warnings, vhdl: () => new Vhdl(files, rtl, { list }) };
}

export function* instancesOf(read: ResultOf<typeof readLibrary>, name: string) {
  const { library, rtl, list, unitsOf, warnings } = read;
  yield* library.load([name]);
  const module = library.module(name);
  const cuts = library.cuts();
  const unfinished = cuts.length > 0 && `Files are read only as far as ${firstOf(cuts)}.`;
  if (unfinished) warnings.push(unfinished);
  if (!module) {
    const nearest = nearestName(name, library.names());
    const advice = library.isCut
      ? "The project is too large to read whole: narrow it with the setting rtl.sources."
      : "An `ifdef or the rtl settings may leave it out.";
    throw moduleNotFound(
      name,
      undefined,
      read.vhdl(),
      [nearest && nearest !== name && `Did you mean ${nearest}?`, unfinished || advice],
      nearest,
    );
  }
  if (module.kind === "package" || module.kind === "primitive") {
    throw new CallError(
      "INVALID_ARGUMENT",
      `${clip(name)} is a ${module.kind}. Give a module or an interface.`,
    );
  }
  const tops = yield* topsAbove(library, name, rtl.top ?? list?.tops[0]);
  if (tops.length > MAX_TOPS)
    warnings.push(
      `Only ${MAX_TOPS} of the top modules that use ${clip(name)} count. Choose one with the setting rtl.top.`,
    );
  function* elaborate(tops: string[]) {
    const [top = ""] = tops;
    const declared = unitsOf(library.homeOf(top) ?? "").find((unit) => unit.name === top)?.parameters;
    const fromList = list?.parameters
      .filter(({ module = top }) => module === top)
      .map(({ name, value }): [string, string] => [name, value]);
    const given = Object.entries(rtl.parameters ?? {}).map(([name, value]): [string, string] => [
      name,
      parameterExpression(
        value,
        declared?.find((each) => each.name === name),
      ),
    ]);
    const isTop = (rtl.top ?? list?.tops[0] ?? top) === top;
    const design = yield* Design.of(
      library,
      tops,
      isTop ? Object.fromEntries([...(fromList ?? []), ...given]) : {},
    );
    return { design, instances: design.scopes.filter((scope) => scope.module === module) };
  }
  let found = yield* elaborate(tops.slice(0, MAX_TOPS));
  if (found.instances.length === 0) {
    const why = found.design.isCut
      ? "is too large to reach it"
      : "has no instance of it with these parameters";
    warnings.push(
      `${clip(name)} is read alone, with its default parameters, since ${clip(tops.join(", "))} ${why}.`,
    );
    found = yield* elaborate([name]);
  }
  if (library.isCut || found.design.isCut) {
    warnings.push(
      "The design is too large to read whole, so steps may be missing. Narrow it with the setting rtl.top or rtl.sources.",
    );
  }
  return found;
}

const instantiates = (block: Block, name: string): boolean =>
  block.instances.some(({ module }) => module === name) ||
  block.generates.flatMap(blocksOf).some((inner) => instantiates(inner, name));

/** `preferred` if it holds the module, or else all that hold it and that only a testbench instantiates. */
function* topsAbove(library: Library, name: string, preferred: string | undefined): Work<string[]> {
  const isBench = (name: string) => isTestbench({ name, path: library.homeOf(name) ?? "" });
  const [above, tops]: [Set<string>, string[]] = [new Set([name]), []];
  for (const each of above) {
    if (each === preferred) return [each];
    const candidates = library
      .mayUse(each)
      .filter((user) => user !== each && (user === preferred || isBench(name) || !isBench(user)));
    yield* library.load(candidates);
    const users = candidates.filter((user) => {
      const module = library.module(user);
      return module && instantiates(module, each);
    });
    if (users.length === 0 || above.size > MAX_ANCESTORS) tops.push(each);
    else for (const user of users) above.add(user);
    yield;
  }
  return tops.length > 0 ? tops : [name];
}
