import { basename } from "node:path/posix";
import { asBuffer } from "../../../../shared/base/text.ts";
import type { Job } from "../common/engine.ts";
import type { PlannedCommand } from "./copy.ts";

const SCRIPT = /(?:^|\/)(?:GNU)?[Mm]akefile[^/]*$|\.(?:mk|sh|py|tcl|f|core|ya?ml)$/;

/** The absent submodules that the command names, or a script under its folder does. A wildcard there finds nothing, silently. */
export function namedSubmodules({ files }: Job, { line, cwd, submodules }: PlannedCommand): string[] {
  const scripts = [...files]
    .filter(([path]) => SCRIPT.test(path) && (cwd === "" || path.startsWith(`${cwd}/`)))
    .filter(([path]) => !path.startsWith("."))
    .map(([, bytes]) => asBuffer(bytes));
  return submodules.filter((path) => [line, cwd, ...scripts].some((text) => text.includes(basename(path))));
}
