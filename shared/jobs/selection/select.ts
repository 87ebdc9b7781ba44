// Works out what a job compiles: the files that its top needs, their order, and what is left out.
import { anyPathMatcher } from "../../base/glob.ts";
import type { Work } from "../../base/pacer.ts";
import { normalizePath } from "../../base/paths.ts";
import { clip, formatCount } from "../../base/text.ts";
import type { FileEntry } from "../../files/files.ts";
import { writeStubs } from "../../rtl/stubs.ts";
import { isVendorCell } from "../../rtl/vendor-cells.ts";
import {
  designFiles,
  includeDirsOf,
  mergeDefines,
  settingFile,
  type Sources,
  withListedFiles,
} from "../../sources/design-files.ts";
import { Locator } from "../../sources/locator.ts";
import { jobKind } from "../kinds/index.ts";
import type { SourceRules } from "../kinds/kind.ts";
import type { JobOptions } from "../kinds/options.ts";
import type { Design, JobDiagnostic } from "../protocol/plan.ts";
import { skipping, withinLimit } from "../protocol/skipped.ts";
import type { SelectionContext } from "./compilation.ts";
import { dataFolders, namedData, spareData } from "./data-files.ts";
import {
  clashingFiles,
  disputedFiles,
  exactIncludes,
  guessedChoices,
  otherVariants,
  shadowedUnits,
} from "./duplicates.ts";
import { follow, type Followed } from "./follow.ts";
import { withLargeSources } from "./large-sources.ts";
import { skippedBinds, skippedDelays, skippedOfList, skippedOrder, skippedStubs } from "./left-out.ts";
import { skippedMacroFiles } from "./macro-files.ts";
import { neededOf } from "./needed.ts";
import { describeChoices, SelectionNotes } from "./notes.ts";
import { binders, bindingFiles, furtherTops, skippedRoots } from "./other-tops.ts";
import { namedOutsiders, skippedOutsiders } from "./outsiders.ts";
import { selectionTooComplex, SourceIndex } from "./source-index.ts";
import { TopChoice } from "./top.ts";
import type { MissingInputs } from "./unsent.ts";
import { listParameters, mergeParameters, mergePlusargs } from "./values.ts";

export interface SelectionRequest {
  operation: string;
  top?: string;
  paths?: string[];
  parameters?: Record<string, string | number>;
  defines?: Record<string, string | number | boolean>;
  plusargs?: string[];
  /** With one, vendor cells need no `rtl.blackboxes`, and the engine says which of them the device lacks. */
  device?: JobOptions["device"];
}

export interface Selection {
  /** Its parameter values are Verilog expressions, with text in quotes. The root folder is ".". */
  design: Design;
  /** What the job needs: sources, includes and the data files that they name. */
  files: FileEntry[];
  /** What it may need, since it computes a file's name. The likeliest come first. */
  spare: FileEntry[];
  lacks: MissingInputs;
  notes: JobDiagnostic[];
  /** Whether the design uses SystemVerilog that Icarus Verilog probably cannot compile. */
  systemVerilog: boolean;
  /** Why no job can run until the request says more. */
  refusal?: string;
}

const MAX_COST = 3_000_000;
const MAX_ROUNDS = 4;

function rulesOf({ operation }: SelectionRequest): SourceRules {
  const { sources } = jobKind(operation);
  if (sources === "all") throw new TypeError("This kind of job has no top module");
  return sources;
}

