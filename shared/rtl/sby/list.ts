// A task of a `.sby` file, as a file list.
import { posix } from "node:path";
import { globMatcher } from "../../base/glob.ts";
import { formatBytes, KiB } from "../../base/limits.ts";
import { fileName } from "../../base/paths.ts";
import { clip, listSome } from "../../base/text.ts";
import type { FileList, ProofTask } from "../file-list.ts";
import { ListBuilder } from "../manifests/list-builder.ts";
import { type ManifestSource, mistakeIn } from "../manifests/source.ts";
import { readScript, type Script } from "./script.ts";
import { readTask, type Task, wordsOf } from "./tasks.ts";

const MAX_BYTES = 64 * KiB;
const [DEFAULT_DEPTH, MAX_DEPTH] = [20, 1000];
const MAX_OMISSIONS = 20;
/** These choose engines, traces and times, or only make SymbiYosys check less. */
const HARMLESS =
  /^(?:wait|timeout|append|append_assume|vcd|vcd_sim|fst|aigsmt|aigfolds|tbtop|make_model|cycle_width|assume_early|skip)$/;

export function textOfSby(path: string, source: ManifestSource): string {
  const text = source.text(path);
  if (text.length > MAX_BYTES)
    throw mistakeIn(path, 1, `It is over ${formatBytes(MAX_BYTES)}. Split it into several.`);
  return text;
}

/** `name` is the task's, unless the file has none. */
export function readSbyList(path: string, name: string | undefined, source: ManifestSource): FileList {
  const task = readTask(textOfSby(path, source), name ?? "");
  if (name === undefined ? task.names.length > 0 : !task.names.includes(name))
    throw mistakeIn(
      path,
      1,
      `Set coreTarget to one of its tasks, if it has any: ${listSome(task.names, 10, 300)}.`,
    );
  const builder = new ListBuilder(source);
  const { list } = builder;
  const leave = (what: string) =>
    builder.omit(
      "detail",
      what,
      "Bondpad does not understand this part of the task, so there is no verdict.",
    );
  for (const line of task.unreadPython)
    builder.omit(
      "elsewhere",
      `SymbiYosys, for the Python at ${path}:${line}`,
      "Only Python that chooses lines by the task's tags is read.",
    );
  for (const heading of task.sections.keys())
    if (!/^(?:tasks|options|engines|autotune|script|files|file .*)$/.test(heading))
      leave(`the section [${heading}]`);

  const script = readScript(task.sections.get("script") ?? []);
  for (const command of script.unknown) leave(`the command "${clip(command, 100)}"`);
  if (script.top) list.tops.push(script.top);
  for (const parameter of script.parameters) {
    if (parameter.module === script.top) list.parameters.push(parameter);
    else leave(`the parameter ${parameter.name} of ${parameter.module}, which is not the top`);
  }
  const unset = addSources(builder, path, task, script, leave);
  const options = optionsOf(builder, task, leave);
  const omissions = [...list.omissions.map(({ what }) => what), ...list.missing].slice(0, MAX_OMISSIONS);
  return { ...list, task: { ...options, unset, omissions } };
}

function optionsOf(builder: ListBuilder, task: Task, leave: (what: string) => void) {
  let mode: ProofTask["mode"] | undefined;
  const options = { depth: DEFAULT_DEPTH, expects: ["pass"], isMulticlock: false };
  for (const line of task.sections.get("options") ?? []) {
    const [name = "", value = ""] = wordsOf(line);
    if (name === "mode") mode = (["prove", "bmc", "cover"] as const).find((each) => each === value);
    else if (name === "depth" && /^[1-9]\d*$/.test(value) && Number(value) <= MAX_DEPTH)
      options.depth = Number(value);
    else if (name === "expect") options.expects = line.slice(name.length).toLowerCase().match(/\w+/g) ?? [];
    else if (name === "multiclock") options.isMulticlock = value === "on";
    else if (!HARMLESS.test(name)) leave(`the option "${clip(line, 100)}"`);
  }
  if (!mode)
    builder.omit("elsewhere", "the mode bmc, prove or cover", "Bondpad runs no other mode of SymbiYosys.");
  return { ...options, mode: mode ?? "prove" };
}

/** Gives for each source the defines that it is read without. */
function addSources(
  builder: ListBuilder,
  path: string,
  task: Task,
  { reads }: Script,
  leave: (what: string) => void,
) {
  const { list } = builder;
  // SymbiYosys copies the files into one folder, where the script finds them by their new names.
  const copies = new Map<string, string>();
  for (const line of task.sections.get("files") ?? []) {
    const [first = "", second] = wordsOf(line);
    const from = builder.pathFrom(path, second ?? first);
    copies.set(second ? posix.normalize(first) : fileName(from), from);
    builder.addIncludeDir(posix.dirname(from).replace(/^\.$/, ""));
    builder.addIncludeDir(from);
    if (builder.find(from)) list.dataNames.set(second ? first : fileName(from), from);
  }
  for (const heading of task.sections.keys())
    if (heading.startsWith("file "))
      builder.omit(
        "elsewhere",
        `${heading.slice(5)} as a file of its own, in the place of [${heading}]`,
        "A job reads only the project's files.",
      );
  if (reads.length === 0)
    builder.omit("elsewhere", "a [script] that reads Verilog", "The task names no source.");

  const unset = new Map<string, string[]>();
  for (const [name, value] of reads.flatMap(({ defines }) => [...defines])) {
    if ((list.defines.get(name) ?? value) !== value) leave(`the second value of ${name}`);
    list.defines.set(name, value);
  }
  for (const { name: pattern, defines } of reads) {
    for (const name of /^[\w./-]*\*[\w./-]*$/.test(pattern)
      ? [...copies.keys()].filter(globMatcher(pattern))
      : [pattern]) {
      const [folder = "", ...rest] = posix.normalize(name).split("/");
      const from = copies.get(posix.normalize(name)) ?? posix.join(copies.get(folder) ?? folder, ...rest);
      const found = copies.has(folder) || copies.has(name) ? builder.find(from) : undefined;
      if (/\.vhdl?$/i.test(name))
        builder.omit("elsewhere", "a tool that reads VHDL", "Bondpad reads only Verilog.");
      else if (found) builder.addFile(found);
      else if (!task.sections.has(`file ${name}`)) builder.addMissing(from);
      if (found)
        unset.set(
          found,
          ["FORMAL", ...list.defines.keys()].filter((each) => !defines.has(each)),
        );
    }
  }
  return Object.fromEntries(unset);
}
