// Applies `bondpad.json` to the targets that were found.
import { glob, globMatcher } from "../../base/glob.ts";
import { filter, type Work } from "../../base/pacer.ts";
import { clip, nearestName } from "../../base/text.ts";
import { JOB_KINDS } from "../../jobs/kinds/index.ts";
import type { RtlSettings } from "../../rtl/settings.ts";
import type { ConfigEntry } from "./config-file.ts";
import { CONFIG_FILE, type TargetEntry } from "./config-schema.ts";
import { sharedSettings } from "./inherit.ts";
import type { ModuleTargets } from "./module-targets.ts";
import type { Target } from "./target.ts";

const ONLY_FOR_COMMANDS = ["command", "cwd", "results", "artifacts"];
const FOR_ALL = ["operation", "engine", "timeoutSeconds", "exclude", "passPattern", "failPattern"];
const ONLY_FOR_SIMULATIONS = ["testbench", "plusargs", "passOn", "expect", "pathDelays"];

export function* configure(
  found: Target[],
  entries: ConfigEntry[],
  project: RtlSettings,
  modules: ModuleTargets | undefined,
): Work<Target[]> {
  const targets = new Map(found.map((target) => [target.name, target]));
  const [named, patterns]: [ConfigEntry[], ConfigEntry[]] = [[], []];
  for (const entry of entries) {
    const added = targets.has(entry.key) ? undefined : yield* newTarget(entry, project, modules);
    if (added) targets.set(added.name, added);
    (targets.has(entry.key) ? named : patterns).push(entry);
  }

  // An entry that names a target has the last word, wherever it stands.
  const [hidden, own] = [new Set<string>(), new Map(named.map((entry) => [entry.key, entry.value]))];
  for (const entry of [...patterns, ...named]) {
    const { key, value } = entry;
    const matched = own.has(key) ? [key] : yield* matchesOf(entry, [...targets.keys()]);
    const problems = new Map<string, string | undefined>();
    for (const target of matched.flatMap((name) => targets.get(name) ?? [])) {
      yield;
      if (value === null) hidden.add(target.name);
      else if (own.has(key)) hidden.delete(key);
      const operation = operationOf({ ...value, ...own.get(target.name) }) ?? target.operation;
      // A glob's field goes to those of its targets that can take it.
      const fields = Object.entries(value ?? {}).filter(([field]) => {
        const problem = whyUnfit(field, value ?? {}, target, operation);
        if (problem === undefined || !problems.has(field)) problems.set(field, problem);
        return problem === undefined;
      });
      targets.set(target.name, changed(target, { ...Object.fromEntries(fields) }, operation));
    }
    for (const [field, problem] of problems) if (problem) throw entry.mistake(problem, field);
  }
  return [...targets.values()].filter(({ name }) => !hidden.has(name));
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
  if ((given ?? value.top ?? value.testbench ?? value.fileList) === undefined) return undefined;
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

/** A field that could have no effect is a mistake, since its author expects one. */
function whyUnfit(field: string, value: TargetEntry, target: Target, operation: string): string | undefined {
  const name = clip(target.name);
  const engines = Object.keys(JOB_KINDS.find((kind) => kind.name === operation)?.engines ?? {});
  if (field === "engine" && !engines.includes(value.engine ?? ""))
    return `${name} has the operation ${operation}, which has no engine ${value.engine}. ${engines.length > 0 ? `Choose ${engines.join(" or ")}.` : "Remove it."}`;
  const isCommand = operation === "command";
  const lacksLine = isCommand && value.command === undefined && !target.command;
  if (lacksLine && (field === "operation" || ONLY_FOR_COMMANDS.includes(field)))
    return `${name} has no command. Give it one, such as "command": "make test".`;
  if (FOR_ALL.includes(field)) return undefined;
  const fits =
    ONLY_FOR_COMMANDS.includes(field) === isCommand &&
    (operation === "simulate" || !ONLY_FOR_SIMULATIONS.includes(field));
  return fits ? undefined : `${name} has the operation ${operation}, which takes no ${field}. Remove it.`;
}

function changed(target: Target, entry: TargetEntry, operation: string): Target {
  const {
    operation: _,
    engine,
    timeoutSeconds,
    paths,
    command: line,
    cwd,
    results,
    artifacts,
    ...rest
  } = entry;
  const { testbench, top: given, ...rtl } = rest;
  const top = testbench ?? given ?? target.top;
  const isSameKind = operation === target.operation;
  const old = isSameKind ? target.command : undefined;
  const commandLine = line ?? old?.line;
  // What was found to be missing says nothing of another way to run it.
  const choosesFiles = (rtl.coreTarget ?? rtl.coreTool ?? rtl.coreFlags ?? rtl.benderTargets) !== undefined;
  const isRemade = line !== undefined || !isSameKind || top !== target.top || choosesFiles;
  return {
    ...target,
    operation,
    top,
    engine: engine ?? (isSameKind ? target.engine : undefined),
    timeoutSeconds: timeoutSeconds ?? target.timeoutSeconds,
    paths: paths ?? (top === target.top ? target.paths : undefined),
    rtl: merged(operation === "command" && !isSameKind ? {} : target.rtl, rtl),
    command:
      commandLine === undefined
        ? undefined
        : {
            line: commandLine,
            cwd: cwd ?? old?.cwd ?? "",
            results: results ?? old?.results,
            artifacts: artifacts ?? old?.artifacts ?? [],
          },
    ...(isRemade && { needs: [], lacks: [] }),
  };
}

/** Named values merge by name, and `exclude` adds up. Any other setting replaces the one under it. */
function merged(under: RtlSettings, over: RtlSettings): RtlSettings {
  return {
    ...under,
    ...(over.fileList !== undefined && { sources: undefined }),
    ...over,
    ...(over.parameters && { parameters: { ...under.parameters, ...over.parameters } }),
    ...(over.defines && { defines: { ...under.defines, ...over.defines } }),
    ...(over.variables && { variables: { ...under.variables, ...over.variables } }),
    ...(over.exclude && { exclude: [...(under.exclude ?? []), ...over.exclude] }),
  };
}