export function* selectSources(project: Sources, request: SelectionRequest): Work<Selection> {
  const paths = (request.paths ?? []).map(normalizePath);
  const isPreferred = (path: string) => paths.some((each) => `${path}/`.startsWith(`${each}/`));
  const { sources, whole, whyUnread } = yield* withLargeSources(yield* withListedFiles(project), isPreferred);
  const rtl = sources.settings.rtl();
  const rules = rulesOf(request);
  const { simulates, readsData, binds } = rules;
  const { chosen, ...choice } = yield* designFiles(sources, rtl, undefined, whyUnread);
  const { list, warnings } = choice;
  const index = yield* SourceIndex.read(sources, chosen, list);
  const topChoice = new TopChoice(index, rtl, choice, { ...request, simulates, isPreferred }, sources);
  const { name: top, skipped: topSkipped, refusal } = yield* topChoice.top();
  const notes = new SelectionNotes(index);
  for (const warning of warnings) notes.add("warning", "file-list", warning);
  for (const path of paths) {
    if (path !== "" && !sources.files.find(path) && sources.files.countIn(path) === 0)
      notes.add("warning", "missing-path", `paths names ${clip(path, 200)}, which is not in the project.`);
  }

  const context = contextOf(sources, request, {
    index,
    list,
    precedence: choice.precedence,
    isPreferred,
    isNamed: (path) => paths.includes(path),
  });
  const byPath = new Map(index.files.map((file) => [file.path, file]));
  const listed = [...new Set(list?.files)].flatMap((path) => byPath.get(path) ?? []);
  const wanted =
    simulates && list?.isCatalog ? yield* neededOf(context, sources.outlines, top, listed) : listed;
  const { followed, otherTops } = yield* followTops(context, top, wanted, rules);
  const { compilation, reached, uses } = followed;

  const stubs = yield* stubsFor(context, followed);
  const forDevice = request.device !== undefined;
  const isOtherVariant = otherVariants(context, top);
  describeChoices(notes, followed, stubs.names, {
    locator: context.locator,
    isPreferred,
    isOtherVariant,
    forDevice,
  });
  const topFile = reached.get(top)?.file;
  const declared = (topFile && index.unit(topFile, top)) ?? { name: top, parameters: [] };
  const fromList = listParameters(list, declared);
  const given = mergeParameters(declared, rtl.parameters, request.parameters, notes);
  const parameters = { ...fromList.values, ...given.values };
  const plusargs = mergePlusargs(list, request.plusargs ?? rtl.plusargs ?? []);
  const values = [
    ...Object.values(parameters),
    ...Object.values(context.defines),
    ...plusargs.map((plusarg) => plusarg.slice(plusarg.indexOf("=") + 1)),
  ];

  const folders = readsData ? dataFolders(context, followed, topFile?.path ?? "") : [];
  const data = readsData ? yield* namedData(context, followed, folders, values, notes) : undefined;
  const expected =
    simulates && rtl.expect !== undefined ? [settingFile(sources.files, "rtl.expect", rtl.expect)] : [];
  const needed = [...compilation.files.values(), ...(data?.files.values() ?? []), ...expected];
  const files = new Map(needed.map((file) => [file.path, whole(file)]));
  const spare = readsData ? yield* spareData(context, followed, sources.files, folders) : [];

  const skipped = [
    topSkipped,
    list
      ? skippedOfList(list, listed, warnings)
      : warnings.map((why) => skipping("files that could not be read", why)),
    fromList.skipped,
    given.skipped,
    skippedOrder(followed),
    skippedMacroFiles(context, followed),
    clashingFiles(followed),
    guessedChoices(context, followed, isOtherVariant),
    disputedFiles(context, followed),
    binds ? skippedBinds(bindingFiles(context, followed), list !== undefined) : [],
    simulates ? skippedRoots(context, followed) : [],
    simulates ? skippedOutsiders(context, followed, top) : [],
    simulates && !rtl.pathDelays ? skippedDelays(followed) : [],
    forDevice ? [] : skippedStubs([...stubs.names]),
    data?.skipped ?? [],
  ];
  const sourcePaths = followed.sources.map(({ path }) => path);
  const compiled = [...compilation.sources.values()].flatMap((source) => source.uses);
  return {
    design: {
      top,
      sources: sourcePaths,
      libraries: sourcePaths.filter((path) => list?.libraryFiles.has(path) && !followed.usedEarly),
      shadowed: shadowedUnits(compilation),
      otherTops,
      includeDirs: [...compilation.includeDirs],
      includes: exactIncludes(compilation),
      defines: context.defines,
      parameters,
      plusargs,
      dataFolders: folders,
      dataNames: Object.fromEntries([...(data?.files ?? [])].map(([name, { path }]) => [name, path])),
      stubs: stubs.text,
      modules: [...reached].filter(([, { mention }]) => mention.kind === "module").map(([name]) => name),
      dumpsWaveform: uses.some(({ mention }) => mention.kind === "dump"),
      skipped: withinLimit(skipped.flat()),
      timescale: list?.timescale,
      ...(rules.isFormal && list?.task && { task: list.task }),
      pathDelays: rtl.pathDelays,
      passPattern: rtl.passPattern,
      failPattern: rtl.failPattern,
      passOn: rtl.passOn,
      expect: expected[0]?.path,
    },
    files: [...files.values()],
    spare: spare.filter(({ path }) => !files.has(path)).map(whole),
    lacks: {
      names: [...compilation.missingIncludes.keys(), ...(data?.missing ?? []), ...(list?.missing ?? [])],
      source:
        followed.unresolved.some(({ mention }) => !stubs.names.has(mention.name)) ||
        compilation.undefinedMacros.size > 0,
      computedNames: readsData && uses.some(({ mention }) => mention.kind === "computed"),
    },
    notes: notes.all(),
    // Plain Verilog may use the newer keywords as names.
    systemVerilog: compiled.some(
      ({ mention, file }) => mention.kind === "modern" && !/\.vh?$/i.test(file.path),
    ),
    ...(refusal !== undefined && { refusal }),
  };
}

