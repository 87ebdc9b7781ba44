import type { Files } from "../../files/files.ts";
import { missingSubmodules } from "../../files/submodules.ts";
import type { Skip } from "../protocol/plan.ts";
import { skipping, someOf } from "../protocol/skipped.ts";

export function skippedSubmodules(files: Files): Skip[] {
  const missing = missingSubmodules(files);
  const why =
    "The project holds only a submodule's commit, not its files. If the job needs them, add them to the project as ordinary files.";
  return missing.length > 0 ? [skipping(`the submodule ${someOf(missing)}`, why)] : [];
}
