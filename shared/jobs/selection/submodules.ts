import { decodeLeniently } from "../../base/text.ts";
import type { Files } from "../../files/files.ts";
import { MAX_TEXT_BYTES } from "../../files/size-rules.ts";
import type { Skip } from "../protocol/plan.ts";
import { skipping, someOf } from "../protocol/skipped.ts";

/** The folders that `.gitmodules` names, and of which the project has no file. */
export function missingSubmodules(files: Files): string[] {
  const list = files.find(".gitmodules");
  if (!list || list.byteLength > MAX_TEXT_BYTES) return [];
  const paths = decodeLeniently(files.bytes(list)).matchAll(/^[ \t]*path[ \t]*=[ \t]*"?([^"\r\n]*[^"\s/])/gm);
  return Array.from(paths, ([, path = ""]) => path).filter((path) => files.countIn(path) === 0);
}

export function skippedSubmodules(files: Files): Skip[] {
  const missing = missingSubmodules(files);
  const why =
    "The project holds only a submodule's commit, not its files. If the job needs them, add them to the project as ordinary files.";
  return missing.length > 0 ? [skipping(`the submodule ${someOf(missing)}`, why)] : [];
}
