// What the settings choose and the design still lacks, each with its cause.
import { posix } from "node:path";
import { formatBytes } from "../base/limits.ts";
import { normalizePath } from "../base/paths.ts";
import { clip, decode } from "../base/text.ts";
import type { FileEntry, Files } from "../files/files.ts";
import { MAX_TEXT_BYTES } from "../files/size-rules.ts";
import { whyAbsent } from "../files/spelling.ts";
import type { FileList } from "../rtl/file-list.ts";
import { isReadFromList } from "./list-order.ts";
import { isRtlFile } from "./source-text.ts";

/** The most warnings of each kind. */
export const MAX_WARNINGS = 5;

export function whyLeftOut(
  files: Files,
  file: FileEntry,
  isWanted: (path: string) => boolean,
  whyTooLarge = `is over ${formatBytes(MAX_TEXT_BYTES)}`,
): string | undefined {
  const name = clip(file.path, 200);
  if (file.byteLength > MAX_TEXT_BYTES)
    return `${name} ${whyTooLarge}, so its modules count as missing. Split it, or name it in rtl.exclude.`;
  if (file.mode !== "symlink") return undefined;
  const target = decode(files.bytes(file));
  const path = posix.join(posix.dirname(file.path), target);
  // Nothing is missing if the target is read under its own name.
  if (!target.startsWith("/") && isWanted(path) && files.find(path) && !files.isIgnored?.(path))
    return undefined;
  return `${name} is a link, which is never followed, so its modules count as missing. Choose its target, ${clip(target, 200)}, or put a copy in its place.`;
}

export function listWarnings(files: Files, list: FileList): string[] {
  const missing = [...new Set(list.missing)];
  const unread = [...new Set(list.files)].filter((path) => !isReadFromList(list, path, true));
  const causes = missing
    .slice(0, MAX_WARNINGS)
    .map(
      (name) => whyAbsent(files, normalizePath(name).replace(/^(?:\.\.\/)+/, "")) ?? whyCutShort(files, name),
    );
  return [
    missing.length > 0 && `rtl.fileList names ${missing.length} that the project lacks: ${firstOf(missing)}`,
    ...new Set(causes),
    ...list.omissions
      .filter(({ kind }) => kind === "absent" || kind === "elsewhere")
      .slice(0, MAX_WARNINGS)
      .map(({ what, why }) => `rtl.fileList needs ${what}. ${why}`),
    unread.length > 0 &&
      `rtl.fileList names ${unread.length} that are not read, since only Verilog and SystemVerilog are: ${firstOf(unread)}`,
    ...unreachedWarnings(files, list.libraries),
    whyDoubtful(list),
  ].filter((warning) => typeof warning === "string");
}

export function whyDoubtful({ doubtful: [first, ...more] }: FileList): string | undefined {
  if (!first) return undefined;
  const [taken, other] = [first.taken, first.other].map((path) => clip(path || ".", 120));
  return `The paths of rtl.fileList may start from the project's root or from the list's folder. ${taken} is taken, not ${other}${more.length > 0 ? `, and so for ${more.length} more` : ""}. To settle it, begin them with a variable of rtl.variables, or read the list with -F from another.`;
}

function whyCutShort(files: Files, name: string): string | undefined {
  const whole = Iterator.from(files.scan("")).find(({ path }) => path.endsWith(` ${name}`));
  return whole && `A name with a space needs quotes in a file list: "${clip(whole.path, 200)}".`;
}

/** Warns of the folders and globs that the settings name, and whose files no scan gives. */
export function unreachedWarnings(files: Files, names: string[]): string[] {
  const causes = Iterator.from(new Set(names))
    .map((name) => normalizePath(name.replace(/[^/]*[*?[{].*/s, "")))
    .filter((path) => path !== "" && !(isRtlFile(path) && files.find(path)?.mode === "symlink"))
    .map((path) => whyAbsent(files, path))
    .filter((cause) => cause !== undefined);
  return [...new Set(causes.take(MAX_WARNINGS))];
}

const firstOf = (names: string[]): string =>
  `${names
    .slice(0, 5)
    .map((name) => clip(name, 200))
    .join(", ")}${names.length > 5 ? ", …" : ""}`;