export function contextOf(
  sources: Sources,
  request: SelectionRequest,
  known: Pick<SelectionContext, "index" | "list" | "precedence" | "isPreferred" | "isNamed">,
): SelectionContext {
  const rtl = sources.settings.rtl();
  const { list } = known;
  const isExcluded = anyPathMatcher(rtl.exclude ?? []);
  const { simulates, isFormal } = rulesOf(request);
  const defines = [
    isFormal ? { FORMAL: true, SYNTHESIS: false } : { SYNTHESIS: !simulates },
    Object.fromEntries(list?.defines ?? []),
    rtl.defines,
    request.defines,
  ];
  const isListed = anyPathMatcher(rtl.blackboxes ?? []);
  return {
    ...known,
    locator: new Locator(sources.files, isExcluded),
    defines: mergeDefines(...defines),
    isDecided: (macro) => defines.some((layer) => Object.hasOwn(layer ?? {}, macro)),
    includeDirs: includeDirsOf(rtl, list),
    isExcluded,
    isInSources: anyPathMatcher(rtl.sources ?? []),
    isBlackbox: (name) => isListed(name) || (request.device !== undefined && isVendorCell(name)),
    spend: budget(),
  };
}

/** A further top or a bound checker may bring in more of either. */
function* followTops(
  context: SelectionContext,
  top: string,
  listed: FileEntry[],
  { simulates, binds, isFormal }: SourceRules,
) {
  const [otherTops, given]: [string[], FileEntry[]] = [[], [...listed]];
  for (let round = 1; ; round++) {
    const followed = yield* follow(context, [top, ...otherTops], given);
    if (!binds || round === MAX_ROUNDS) return { followed, otherTops };
    const takesAll = isFormal && !context.list;
    const bound = bindingFiles(context, followed).filter(
      (file) => (takesAll || context.isPreferred(file.path)) && !given.includes(file),
    );
    const further = simulates
      ? [
          ...furtherTops(context, followed, top),
          ...binders(context, followed),
          ...namedOutsiders(context, followed, top),
        ]
      : [];
    const more = [...new Set(further)].filter((name) => !otherTops.includes(name));
    if (bound.length + more.length === 0) return { followed, otherTops };
    given.push(...bound);
    otherTops.push(...more);
  }
}

function* stubsFor({ isBlackbox, index }: SelectionContext, { unresolved }: Followed) {
  const instances = unresolved.filter(({ mention }) => isBlackbox(mention.name));
  const names = new Set(instances.map(({ mention }) => mention.name));
  const users = new Set(instances.map(({ file }) => file));
  return {
    names,
    text: yield* writeStubs(
      [...names],
      users.values().map((file) => index.text(file)),
    ),
  };
}

function budget(): SelectionContext["spend"] {
  let spent = 0;
  return (cost) => {
    if ((spent += cost) > MAX_COST)
      throw selectionTooComplex(`${formatCount(MAX_COST)} steps through includes, macros and instances`);
  };
}
