// Which of a file list's files are read, and which gives a module that several declare.
import { posix } from "node:path";
import type { FileList } from "../rtl/file-list.ts";
import { isListableFile } from "./source-text.ts";

/** Whether a file is read as Verilog, given that it is listed or lies in a `-y` folder. */
export const isReadFromList = ({ extensions }: FileList, path: string, isListed: boolean): boolean =>
  (isListed && isListableFile(path)) || extensions.includes(posix.extname(path));

export const PRECEDENCE = { listed: 0, libraryFile: 1, libraryFolder: 2, misnamed: 3, unlisted: 4 } as const;

/** Lower wins. The whole part is one of `PRECEDENCE`, and the fraction is a library's place in the list. */
export type Precedence = (path: string, module?: string) => number;

export function precedenceIn(list: FileList | undefined): Precedence {
  const listed = new Set(list?.files);
  const libraryFiles = fractions([...(list?.libraryFiles ?? [])]);
  // In one folder, both simulators try `.v` first.
  const folders = fractions(
    (list?.libraries ?? []).flatMap((folder) => [`${folder || "."}/.v`, `${folder || "."}/`]),
  );
  return (path, module) => {
    const asLibrary = libraryFiles.get(path);
    if (asLibrary !== undefined) return PRECEDENCE.libraryFile + asLibrary;
    if (listed.has(path)) return PRECEDENCE.listed;
    const { dir, name, ext } = posix.parse(path);
    const inFolder = folders.get(`${dir || "."}/${ext === ".v" ? ext : ""}`);
    if (inFolder === undefined) return PRECEDENCE.unlisted;
    return inFolder + ((module ?? name) === name ? PRECEDENCE.libraryFolder : PRECEDENCE.misnamed);
  };
}

function fractions(keys: string[]): Map<string, number> {
  const distinct = [...new Set(keys)];
  return new Map(distinct.map((key, index) => [key, index / distinct.length]));
}
