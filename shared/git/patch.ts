import { LRUCache } from "lru-cache";
import { CallError } from "../base/errors.ts";
import { sha256 } from "../base/hash.ts";
import { formatBytes, KiB, MAX_OFFSET, MINUTE } from "../base/limits.ts";
import { filter, map, type Work } from "../base/pacer.ts";
import { isWithin } from "../base/paths.ts";
import { clip, formatCount } from "../base/text.ts";
import { changesOf } from "./history.ts";
import { asStored, savedVersion, sizeOf } from "./objects/content.ts";
import { type Change, gitConflict, type Repository, type Version } from "./objects/repository.ts";
import { resolve } from "./objects/revisions.ts";
import { diffTrees } from "./objects/trees.ts";
import { filePatch, type PatchBudget } from "./patch-format.ts";
import { unstagedChanges } from "./status.ts";
import { pageOfEach } from "./text-pages.ts";

export interface PatchRequest {
  commit?: string;
  staged?: boolean;
  from?: string;
  to?: string;
  mergeBase?: boolean;
  paths?: string[];
  lossy?: boolean;
  offset: number;
}

/** The most bytes that one patch compares, counting both sides of every changed file. */
const MAX_COMPARED_BYTES = 4 * MAX_OFFSET;
/** The most comparisons of lines for one patch, which take about fifteen seconds. */
const MAX_COMPARISONS = 1e9;

/** Patches that are being paged through, by a hash of the changes that they hold. */
const recent = new LRUCache<string, { text: string; snapshotSha256: string; note?: string }>({
  maxSize: MAX_OFFSET + 1,
  sizeCalculation: ({ text }) => text.length + 1,
  ttl: MINUTE,
  updateAgeOnGet: true,
});

/** `given` takes the place of the changes that the request would select. */
export function* patch(
  repository: Repository,
  request: PatchRequest,
  projectId: string,
  given?: Change<Version>[],
) {
  const { paths = [""], offset } = request;
  const changes = yield* filter(given ?? (yield* selected(repository, request)), ({ path }) =>
    paths.some((scope) => isWithin(path, scope)),
  );
  const key = sha256(JSON.stringify([projectId, changes, request.lossy]));
  const whole = recent.get(key) ?? (yield* write(repository, changes, request.lossy));
  const { pages, nextOffset } = pageOfEach([whole.text], offset, { most: 32 * KiB });
  if (nextOffset === null) recent.delete(key);
  else recent.set(key, whole);
  const { text, snapshotSha256, note } = whole;
  return {
    patch: pages.join(""),
    fileCount: changes.length,
    length: text.length,
    offset,
    nextOffset,
    snapshotSha256,
    ...(note && { note }),
  };
}

function* selected(
  repository: Repository,
  { commit, staged, from, to, mergeBase }: PatchRequest,
): Work<Change<Version>[]> {
  const { objects, commits, index } = repository;
  if ([commit, staged, from].filter(Boolean).length > 1 || (from === undefined && (to ?? mergeBase))) {
    const message =
      "Give commit, or staged, or from (which to and mergeBase need), and leave the others out.";
    throw new CallError("INVALID_ARGUMENT", message);
  }
  if (commit) return yield* changesOf(repository, resolve(repository, commit));
  if (staged) return index.staged("");
  if (from === undefined)
    return yield* map(yield* unstagedChanges(repository, ""), (change) => ({
      ...change,
      after: asStored(savedVersion(repository, change.path)),
    }));

  const [start, end] = [resolve(repository, from), resolve(repository, to ?? "HEAD")];
  const base = mergeBase ? (yield* commits.mergeBases([start], end)).at(-1) : start;
  if (!base) throw gitConflict("unrelated_histories", "from and to share no commit. Leave out mergeBase.");
  return yield* diffTrees(objects, commits.treeOf(base), commits.treeOf(end));
}

function* write(repository: Repository, changes: Change<Version>[], lossy = false) {
  const sides = changes.flatMap(({ before, after }) => [before, after]);
  const sizes = yield* map(sides, (side) => (side ? sizeOf(repository, side) : 0));
  if (sizes.reduce((sum, size) => sum + size, 0) > MAX_COMPARED_BYTES)
    throw tooLarge(`compare ${formatBytes(MAX_COMPARED_BYTES)} of files`);
  const budget: PatchBudget = { left: MAX_COMPARISONS, coarse: [], ...(lossy && { lossy: [] }) };
  let text = "";
  for (const change of changes) {
    text += yield* filePatch(repository, change, budget);
    if (text.length > MAX_OFFSET) throw tooLarge(`have ${formatBytes(MAX_OFFSET)}`);
    yield;
  }
  return { text, snapshotSha256: sha256(text), note: noteOn(budget) };
}

function noteOn({ coarse, lossy = [] }: PatchBudget): string {
  const notes = [
    coarse.length > 0 &&
      `Too many lines moved to trace in ${named(coarse)}, so all between a file's first and last change shows as replaced. ${lossy.length > 0 ? "" : "The patch still applies. "}Fewer paths may give a finer one.`,
    lossy.length > 0 &&
      `In ${named(lossy)}, bytes that are not UTF-8 are shown as Latin-1, so this diff is for reading, not for git apply.`,
  ];
  return notes.filter(Boolean).join(" ");
}

function named(paths: string[]): string {
  const first = paths.slice(0, 5).map((path) => clip(path, 200));
  return (
    first.join(", ") +
    (paths.length > first.length ? ` and ${formatCount(paths.length - first.length)} more` : "")
  );
}

const tooLarge = (limit: string) =>
  new CallError("COMPLEXITY_LIMIT_EXCEEDED", `A patch can ${limit}. Narrow it with paths, or use git clone.`);
