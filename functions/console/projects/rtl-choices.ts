// What the fields of the RTL settings offer.
import { z } from "zod";
import { MiB } from "../../../shared/base/limits.ts";
import { defineInternalAction } from "../../../shared/edge/actions/internal.ts";
import { hasSource, isModuleFile } from "../../../shared/sources/design-files.ts";
import { isRtlFile } from "../../../shared/sources/source-text.ts";

const MAX_CHOICES = 2000;
/** The settings page waits for this much source to be read. */
const MAX_BYTES = 8 * MiB;

const names = z.array(z.string());

export const listRtlChoices = defineInternalAction({
  name: "console.rtl-choices",
  opensWith: "sources.hierarchy",
  input: { top: z.string().optional(), includeDirs: names },
  output: z.object({
    modules: names,
    folders: names,
    headerFolders: names,
    fileLists: names,
    isPartial: z.boolean(),
    /** The settings that name something which the project lacks. */
    doubts: names,
  }),
  *run({ top, includeDirs }, { workspace: { files, outlines } }) {
    const [modules, folders, headerFolders, fileLists] = [
      new Set<string>(),
      new Set<string>(),
      new Set<string>(),
      new Set<string>(),
    ];
    let bytes = 0;
    for (const file of files.scan("")) {
      yield;
      const { path } = file;
      if (/\.(?:f|core)$|(?:^|\/)Bender\.yml$/.test(path)) fileLists.add(path);
      if (!isRtlFile(path) || !hasSource(file)) continue;
      if (path.includes("/")) {
        const folder = path.slice(0, path.lastIndexOf("/"));
        folders.add(folder);
        if (!isModuleFile(path)) headerFolders.add(folder);
      }
      if (!isModuleFile(path) || (bytes += file.byteLength) > MAX_BYTES) continue;
      for (const { kind, name } of outlines.of(file).units) if (kind === "module") modules.add(name);
    }
    const doubts = includeDirs
      .filter((folder) => folder !== "" && folder !== "." && files.countIn(folder.replace(/\/$/, "")) === 0)
      .map((folder) => `No saved file is in the include folder ${folder}.`);
    if (top !== undefined && bytes <= MAX_BYTES && !modules.has(top))
      doubts.unshift(`No module named ${top} was found in the saved Verilog files. Check the top module.`);
    const some = (all: Set<string>) => [...all].sort().slice(0, MAX_CHOICES);
    return {
      doubts,
      modules: some(modules),
      folders: some(folders),
      headerFolders: some(headerFolders),
      fileLists: some(fileLists),
      isPartial: bytes > MAX_BYTES || [modules, folders, fileLists].some(({ size }) => size > MAX_CHOICES),
    };
  },
});
