// Which of the project's `rtl` settings a target gets. Some are meant for one top, and would fail any other.
import type { Work } from "../../base/pacer.ts";
import type { RtlSettings } from "../../rtl/settings.ts";
import type { Surveyed } from "../../sources/survey.ts";
import { folderOf, literalGlob } from "./candidate.ts";
import type { Modules } from "./modules.ts";
import type { Target } from "./target.ts";

export interface Tops {
  testbenches: Surveyed[];
  roots: Surveyed[];
}

/** What a file list needs beside it. */
function listSettings({
  fileList,
  coreTarget,
  coreTool,
  coreFlags,
  benderTargets,
}: RtlSettings): RtlSettings {
  return { fileList, coreTarget, coreTool, coreFlags, benderTargets };
}

const NOT_SHARED = new Set([
  "top",
  "testbench",
  "expect",
  "parameters",
  "plusargs",
  "sources",
  ...Object.keys(listSettings({})),
]);

/** The settings that hold for every top. */
export const sharedSettings = (rtl: RtlSettings): RtlSettings =>
  Object.fromEntries(Object.entries(rtl).filter(([name]) => !NOT_SHARED.has(name)));

const uses = ({ operation, rtl }: Target, name: keyof RtlSettings) =>
  rtl[name] !== undefined && (operation === "simulate" || name === "parameters");

/** Warns of a setting that went to no testbench, which would then pass without it. */
export function unusedSettings(project: RtlSettings, found: Target[], configured: Target[]): string[] {
  if (!configured.some(({ origin, operation }) => origin === "testbench" && operation === "simulate"))
    return [];
  return (["parameters", "plusargs", "expect"] as const)
    .filter((name) => Object.keys(project[name] ?? {}).length > 0)
    .filter((name) => ![...found, ...configured].some((target) => uses(target, name)))
    .map(
      (name) =>
        `No target uses rtl.${name}, which is for one top. Name that in rtl.testbench, or give the targets their ${name} in bondpad.json.`,
    );
}

export function* inheritedSettings(
  modules: Modules,
  tops: Tops,
  unit: Surveyed,
  operation: string,
): Work<RtlSettings> {
  const project = modules.sources.settings.rtl();
  const { expect, parameters, plusargs, fileList, sources = [] } = project;
  if ([expect, parameters, plusargs, fileList, project.sources].every((value) => value === undefined))
    return sharedSettings(project);
  const listed = new Set(modules.list?.files);
  const [named, rivals] =
    operation === "simulate" ? [project.testbench, tops.testbenches] : [project.top, tops.roots];
  // A job with no top takes the one that the settings name, or else the only one in their files.
  const chosen = rivals.filter(({ source }) =>
    modules.list ? listed.has(source) : modules.isInSources(source),
  );
  const meant = chosen.length > 0 ? chosen : rivals;
  const isMeant =
    (meant.includes(unit) || !meant.some(({ name }) => name === unit.name)) &&
    (named === undefined ? meant.length === 1 && meant[0] === unit : named === unit.name);
  const rtl = { ...sharedSettings(project), ...(isMeant && { expect, parameters, plusargs }) };

  if (modules.list && listed.has(unit.source))
    return { ...rtl, ...listSettings(project), sources: project.sources };
  // A list of the design alone gives its order, defines and include folders to the testbenches over it.
  const usesList =
    modules.children(unit).some(({ source }) => listed.has(source)) &&
    !tops.testbenches.some(({ source }) => listed.has(source));
  if (usesList) return { ...rtl, ...listSettings(project), sources: ["**"] };
  if (sources.length === 0) return rtl;

  const { compilation } = yield* modules.follow(unit, operation, rtl);
  const macroFiles = [...compilation.undefinedMacros.values()].flatMap(({ candidates }) =>
    candidates.slice(0, 1),
  );
  const outside = [unit.source, ...compilation.sources.keys(), ...macroFiles.map(({ path }) => path)].filter(
    (path) => !modules.isInSources(path),
  );
  const folders = Array.from(new Set(outside.map(folderOf)), (folder) => `${literalGlob(folder || ".")}/*`);
  return { ...rtl, sources: [...sources, ...folders] };
}
