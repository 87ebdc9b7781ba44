import { MiB } from "../base/limits.ts";

/** The largest file on an ordinary path, and the largest that `utf-8` carries on any path. */
export const MAX_TEXT_BYTES = MiB;

const LARGER_FILES: [RegExp, number][] = [
  [/\.gds(?:ii)?$/i, 4 * MiB],
  [/^alcad\/documents\/fab-scene\/[^/]+\.alcad-fab-scene\.json$/, 4 * MiB],
  [/^rtl\/schematic\/results\/[0-9a-f]{64}\.json$/, 2 * MiB],
  [/^(?:evolve\/analysis|alcad\/circuit\/(?:rlc|digital))\/results\/[0-9a-f]{64}\.json$/, 8 * MiB],
];

export function maxFileBytes(path: string): number {
  return LARGER_FILES.find(([pattern]) => pattern.test(path))?.[1] ?? MAX_TEXT_BYTES;
}

/** The setting in which `bondpad push` lists the files that it left out for their size. */
export const UNSENT_KEY = "tooLargeToPush";

const CONTENT_ADDRESSED = "evolve/analysis/results/";

/** The path that a file of this version must have: its own, unless its folder names files by content. */
export function requiredPath(path: string, version: string): string {
  return path.startsWith(CONTENT_ADDRESSED) ? `${CONTENT_ADDRESSED}${version}.json` : path;
}
