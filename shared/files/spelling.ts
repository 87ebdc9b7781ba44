// Why a name that looks right, and works on its author's machine, finds nothing here.
import { ancestors, foldPath, pathProblem } from "../base/paths.ts";
import { clip } from "../base/text.ts";
import type { Files } from "./files.ts";

/** Bounds the memory of a respeller, whatever the tree's shape. */
const MAX_FOLDER_DEPTH = 12;

/** How a name differs from a path that Windows or macOS would take it for. */
export function spellingDifference(written: string, path: string): string {
  if (written.includes("\\")) return "/ for \\";
  return path.normalize().endsWith(written.normalize())
    ? "its accents in another Unicode form"
    : "another letter case";
}

/** Why the files lack a path that the user can see, if that is known. */
export function whyAbsent(files: Files, path: string): string | undefined {
  if (pathProblem(path)) return undefined;
  const end = ancestors(path).find((folder) => files.countIn(folder) === 0) ?? path;
  if (files.find(end)?.mode === "symlink") return `${clip(end, 200)} is a link, which is never followed.`;
  return files.isIgnored?.(path)
    ? `Git's ignore rules cover ${clip(path, 200)}, so it is not listed. Its files are found by their full paths.`
    : undefined;
}

/** Finds a file or folder in any letter case and Unicode form, if only one fits. The first use reads every name. */
export function respeller(files: Files): (path: string) => string | undefined {
  let spellings: Map<string, string | undefined> | undefined;
  return (path) => (spellings ??= spellingsIn(files)).get(foldPath(path));
}

function spellingsIn(files: Files): Map<string, string | undefined> {
  const paths = new Set(
    Iterator.from(files.scan("")).flatMap(({ path }) => [
      ...ancestors(path).slice(0, MAX_FOLDER_DEPTH),
      path,
    ]),
  );
  const spellings = new Map<string, string | undefined>();
  for (const path of paths) {
    const folded = foldPath(path);
    spellings.set(folded, spellings.has(folded) ? undefined : path);
  }
  return spellings;
}
