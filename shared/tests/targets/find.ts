// A project's targets: those that its files show, with `bondpad.json` over them.
import { anyPathMatcher } from "../../base/glob.ts";
import { formatBytes, MiB } from "../../base/limits.ts";
import { filter, forEach, map, type Work } from "../../base/pacer.ts";
import { listSome } from "../../base/text.ts";
import type { FileEntry } from "../../files/files.ts";
import { respeller } from "../../files/spelling.ts";
import { isSbyPath } from "../../rtl/sby/tasks.ts";
import { hasSource, type Sources, withListedFiles } from "../../sources/design-files.ts";
import { isVhdlFile } from "../../sources/vhdl.ts";
import { unlessVendored, withUniqueNames } from "./candidate.ts";
import { readConfig } from "./config-file.ts";
import { checkPaths } from "./config-paths.ts";
import { configure } from "./configure.ts";
import { unusedSettings } from "./inherit.ts";
import { modeTargets } from "./make-modes.ts";
import { findMakeTests, isMakefile } from "./make-targets.ts";
import { findManifestTargets } from "./manifests.ts";
import { ModuleTargets, readModules } from "./module-targets.ts";
import { harnessTests, pythonTests, quartusTest, vhdlTests } from "./other-tests.ts";
import { sbyTests } from "./sby.ts";
import type { FoundTargets, Target } from "./target.ts";
import { mayRunTests, testScripts } from "./test-scripts.ts";
import { findBenches } from "./testbenches.ts";
import { mayHoldBench, unreadBench } from "./unread-benches.ts";

/** The most that is read of each kind of file besides Verilog. */
const MAX_BYTES = 32 * MiB;

/** Throws if `bondpad.json` has a mistake. */
export function* findTargets(project: Sources): Work<FoundTargets> {
  const sources = yield* withListedFiles(project);
  const entries = yield* readConfig(sources.files);
  const respell = respeller(sources.files);
  yield* forEach(entries, (entry) => checkPaths(sources.files, respell, entry));

  const warnings: string[] = [];
  const { found, modules } = yield* discover(sources, warnings);
  const targets: Target[] = [];
  const { kept, hidden } = yield* configure(found, entries, sources.settings.rtl(), modules);
  for (const target of kept) targets.push(modules ? yield* modules.withNeeds(target) : target);
  warnings.push(...unusedSettings(sources.settings.rtl(), found, targets));
  return { targets: targets.sort((a, b) => (a.name < b.name ? -1 : 1)), hidden, warnings };
}

function* discover(sources: Sources, warnings: string[]) {
  const filesOf = yield* fileChooser(sources, warnings);
  const manifests = yield* findManifestTargets(sources);
  warnings.push(...manifests.warnings);
  const made = yield* findMakeTests(sources, yield* filesOf(isMakefile), warnings);
  const python = yield* pythonTests(sources, yield* filesOf((path) => path.endsWith(".py")), made);
  const proofs = yield* sbyTests(sources, yield* filesOf(isSbyPath), warnings);
  const verilog = yield* readModules(sources, warnings);
  const programs = yield* filesOf((path) => /\.(?:cpp|cc|cxx)$/.test(path));
  const harnesses = verilog ? [yield* harnessTests(sources, programs, verilog)] : [];

  const others = [made, python, proofs, ...harnesses];
  const driven = others.flatMap((each) => each.driven);
  const vhdl = yield* map(yield* filesOf(isVhdlFile), (file) => vhdlTests(sources, file, driven));
  const scripts = yield* filesOf((path) => isMakefile(path) || /\.(?:sh|f|do|tcl)$/.test(path), []);
  const modules =
    verilog &&
    (yield* ModuleTargets.of(verilog, yield* findBenches(verilog, driven, python.folders), scripts));
  const declaring = new Set(verilog?.survey.declarations.map(({ path }) => path));
  const unread = verilog ? yield* filesOf((path) => !declaring.has(path) && mayHoldBench(path), []) : [];
  const ofModules = modules ? yield* modules.find(manifests.targets) : [];
  // The root's `make test` is taken to run whatever else its authors mean to be run.
  const hasRootGoal = made.targets.some(({ origin }) => origin === "makefile");
  const candidates = [
    ...(hasRootGoal ? [] : yield* testScripts(sources, yield* filesOf(mayRunTests, []))),
    ...ofModules,
    ...(yield* modeTargets(ofModules, made.modes)),
    ...others.flatMap((each) => each.targets),
    ...vhdl.flat(),
    ...(yield* map(unread, (file) => unreadBench(sources, file))).flat(),
    ...(yield* filesOf((path) => path.endsWith(".vt"))).map(quartusTest),
  ];
  const taken = new Set(manifests.targets.map(({ name }) => name));
  return {
    found: [...manifests.targets, ...withUniqueNames(candidates.map(unlessVendored), taken)],
    modules,
  };
}

/** Gives the function that picks the readable files of a kind, and warns of the rest. */
function* fileChooser({ files, settings }: Sources, warnings: string[]) {
  const isExcluded = anyPathMatcher(settings.rtl().exclude ?? []);
  const all = yield* filter(
    files.scan(""),
    // Installed Python packages bring tests of their own.
    ({ path, mode }) => mode !== "submodule" && !/(?:^|\/)(?:site-packages|node_modules)\//.test(path),
  );
  return function* filesOf(isOfKind: (path: string) => boolean, notes = warnings): Work<FileEntry[]> {
    let bytes = 0;
    const wanted = yield* filter(all, ({ path }) => isOfKind(path) && !isExcluded(path));
    const { read = [], unread = [] } = Object.groupBy(wanted, (file) =>
      hasSource(file) && (bytes += file.byteLength) <= MAX_BYTES ? "read" : "unread",
    );
    const paths = unread.map(({ path }) => path);
    if (paths.length > 0)
      notes.push(
        `These files were not searched for tests, since they are links, too large, or past ${formatBytes(MAX_BYTES)} of their kind: ${listSome(paths, 3, 200)}. Name their tests in bondpad.json, or the files in rtl.exclude.`,
      );
    return read;
  };
}
