// Where a checkout's files differ from what Git would commit of them, though nobody changed them.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { gitOutput, listFiles } from "./checkout.ts";
import { type LocalFile, withVersion } from "./local-file.ts";

/** The files and folders that a push skips because of Git's settings, each with the reason. */
export function leftToGit(root: string): Map<string, string> {
  const excluded = listFiles(root, "--others", "--ignored", "--exclude-standard", "--directory");
  const sparse = listFiles(root, "-t")
    .filter((line) => line.startsWith("S ") && !existsSync(join(root, line.slice(2))))
    .map((line) => line.slice(2));
  const because = (reason: string, paths: string[]) =>
    paths.map((path): [string, string] => [path.replace(/\/$/, ""), reason]);
  return new Map([
    ...because("ignored by Git's exclude files", excluded),
    ...because("outside the sparse checkout", sparse),
    ...because("in Git LFS: the project holds its pointer", listFiles(root, ":(attr:filter=lfs)")),
  ]);
}

export type StoredForm = (path: string, file: LocalFile) => LocalFile;

/** Gives a file the line endings and the mode that `git add` would. */
export function storedFormIn(root: string): StoredForm {
  let converted: Set<string> | undefined;
  const trustsModes = gitOutput(root, "config", "--type=bool", "core.fileMode") !== "false";
  const executables = new Set(
    (trustsModes ? [] : listFiles(root, "--stage")).filter((line) => line.startsWith("100755")).map(pathIn),
  );
  return (path, file) => {
    if (file.mode === "symlink" || file.mode === "submodule") return file;
    const mode = trustsModes ? file.mode : executables.has(path) ? "executable" : "file";
    if (!file.content.includes("\r\n") || !(converted ??= convertedPaths(root)).has(path))
      return { ...file, mode };
    return withVersion(mode, Buffer.from(file.content.toString("latin1").replaceAll("\r\n", "\n"), "latin1"));
  };
}

const pathIn = (line: string): string => line.slice(line.indexOf("\t") + 1);

/** The files whose CRLF Git stores as LF. */
function convertedPaths(root: string): Set<string> {
  const setting = gitOutput(root, "config", "--type=bool-or-str", "core.autocrlf");
  const byDefault = setting === "true" || setting === "input";
  const converts = (line: string) => {
    const [, indexed = "", saved, attribute] = /^i\/(\S*) +w\/(\S*) +attr\/(\S*)/.exec(line) ?? [];
    if (attribute === "text") return true;
    // Left to guess, Git spares a binary file, and one that was committed with CRLF.
    const guesses = attribute === "text=auto" || (attribute === "" && byDefault);
    return guesses && saved !== "-text" && !["crlf", "mixed"].includes(indexed);
  };
  const lines = listFiles(root, "--eol", "--cached", "--others", "--exclude-standard");
  return new Set(lines.filter(converts).map(pathIn));
}
