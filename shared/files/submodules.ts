import { decodeLeniently } from "../base/text.ts";
import type { Files } from "./files.ts";
import { MAX_TEXT_BYTES } from "./size-rules.ts";

/** The folders that `.gitmodules` names, and of which the project has no file. */
export function missingSubmodules(files: Files): string[] {
  const list = files.find(".gitmodules");
  if (!list || list.byteLength > MAX_TEXT_BYTES) return [];
  const paths = decodeLeniently(files.bytes(list)).matchAll(/^[ \t]*path[ \t]*=[ \t]*"?([^"\r\n]*[^"\s/])/gm);
  return Array.from(paths, ([, path = ""]) => path).filter((path) => files.countIn(path) === 0);
}
