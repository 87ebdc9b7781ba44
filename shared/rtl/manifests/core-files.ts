// The files of a core's target, each by what its type means to a simulator.
import { posix } from "node:path";
import { map, type Work } from "../../base/pacer.ts";
import { fileName } from "../../base/paths.ts";
import { listSome } from "../../base/text.ts";
import { type FileAttributes, unreadKeys } from "./core.ts";
import type { CoreView } from "./core-view.ts";
import type { ListBuilder } from "./list-builder.ts";

interface CoreFile extends FileAttributes {
  path: string;
  file_type: string;
}

interface ToolUse {
  tool: string | undefined;
  lints: boolean;
  /** Whether the filter `autotype` gives a type to the files that have none. */
  guessesTypes: boolean;
}

const TYPES_BY_ENDING: [RegExp, string][] = [
  [/\.s?vh?$/, "verilogSource"],
  [/\.vhdl?$/, "vhdlSource"],
  [/\.(?:c|cpp)$/, "cSource"],
  [/\.vlt$/, "vlt"],
];

interface LeftOut {
  kind: keyof typeof LEFT_OUT;
  name: string;
}

export function* addFiles(views: CoreView[], use: ToolUse, builder: ListBuilder): Work<void> {
  const left = yield* map(views, (view) => addFilesOf(view, use, builder));
  // The top core's files say best what is meant.
  for (const [kind, files] of Map.groupBy(left.toReversed().flat(), (each) => each.kind)) {
    const [effect, what, why] = LEFT_OUT[kind];
    const names = files.map(({ name }) => name);
    builder.omit(effect, `${what} (${listSome(names, 2, 60)})`, why);
  }
}

function addFilesOf(view: CoreView, use: ToolUse, builder: ListBuilder): LeftOut[] {
  const left: LeftOut[] = [];
  const fetched: string[] = [];
  const { provider } = view.core.content;
  for (const file of filesOf(view, use, builder)) {
    const isVerilog = /^(?:verilog|systemVerilog)Source/.test(file.file_type);
    const found = builder.find(file.path);
    const isCopied = Boolean(file.copyto) && addCopy(found ?? file.path, file.copyto ?? "", builder);
    if (found === undefined && !isCopied && (isVerilog || file.copyto)) {
      if (provider && provider.name !== "local") fetched.push(file.path);
      else builder.addMissing(file.path);
    }
    if (file.is_include_file) {
      if (!/^(?:c|cpp|systemC)Source/.test(file.file_type))
        builder.addIncludeDir(file.include_path ?? posix.dirname(found ?? file.path).replace(/^\.$/, ""));
    } else if (isVerilog) {
      if (found !== undefined) builder.addFile(found);
    } else {
      const kind = kindLeftOut(file.file_type, use);
      if (kind) left.push({ kind, name: fileName(file.path) });
    }
  }
  if (fetched.length > 0) {
    const why = `FuseSoC fetches ${listSome(fetched, 3, 120)} from the core's provider. Add them to the project.`;
    builder.omit("elsewhere", `the files of ${view.core.content.name}, from ${provider?.name}`, why);
  }
  return left;
}

function* filesOf(view: CoreView, { guessesTypes }: ToolUse, builder: ListBuilder): Generator<CoreFile> {
  for (const fileset of view.filesets()) {
    reportUnread(view, unreadKeys.ofFileset(fileset), builder);
    const entries = fileset.files.flatMap((entry): [string, FileAttributes][] =>
      typeof entry === "string" ? [[entry, {}]] : Object.entries(entry),
    );
    for (const [written, attributes] of entries) {
      const name = view.text(written);
      if (name === "") continue;
      reportUnread(view, unreadKeys.ofFile(attributes), builder);
      const guessed = guessesTypes ? TYPES_BY_ENDING.find(([ending]) => ending.test(name))?.[1] : undefined;
      const includePath = view.text(attributes.include_path);
      yield {
        path: builder.pathFrom(view.core.path, name),
        file_type: view.text(attributes.file_type ?? fileset.file_type) || (guessed ?? ""),
        is_include_file: attributes.is_include_file,
        include_path: includePath ? builder.pathFrom(view.core.path, includePath) : undefined,
        copyto: view.text(attributes.copyto),
      };
    }
  }
}

export function reportUnread({ core }: CoreView, keys: string[], builder: ListBuilder): void {
  for (const key of keys) {
    const why = `Bondpad does not read this key, at ${core.path}:${core.lines.get(key) ?? 1}.`;
    builder.omit("detail", `${key} in ${fileName(core.path)}`, why);
  }
}

/** `copyto` puts a file or a folder where the simulator runs. False if the project has neither. */
function addCopy(path: string, to: string, builder: ListBuilder): boolean {
  const { source, list } = builder;
  const isFile = builder.find(path) !== undefined;
  if (isFile) list.dataNames.set(posix.join(to, /(?:^|\/)\.?$/.test(to) ? fileName(path) : ""), path);
  const inside = isFile ? [] : source.paths(path && `${path}/`);
  builder.count(inside.length);
  for (const each of inside) list.dataNames.set(posix.join(to, each.slice(path.length)), each);
  return isFile || inside.length > 0;
}

const LEFT_OUT = {
  harness: [
    "harness",
    "a build of its C or C++",
    "Bondpad builds no harness and no DPI code. Run it as a command in bondpad.json.",
  ],
  vhdl: ["elsewhere", "a simulator of VHDL", "Only Verilog and SystemVerilog are read."],
  vendor: ["elsewhere", "a vendor's tool for its IP", "Only that tool can make sources of these files."],
  waivers: ["detail", "Verilator's control files", "Their waivers and settings are not applied."],
} as const;

/** Constraints, scripts and the like mean nothing to a simulator. Nor does a file that the target's tool passes over. */
function kindLeftOut(type: string, { tool, lints }: ToolUse): LeftOut["kind"] | undefined {
  if (tool === "icarus") return undefined;
  if (/^(?:c|cpp|systemC)Source/.test(type)) return lints ? undefined : "harness";
  if (type === "vlt") return tool === "verilator" ? "waivers" : undefined;
  if (tool === "verilator") return undefined;
  if (type.startsWith("vhdlSource")) return "vhdl";
  return /^(?:xci|xcix|bd|QIP|QSYS|IP)$/.test(type) ? "vendor" : undefined;
}
