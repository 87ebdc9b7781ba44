// The targets of a project's FuseSoC cores and Bender packages.
import { CallError } from "../../base/errors.ts";
import { anyPathMatcher } from "../../base/glob.ts";
import { forEach, type Work } from "../../base/pacer.ts";
import { formatCount } from "../../base/text.ts";
import { attempt, attemptWork, isBenderPath } from "../../rtl/manifests/source.ts";
import type { Sources } from "../../sources/design-files.ts";
import { ListSource } from "../../sources/manifests.ts";
import { benderTargets } from "./bender.ts";
import { VENDORED } from "./candidate.ts";
import { coreTargets } from "./fusesoc.ts";
import { brokenTarget } from "./manifest-lists.ts";
import type { FoundTargets, Target } from "./target.ts";

const MAX_TARGETS = 2000;
const MAX_WARNINGS = 20;

const MAY_HOLD_TESTS = /(?:\b|_)(?:sim|simulation|tb|tests?|testbench|lint)(?:\b|_)/i;

export function* findManifestTargets(sources: Sources): Work<Omit<FoundTargets, "hidden">> {
  const source = new ListSource(sources.files, sources.outlines.manifests);
  const isExcluded = anyPathMatcher(sources.settings.rtl().exclude ?? []);
  const isOwn = (path: string) => !VENDORED.test(path) && !isExcluded(path);
  const found: Target[] = [];
  const warnings: string[] = [];

  /** A mistake must not make tests vanish from a run that then passes. */
  function unreadable(path: string, mistake: string): void {
    const text = attempt(() => source.text(path));
    if (typeof text === "string" && MAY_HOLD_TESTS.test(text) && !text.startsWith("CAPI=1"))
      found.push(brokenTarget(path, path, mistake));
    else warnings.push(`A manifest's targets are not listed. ${mistake}`);
  }

  function* add(path: string, work: Work<Target[]>): Work<void> {
    const targets = found.length > MAX_TARGETS ? [] : yield* attemptWork(work);
    if (targets instanceof CallError) unreadable(path, targets.message);
    else for (const target of targets) found.push(target);
  }

  const library = yield* attemptWork(source.library());
  if (library instanceof CallError) warnings.push(`No core's targets are listed. ${library.message}`);
  else {
    yield* forEach(library.unread, ([path, mistake]) => isOwn(path) && unreadable(path, mistake));
    for (const core of library.cores)
      if (isOwn(core.path)) yield* add(core.path, coreTargets(core, sources, source));
  }
  for (const path of source.paths("").filter((each) => isBenderPath(each) && isOwn(each)))
    yield* add(path, benderTargets(path, sources, source));

  const unsaid = warnings.splice(MAX_WARNINGS).length;
  if (unsaid > 0) warnings.push(`${unsaid} more manifests could not be read.`);
  if (found.splice(MAX_TARGETS).length > 0) {
    const most = formatCount(MAX_TARGETS);
    warnings.push(
      `Only the first ${most} targets of manifests are listed. Name the unwanted ones in rtl.exclude.`,
    );
  }
  return { targets: withUniqueNames(found), warnings };
}

/** Where manifests share a name, each one's path stands in for it. */
function withUniqueNames(targets: Target[]): Target[] {
  const byName = Map.groupBy(targets, ({ name }) => name);
  const renamed = targets.map((target) => {
    if (byName.get(target.name)?.length === 1) return target;
    const place = (target.path ?? "").replace(/\.core$|\/Bender\.yml$/, "");
    return { ...target, name: place + target.name.slice(target.name.indexOf(":")) };
  });
  return renamed.sort((a, b) => (a.name < b.name ? -1 : 1));
}
