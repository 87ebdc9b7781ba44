// Files that `bondpad push` left out for their size. It lists them in the settings, so that a job can name them.
import { z } from "zod";
import type { JsonObject } from "../../base/json.ts";
import { fileName } from "../../base/paths.ts";
import type { Files } from "../../files/files.ts";
import { UNSENT_KEY } from "../../files/size-rules.ts";
import { isListableFile } from "../../sources/source-text.ts";
import type { Skip } from "../protocol/plan.ts";
import { skipping, someOf } from "../protocol/skipped.ts";

const unsent = z.object({
  /** `version` is that of the file which the project held at the path instead. */
  files: z.array(z.object({ path: z.string(), version: z.string().nullable() })),
  more: z.int().default(0),
});

/** What the choice of sources looked for in vain. */
export interface MissingInputs {
  /** The names of the includes, data files and listed files that were not found. */
  names: string[];
  /** Whether a module, a package or a macro was not found. */
  source: boolean;
  /** Whether the design reads a file whose name is only known once it runs. */
  computedNames: boolean;
}

const ADVICE = "Commit it and push again: Git carries files of up to 16 MiB.";

export function skippedUnsent(
  settings: JsonObject,
  files: Files,
  given: Set<string>,
  lacks: MissingInputs,
): Skip[] {
  const { files: listed = [], more = 0 } = unsent.safeParse(settings[UNSENT_KEY]).data ?? {};
  // A file that was saved since then is no longer the one that the push left behind.
  const still = listed.filter(({ path, version }) => (files.find(path)?.version ?? null) === version);
  const names = new Set(lacks.names.map(fileName));
  const mayBeNeeded = (path: string) =>
    names.has(fileName(path)) || (isListableFile(path) ? lacks.source : lacks.computedNames);
  const stale = still.filter(({ path }) => given.has(path)).map(({ path }) => path);
  const absent = still
    .filter(({ path, version }) => version === null && mayBeNeeded(path))
    .map(({ path }) => path);
  return [
    stale.length > 0 &&
      skipping(
        `the latest changes to ${someOf(stale)}`,
        `bondpad push left the folder's version out for its size, so the job has an older one. ${ADVICE}`,
      ),
    absent.length > 0 &&
      skipping(someOf(absent), `bondpad push left it out for its size, and the job may need it. ${ADVICE}`),
    more > 0 &&
      skipping(
        `${more} further large files`,
        "bondpad push left out more files for their size than it can list. Commit those that jobs need, and cover the rest in .gitignore.",
      ),
  ].filter((skip) => skip !== false);
}
