// Applies `bondpad.json` to the targets that were found.
import { glob, globMatcher } from "../../base/glob.ts";
import { filter, forEach, type Work } from "../../base/pacer.ts";
import { clip, nearestName } from "../../base/text.ts";
import type { RtlSettings } from "../../rtl/settings.ts";
import { asKind, changed, choosesFromManifest, whyUnfit } from "./change.ts";
import type { ConfigEntry } from "./config-file.ts";
import { CONFIG_FILE, type TargetEntry } from "./config-schema.ts";
import { sharedSettings } from "./inherit.ts";
import type { ModuleTargets } from "./module-targets.ts";
import type { Target } from "./target.ts";

const MAX_GLOBS = 100;

export function* configure(
  found: Target[],
  entries: ConfigEntry[],
  project: RtlSettings,
  modules: ModuleTargets | undefined,
): Work<{ kept: Target[]; hidden: Target[] }> {
  const targets = new Map(
    found.map((target) => [target.name, { target, applied: new Array<ConfigEntry>() }]),
  );
  for (const entry of entries) {
    const target = targets.has(entry.key) ? undefined : yield* newTarget(entry, project, modules);
    if (target) targets.set(target.name, { target, applied: [] });
  }
  // An entry that names a target has the last word, wherever it stands.
  const { named = [], globs = [] } = Object.groupBy(entries, ({ key }) =>
    targets.has(key) ? "named" : "globs",
  );
  const excess = globs[MAX_GLOBS];
  if (excess) throw excess.mistake(`The file can have ${MAX_GLOBS} globs. Join some, as in {a,b}_tb.`);
  for (const entry of globs)
    for (const name of yield* matchesOf(entry, [...targets.keys()])) targets.get(name)?.applied.push(entry);
  for (const entry of named) targets.get(entry.key)?.applied.push(entry);

  const problems: Problems = new Map();
  const kept: Target[] = [];
  const hidden: Target[] = [];
  for (const { target, applied } of targets.values()) {
    const result = applied.length > 0 ? yield* withEntries(target, applied, problems) : target;
    const own = applied.find(({ key }) => key === target.name);
    if (own ? own.value !== null : applied.every(({ value }) => value !== null)) kept.push(result);
    else hidden.push(target);
    yield;
  }
  for (const [entry, fields] of problems)
    for (const [field, problem] of fields) if (problem) throw entry.mistake(problem, field);
  return { kept, hidden };
}

/** Why each field of an entry fits none of its targets, or undefined once it has fitted one. */
type Problems = Map<ConfigEntry, Map<string, string | undefined>>;

/** A glob's field goes to those of its targets that can take it. */
function* withEntries(target: Target, entries: ConfigEntry[], problems: Problems): Work<Target> {
  const values = entries.flatMap(({ value }) => value ?? []);
  const operation = values.map(operationOf).findLast(Boolean) ?? target.operation;
  const line = values.findLast(({ command }) => command)?.command ?? target.command?.line;
  let result = asKind(target, operation, line);
  yield* forEach(entries, (entry) => {
    const known = problems.get(entry) ?? new Map<string, string | undefined>();
    problems.set(entry, known);
    const fitting = Object.entries(entry.value ?? {}).filter(([field]) => {
      const problem = whyUnfit(field, entry.value?.engine, result);
      if (problem === undefined || !known.has(field)) known.set(field, problem);
      return problem === undefined;
    });
    result = changed(result, Object.fromEntries(fitting));
  });
  return result;
}

const operationOf = ({ operation, command }: TargetEntry) =>
  operation ?? (command === undefined ? undefined : "command");

function* matchesOf(entry: ConfigEntry, names: string[]): Work<string[]> {
  const { key, value } = entry;
  if (!glob.safeParse(key).success)
    throw entry.mistake(`${clip(key)} is no target's name, and no valid glob.`);
  const matched = yield* filter(names, globMatcher(key));
  if (matched.length > 0) return matched;
  const nearest = nearestName(key, names);
  const advice =
    value === null || isGlob(key) ? "Correct or remove it." : "To add one, give it a top or a command.";
  throw entry.mistake(
    `${clip(key)} matches no target. ${nearest ? `Did you mean ${nearest}? ` : ""}${advice}`,
  );
}

const isGlob = (key: string) => /[*?[{]/.test(key);

/** The target that an entry adds, before its own fields are applied. */
function* newTarget(
  { key, value }: ConfigEntry,
  project: RtlSettings,
  modules: ModuleTargets | undefined,
): Work<Target | undefined> {
  if (value === null || isGlob(key)) return undefined;
  const given = operationOf(value);
  if ((given ?? value.top ?? value.testbench ?? value.fileList) === undefined && !choosesFromManifest(value))
    return undefined;
  const operation = given ?? "simulate";
  const base = {
    name: key,
    operation,
    origin: CONFIG_FILE,
    path: CONFIG_FILE,
    needs: [],
    lacks: [],
  } satisfies Partial<Target>;
  if (operation === "command") return { ...base, top: null, rtl: {} };
  const top = value.testbench ?? value.top ?? (modules?.declares(key) ? key : null);
  if (value.fileList !== undefined || value.sources) return { ...base, top, rtl: sharedSettings(project) };
  // With no top, it is the job that the project's settings describe.
  if (top === null) return { ...base, top, rtl: project };
  const inherited = modules && (yield* modules.settingsFor(top, value.paths, operation));
  return { ...base, top, rtl: inherited ?? sharedSettings(project) };
}
