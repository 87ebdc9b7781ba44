// Checks the paths of `bondpad.json` against the project's files.
import { normalizePath } from "../../base/paths.ts";
import { clip } from "../../base/text.ts";
import type { Files } from "../../files/files.ts";
import { spellingDifference, whyAbsent } from "../../files/spelling.ts";
import type { ConfigEntry } from "./config-file.ts";

export function checkPaths(
  files: Files,
  respell: (path: string) => string | undefined,
  entry: ConfigEntry,
): void {
  const {
    cwd,
    fileList,
    expect,
    includeDirs = [],
    paths = [],
    sources = [],
    exclude = [],
  } = entry.value ?? {};
  const isFile = (path: string) => files.find(path) !== undefined;
  const isFolder = (path: string) =>
    path === "" || files.countIn(path) > 0 || (!isFile(path) && Boolean(files.isIgnored?.(path)));
  const exists = (path: string) => isFile(path) || isFolder(path);

  function check(
    path: string | undefined,
    what: string,
    isThere: typeof exists,
    ...field: [string, number?]
  ) {
    if (path === undefined || isThere(path)) return;
    const other = respell(path);
    const advice =
      other !== undefined && other !== path
        ? `The project has ${clip(other, 200)}, with ${spellingDifference(path, other)}. Write it as it is there.`
        : (whyAbsent(files, path) ?? "Give its path from the project's root.");
    const message = `${field[0]} names ${clip(path, 200)}, which is no ${what} of the project. ${advice}`;
    throw entry.mistake(message, ...field.filter((step) => step !== undefined));
  }

  check(cwd, "folder", isFolder, "cwd");
  check(fileList, "file", isFile, "fileList");
  check(expect, "file", isFile, "expect");
  for (const [index, path] of includeDirs.entries()) check(path, "folder", isFolder, "includeDirs", index);
  for (const [index, path] of paths.entries()) check(path, "file or folder", exists, "paths", index);
  for (const [field, globs] of Object.entries({ sources, exclude })) {
    for (const [index, pattern] of globs.entries()) {
      if (/(?:^|\/)\.\.(?:$|\/)/.test(pattern))
        throw entry.mistake(
          `${field} names ${clip(pattern, 200)}, which holds \`..\`. Give it from the project's root.`,
          field,
          index,
        );
      // A glob may match nothing, but not for its letter case.
      const start = normalizePath(pattern.replace(/[^/]*[*?[{].*/s, ""));
      check(start, "file or folder", (path) => exists(path) || respell(path) === undefined, field, index);
    }
  }
}
