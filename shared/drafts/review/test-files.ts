// Which of a draft's changes are to its tests, and so can make a check pass without mending the design.
import { CallError } from "../../base/errors.ts";
import { MiB } from "../../base/limits.ts";
import type { Work } from "../../base/pacer.ts";
import { fileName } from "../../base/paths.ts";
import type { FileEntry } from "../../files/files.ts";
import { chooseInputs, type JobWorkspace } from "../../jobs/plan-job.ts";
import { attemptWork } from "../../rtl/manifests/source.ts";
import { stemOf } from "../../rtl/testbenches.ts";
import { hasSource, isModuleFile } from "../../sources/design-files.ts";
import { isRtlFile } from "../../sources/source-text.ts";
import { jobOfTarget } from "../../tests/plan-target.ts";
import { isMakefile } from "../../tests/targets/make-targets.ts";
import type { Target } from "../../tests/targets/target.ts";
import { servesTests } from "../../tests/targets/testbenches.ts";
import type { ChangedFile } from "./changed-files.ts";
import type { DraftSide, Sides } from "./side.ts";

const DOCUMENT =
  /\.(?:md|rst|adoc|pdf|png|jpe?g|gif|svg)$|(?:^|\/)(?:readme|licen[cs]e|changelog)(?:\.txt)?$/i;
/** File lists, manifests, scripts and harnesses. */
const RUNS_TESTS = /\.(?:f|flist|vc|core|sby|py|sh|tcl|do|cpp|cc|cxx|vlt)$|(?:^|\/)Bender\.yml$/i;
/** The operations that run no test's code. */
const OF_DESIGNS = new Set(["analyze", "synthesize", "equivalence"]);
/** Any policy's bundle is smaller, so no file that a job might read is overlooked. */
const ANY_BUNDLE = 1024 * MiB;

const looksLikeTest = (path: string) =>
  isMakefile(path) || RUNS_TESTS.test(path) || servesTests({ name: stemOf(path), path });

/** The changed paths that are a test's: by their names, and in an open draft by what its targets use. */
export function* testFilesAmong(
  workspace: JobWorkspace,
  changes: ChangedFile[],
  sides: Sides | undefined,
): Work<Set<string>> {
  const paths = (wanted: (file: ChangedFile) => (string | false | undefined)[]) =>
    changes.flatMap(wanted).flatMap((path) => (path && !DOCUMENT.test(path) ? [path] : []));
  const present = paths(({ path, after }) => [after && path]);
  const gone = paths(({ path, from, after }) => [from, !after && path]);
  const unnamed = (all: string[]) => new Set(all.filter((path) => !looksLikeTest(path)));
  return new Set([
    ...[...present, ...gone].filter(looksLikeTest),
    ...(sides ? yield* usedByTests(workspace, sides.own, unnamed(present)) : []),
    ...(sides ? yield* usedByTests(workspace, sides.base, unnamed(gone)) : []),
  ]);
}

function* usedByTests(workspace: JobWorkspace, side: DraftSide, open: Set<string>): Work<string[]> {
  if (open.size === 0) return [];
  const targets = yield* side.targets();
  const tests = targets.filter(({ operation }) => !OF_DESIGNS.has(operation));
  const found = [
    ...tests.map(({ path }) => path),
    ...targets.flatMap(({ rtl }) => [rtl.fileList, rtl.expect]),
  ].flatMap((path) => (path && open.delete(path) ? [path] : []));

  function* inputsOf(target: Target) {
    const { sources, request } = jobOfTarget(side.sources, target, {});
    const inputs = yield* attemptWork(chooseInputs(workspace, sources, request, ANY_BUNDLE));
    return inputs instanceof CallError ? [] : inputs.bundled;
  }

  // What a lint target reads is the design.
  const design = new Set<string>();
  const benches = new Set(
    tests.map(({ operation, top, command }) => operation === "simulate" && !command && top),
  );
  const lints = targets.filter(({ operation, top }) => operation === "analyze" && !benches.has(top));
  // Without one, it is the RTL that holds no testbench, has ports and is not named as a test's.
  const isDesign = (file: FileEntry) =>
    isRtlFile(file.path) &&
    !looksLikeTest(file.path) &&
    hasSource(file) &&
    !side.sources.outlines
      .of(file)
      .units.some(({ name, kind, ports }) => benches.has(name) || (kind === "module" && ports.length === 0));
  for (const target of lints.length > 0 ? lints : tests) {
    if (open.size === 0) break;
    const inputs = yield* inputsOf(target);
    for (const { path } of lints.length > 0 ? inputs : inputs.filter(isDesign)) {
      design.add(path);
      if (isModuleFile(path)) open.delete(path);
    }
  }
  for (const target of tests) {
    if (open.size === 0) break;
    const own = (yield* inputsOf(target)).filter(({ path }) => !design.has(path));
    // A header that the design shares still counts where a test includes it.
    const included = own
      .filter((file) => !target.command && isRtlFile(file.path) && hasSource(file))
      .flatMap((file) => side.sources.outlines.of(file).includes.map(({ name }) => fileName(name)));
    const used = [
      // A command gets every file, so that tells nothing about a module.
      ...own.map(({ path }) => path).filter((path) => !target.command || !isModuleFile(path)),
      ...[...open].filter((path) => design.has(path) && included.includes(fileName(path))),
    ];
    found.push(...used.filter((path) => open.delete(path)));
  }
  return found;
}
