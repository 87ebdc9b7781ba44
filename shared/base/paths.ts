import { Buffer } from "node:buffer";

export const MAX_PATH_BYTES = 1024;
/** A path as it is sent may be longer than the limit, since normalizing drops empty and `.` segments. */
const MAX_SENT_LENGTH = 4 * MAX_PATH_BYTES;

/** The path as it is stored. The workspace's root is the empty string. */
export function normalizePath(path: string): string {
  return path
    .split(/[/\\]/)
    .filter((segment) => segment !== "" && segment !== ".")
    .join("/");
}

/** Why a path cannot name anything in a workspace, or undefined if it can. */
export function pathProblem(path: string): string | undefined {
  // A drive letter counts after `./` too, or the stored path could never be named again.
  if (/^(?:[/\\]|(?:\.[/\\]+)*[a-z]:[/\\])/i.test(path.slice(0, MAX_SENT_LENGTH)))
    return "is absolute. Give it from the project's root, as in rtl/top.sv";
  if (/\p{Cc}/u.test(path)) return "holds a control character. Remove it";
  if (!path.isWellFormed()) return "is not well-formed Unicode. Remove the lone surrogate";
  if (/(?:^|[/\\])\.\.(?:$|[/\\])/.test(path)) return "holds `..`. Give it from the project's root";
  if (/(?:^|[/\\])\.git(?:$|[/\\])/i.test(path))
    return "holds `.git`, which is reserved. Choose another name";
  // The first test keeps a huge path from being split.
  if (path.length > MAX_SENT_LENGTH || Buffer.byteLength(normalizePath(path)) > MAX_PATH_BYTES) {
    return `is longer than ${MAX_PATH_BYTES} bytes. Shorten it`;
  }
  return undefined;
}

export const fileName = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

/** The folders that hold a path, outermost first. */
export function ancestors(path: string): string[] {
  return [...path.matchAll(/\//g)].map((slash) => path.slice(0, slash.index));
}

/** Equal for paths that differ only in letter case or Unicode form. */
export const foldPath = (path: string): string => path.normalize("NFC").toLowerCase();

/** Orders paths by their UTF-8 bytes, as listings do. */
export function comparePaths(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a.charCodeAt(at) === b.charCodeAt(at)) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

/** The first path that sorts after everything inside a folder: `0` follows `/`. */
export const pastFolder = (folder: string): string => `${folder}0`;

export const isInside = (path: string, folder: string): boolean =>
  folder === "" || path.startsWith(`${folder}/`);

/** Whether a path is the one named, or lies under it. */
export const isWithin = (path: string, scope: string): boolean => path === scope || isInside(path, scope);
