// The targets of a project's FuseSoC cores and Bender packages.
import { CallError } from "../../base/errors.ts";
import { anyPathMatcher } from "../../base/glob.ts";
import type { Work } from "../../base/pacer.ts";
import { formatCount } from "../../base/text.ts";
import { attemptWork, isBenderPath } from "../../rtl/manifests/source.ts";
import type { Sources } from "../../sources/design-files.ts";
import { ListSource } from "../../sources/manifests.ts";
import { benderTargets } from "./bender.ts";
import { VENDORED } from "./candidate.ts";
import { coreTargets } from "./fusesoc.ts";
import type { FoundTargets, Target } from "./target.ts";

const MAX_TARGETS = 2000;
const MAX_WARNINGS = 20;

export function* findManifestTargets(sources: Sources): Work<FoundTargets> {
  const source = new ListSource(sources.files, sources.outlines.manifests);
  const isExcluded = anyPathMatcher(sources.settings.rtl().exclude ?? []);
  const isOwn = (path: string) => !VENDORED.test(path) && !isExcluded(path);
  const found: Target[] = [];
  const warnings: string[] = [];
  const warn = (message: string) => warnings.push(`A manifest's targets are not listed. ${message}`);

  function* add(work: Work<Target[]>): Work<void> {
    const targets = found.length > MAX_TARGETS ? [] : yield* attemptWork(work);
    if (targets instanceof CallError) warn(targets.message);
    else for (const target of targets) found.push(target);
  }

  const library = yield* attemptWork(source.library());
  if (library instanceof CallError) warn(library.message);
  else {
    for (const [path, mistake] of library.unread) if (isOwn(path)) warn(mistake);
    for (const core of library.cores) if (isOwn(core.path)) yield* add(coreTargets(core, sources, source));
  }
  for (const path of source.paths("").filter((each) => isBenderPath(each) && isOwn(each)))
    yield* add(benderTargets(path, sources, source));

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
