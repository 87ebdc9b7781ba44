// The options that cores give their tool, read as the words of a file list are.
import { readFileList } from "../file-list.ts";
import type { CoreView } from "./core-view.ts";
import type { ListBuilder } from "./list-builder.ts";

export type ToolOptions = Map<string, string[]>;

/** These choose the tool, or shape only its build. */
const BUILD_KEYS = /^(?:tool|mode|exe|libs|cli_parser|(?:flow_)?make_options|gen-[\w-]+|compilation_mode)$/;
const RUN_KEYS = /^(?:vvp|run|vsim|xsim|xmsim)_options$/;
const HARMLESS_AT_RUN = /^-(?:[nNvc]|fst|vcd|lxt2?|none)$/;

/** The options of a flow, or else of the tool. The cores' lists are joined, and a later core's single value wins. */
export function toolOptionsOf(views: CoreView[], tool: string | undefined, hasFlow: boolean): ToolOptions {
  const merged: ToolOptions = new Map();
  for (const view of views) {
    const options = hasFlow ? view.target?.flow_options : view.target?.tools.get(tool ?? "");
    for (const [key, value] of options ?? []) {
      const words = [value ?? []]
        .flat()
        .map((each) => (typeof each === "string" ? each : JSON.stringify(each)));
      merged.set(key, [...(Array.isArray(value) ? (merged.get(key) ?? []) : []), ...view.list(words)]);
    }
  }
  return merged;
}

export function addToolOptions(options: ToolOptions, builder: ListBuilder): void {
  const { list } = builder;
  const lines: string[] = [];
  for (const [key, values] of options) {
    builder.count(values.length);
    if (key === "timescale") lines.push(...values.map((each) => `+timescale+${each.replaceAll(/\s/g, "")}`));
    else if (key === "cocotb_module") {
      const why =
        "Bondpad does not run FuseSoC's cocotb flow. Give it a Makefile, or a command in bondpad.json.";
      builder.omit("harness", `FuseSoC's cocotb flow (${values.join(", ")})`, why);
    } else if (RUN_KEYS.test(key)) {
      for (const word of values.flatMap((each) => each.match(/\S+/g) ?? [])) {
        if (word.startsWith("+")) list.plusargs.push(word);
        else if (!HARMLESS_AT_RUN.test(word)) list.ignored.push(word);
      }
    } else if (BUILD_KEYS.test(key)) continue;
    else if (!key.endsWith("_options")) list.ignored.push(`${key}: ${values.join(" ")}`);
    // Only make or a shell could expand the others.
    else for (const each of values) (/[$`]/.test(each) ? list.ignored : lines).push(each);
  }

  // A path in an option starts in FuseSoC's build folder, so it names nothing in the project.
  const nowhere = { isFile: () => false, isFolder: () => false, text: () => lines.join("\n") };
  const read = readFileList("options", {}, nowhere);
  for (const [name, value] of read.defines) list.defines.set(name, value);
  list.parameters = [...list.parameters, ...read.parameters];
  list.tops = [...new Set([...list.tops, ...read.tops])];
  list.ignored = [...new Set([...list.ignored, ...read.ignored, ...read.missing])];
  list.timescale = read.timescale;
  list.hasRelativeIncludes = read.hasRelativeIncludes;
}
