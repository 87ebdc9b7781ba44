// The files in which a draft differs from its base. They outlast the draft's closing.
import { z } from "zod";
import { KiB } from "../../base/limits.ts";
import { map, type Work } from "../../base/pacer.ts";
import { asBuffer } from "../../base/text.ts";
import type { FileEntry } from "../../files/files.ts";
import type { DraftWorkspace } from "../merge/changes.ts";
import type { Draft } from "../store/draft.ts";

export interface ChangedFile {
  path: string;
  /** The path of `before`, if the file was renamed. */
  from?: string;
  before?: FileEntry;
  after?: FileEntry;
}

export const fileStatus = z.enum(["added", "modified", "deleted", "renamed"]);

export function statusOf({ from, before, after }: ChangedFile): z.output<typeof fileStatus> {
  if (from !== undefined) return "renamed";
  return before && after ? "modified" : after ? "added" : "deleted";
}

/** Past these, a file that was renamed and edited shows as one deleted and one added. */
const [MAX_COMPARED_FILES, MAX_COMPARED_BYTES] = [40, 256 * KiB];

/** In the order of their paths, with each rename as one. */
export function* changedFilesOf({ drafts, files: store }: DraftWorkspace, draft: Draft): Work<ChangedFile[]> {
  const files: ChangedFile[] = drafts.changesOf(draft);
  const [removed, added] = [
    new Set(files.filter((file) => !file.after)),
    files.filter((file) => !file.before),
  ];
  function pair(file: ChangedFile, source: ChangedFile | undefined) {
    if (!source) return;
    Object.assign(file, { from: source.path, before: source.before });
    removed.delete(source);
  }
  function linesOf(file: FileEntry | undefined): Set<string> {
    if (!file || file.byteLength > MAX_COMPARED_BYTES) return new Set();
    return new Set(asBuffer(store.bytes(file)).toString("latin1").match(/\S.*/g));
  }

  const byVersion = Map.groupBy(removed, (file) => file.before?.version);
  for (const file of added) if (file.after?.byteLength) pair(file, byVersion.get(file.after.version)?.pop());
  const rest = added.filter((file) => !file.before);
  if (removed.size > 0 && removed.size + rest.length <= MAX_COMPARED_FILES) {
    const known = yield* map(removed, (source) => ({ source, lines: linesOf(source.before) }));
    for (const file of rest) {
      const lines = linesOf(file.after);
      const scores = yield* map(known, (old) => ({ source: old.source, score: likeness(old.lines, lines) }));
      const alike = scores.filter(({ source, score }) => score >= 0.5 && removed.has(source));
      pair(file, alike.toSorted((a, b) => b.score - a.score)[0]?.source);
    }
  }
  return files.filter((file) => file.after !== undefined || removed.has(file));
}

const likeness = (a: Set<string>, b: Set<string>) => a.intersection(b).size / Math.max(a.size, b.size, 1);
