import { complete } from "../../../shared/base/pacer.ts";
import { designFiles } from "../../../shared/sources/design-files.ts";
import { memorySources } from "../../jobs/memory-sources.ts";

export const empty = (...paths: string[]) => Object.fromEntries(paths.map((path) => [path, ""]));

export const core = (name: string, body: string) => `CAPI=2:\nname: ${name}\n${body}`;

/** A core whose target `default` has one file, `rtl.v` beside it. */
export const simpleCore = (folder: string, name: string, depend: string[] = [], more = "") => ({
  [`${folder}/rtl.v`]: "",
  [`${folder}/ip.core`]: core(
    name,
    `filesets:
  rtl: {files: [rtl.v], file_type: verilogSource, depend: ${JSON.stringify(depend)}}
targets:
  default: {filesets: [rtl]}
${more}`,
  ),
});

export function listAt(fileList: string, contents, rtl = {}) {
  return complete(designFiles(memorySources(contents), { fileList, ...rtl })).list;
}

export const omitted = (list) => list.omissions.map(({ kind, what }) => `${kind}: ${what}`);
