// The one reading of a project's modules, from which the hierarchy and jobs both take their top.
import { CallError } from "../base/errors.ts";
import { map, type ResultOf } from "../base/pacer.ts";
import { clip } from "../base/text.ts";
import type { FileEntry } from "../files/files.ts";
import { defaultRoot, ModuleGraph } from "../rtl/hierarchy.ts";
import { isTestbenchName, isTestbenchPath } from "../rtl/testbenches.ts";
import { type designFiles, isModuleFile, type Sources } from "./design-files.ts";
import { Includes } from "./includes.ts";
import { PRECEDENCE } from "./list-order.ts";
import { isRtlFile } from "./source-text.ts";
import { Survey, type Surveyed } from "./survey.ts";
import type { Vhdl } from "./vhdl.ts";

export type FileChoice = Pick<ResultOf<typeof designFiles>, "list" | "precedence">;

export interface DesignRequest {
  includeTestbenches?: boolean;
  /** Files whose modules win over all others of the same name. */
  isPreferred?: (path: string) => boolean;
}

/** The most testbench files that are searched for a file list's top. */
const MAX_TESTBENCH_FILES = 500;

/** Whether a chosen file's modules count without an include. A header's do only if the file list names it. */
export function isDesignFile(path: string, { precedence }: FileChoice, includeTestbenches = false): boolean {
  const isCompiled = isModuleFile(path) || !isRtlFile(path) || precedence(path) < PRECEDENCE.libraryFolder;
  return isCompiled && (includeTestbenches || !isTestbenchPath(path));
}

/** Whether the file list names its file outright, and not as a library. */
export const isListed = ({ source }: Surveyed, { precedence }: FileChoice): boolean =>
  precedence(source) === PRECEDENCE.listed;

export function* readDesign(
  sources: Sources,
  chosen: FileEntry[],
  choice: FileChoice,
  request: DesignRequest,
) {
  const { includeTestbenches, isPreferred = () => false } = request;
  const { list, precedence } = choice;
  const files = chosen.filter(({ path }) => isDesignFile(path, choice, includeTestbenches));
  const survey = yield* Survey.of(yield* Includes.of(sources, list, files, chosen));

  const positions = new Map(list?.files.map((path, position) => [path, position]));
  const rankOf = ({ source, path, name }: Surveyed) => ({
    isPreferred: isPreferred(path),
    // What a listed file includes is compiled with it.
    precedence: Math.min(precedence(path, name), precedence(source, name)),
    position: positions.get(source) ?? positions.size,
  });
  const design = new ModuleGraph<Surveyed>(
    survey.declarations.filter(({ name }) => includeTestbenches || !isTestbenchName(name)),
    {
      bound: [...survey.binds.map(({ module }) => module), ...survey.hidden],
      compare(first, second) {
        const [a, b] = [rankOf(first), rankOf(second)];
        return (
          Number(b.isPreferred) - Number(a.isPreferred) ||
          a.precedence - b.precedence ||
          a.position - b.position
        );
      },
      isLibrary(declaration) {
        const rank = rankOf(declaration).precedence;
        return rank >= PRECEDENCE.libraryFile && rank < PRECEDENCE.unlisted;
      },
    },
  );
  return { design, survey };
}

/**
 * The file list's tops, unless they are a testbench's and the design alone is wanted: a further top such as
 * `glbl` then belongs to the testbench.
 */
export function* listedTops(
  chosen: FileEntry[],
  choice: FileChoice,
  sources: Sources,
  withTestbenches = false,
) {
  const tops = choice.list?.tops ?? [];
  if (withTestbenches || tops.length === 0) return tops;
  const isTop = new Set(tops);
  function* topsIn(files: FileEntry[]) {
    const names = yield* map(files, (file) =>
      sources.outlines
        .of(file)
        .units.map(({ name }) => name)
        .filter((name) => isTop.has(name)),
    );
    return names.flat();
  }
  if (tops.some(isTestbenchName)) return [];
  const benches = yield* topsIn(
    chosen.filter(({ path }) => isTestbenchPath(path)).slice(0, MAX_TESTBENCH_FILES),
  );
  if (benches.length === 0) return tops;
  const inDesign = new Set(yield* topsIn(chosen.filter(({ path }) => isDesignFile(path, choice))));
  return benches.every((name) => inDesign.has(name)) ? tops : [];
}

/** The root when nothing names one, and the roots that it leaves out. */
export function defaultTop(design: ModuleGraph<Surveyed>): {
  root: Surveyed | undefined;
  others: Surveyed[];
} {
  const roots = design.roots();
  const root = defaultRoot(roots.length > 0 ? roots : design.modules());
  return { root, others: roots.filter((other) => other !== root) };
}

/** `namedBy` is the setting that gave the name. The `advice` is dropped if the name is a VHDL entity's. */
export function moduleNotFound(
  name: string,
  namedBy: string | undefined,
  vhdl: Vhdl,
  advice: (string | false | undefined)[],
  nearest: string | undefined,
): CallError {
  const cause = `No module named ${clip(name)}${namedBy ? `, which ${namedBy} names,` : ""} is in the design's files.`;
  const remedy = vhdl.whyMissing(name) ?? advice.filter(Boolean).join(" ");
  return new CallError("NOT_FOUND", `${cause} ${remedy}`.trim(), { nearest });
}
