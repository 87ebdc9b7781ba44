// What one entry of `bondpad.json` does to one target.
import { clip } from "../../base/text.ts";
import { JOB_KINDS } from "../../jobs/kinds/index.ts";
import { OPTION_NAMES, optionsIn } from "../../jobs/kinds/options.ts";
import type { RtlSettings } from "../../rtl/settings.ts";
import { CONFIG_FILE, type TargetEntry } from "./config-schema.ts";
import type { Target } from "./target.ts";

const ONLY_FOR_COMMANDS = ["command", "cwd", "results", "artifacts"];
const FOR_ALL = ["operation", "engine", "timeoutSeconds", "exclude", "passPattern", "failPattern"];
const ONLY_FOR_SIMULATIONS = ["testbench", "plusargs", "passOn", "expect", "pathDelays"];

/** The target with the operation and the command that it ends up with, which decide what else it takes. */
export function asKind(target: Target, operation: string, line: string | undefined): Target {
  const isCommand = operation === "command";
  const command =
    isCommand && line !== undefined ? { cwd: "", artifacts: [], ...target.command, line } : undefined;
  if (operation === target.operation) return { ...target, command };
  return {
    ...target,
    operation,
    command,
    engine: undefined,
    options: undefined,
    needs: [],
    lacks: [],
    rtl: isCommand ? {} : target.rtl,
  };
}

/** A field that could have no effect is a mistake, since its author expects one. */
export function whyUnfit(field: string, engine: string | undefined, target: Target): string | undefined {
  const { operation } = target;
  const has = `${clip(target.name)} has the operation ${operation}`;
  const kind = JOB_KINDS.find(({ name }) => name === operation);
  const engines = Object.keys(kind?.engines ?? {});
  const option = OPTION_NAMES.find((name) => name === field);
  if (option)
    return kind?.options?.includes(option) ? undefined : `${has}, which takes no ${field}. Remove it.`;
  if (field === "engine" && !engines.some((each) => each === engine))
    return `${has}, which has no engine ${engine}. ${engines.length > 0 ? `Choose ${engines.join(" or ")}.` : "Remove it."}`;
  const isCommand = operation === "command";
  if (isCommand && !target.command && (field === "operation" || ONLY_FOR_COMMANDS.includes(field)))
    return `${clip(target.name)} has no command. Give it one, such as "command": "make test".`;
  const fits =
    ONLY_FOR_COMMANDS.includes(field) === isCommand &&
    (operation === "simulate" || !ONLY_FOR_SIMULATIONS.includes(field));
  const settlesCommand = isCommand && (field === "passOn" || field === "expect");
  return fits || settlesCommand || FOR_ALL.includes(field)
    ? undefined
    : `${has}, which takes no ${field}. Remove it.`;
}

export function changed(target: Target, entry: TargetEntry): Target {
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
  const { against, depth, coverage, device, testbench, top = testbench, ...rtl } = rest;
  const options = optionsIn({ against, depth, coverage, device });
  const { command } = target;
  return {
    ...target,
    top: top ?? target.top,
    engine: engine ?? target.engine,
    timeoutSeconds: timeoutSeconds ?? target.timeoutSeconds,
    paths: paths ?? (top === undefined || top === target.top ? target.paths : undefined),
    ...(Object.keys(options).length > 0 && { options: { ...target.options, ...options } }),
    rtl: merged(target.rtl, rtl),
    command: command && {
      line: command.line,
      cwd: cwd ?? command.cwd,
      results: results ?? command.results,
      artifacts: artifacts ?? command.artifacts,
    },
    // An entry that says what to run is run as written, whatever the found target seemed to need.
    ...((top ?? line) !== undefined && { origin: CONFIG_FILE, needs: [], lacks: [] }),
    ...(choosesFromManifest(rtl) && { needs: [], lacks: [] }),
  };
}

export const choosesFromManifest = ({
  coreTarget,
  coreTool,
  coreFlags,
  benderTargets,
}: RtlSettings): boolean => (coreTarget ?? coreTool ?? coreFlags ?? benderTargets) !== undefined;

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
