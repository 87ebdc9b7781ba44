// The files in which a draft differs from its base. They outlast the draft's closing.
import { z } from "zod";
import { KiB } from "../../base/limits.ts";
import { map, type Work } from "../../base/pacer.ts";
import { asBuffer } from "../../base/text.ts";
import type { FileMode } from "../../files/files.ts";
import type { Blobs } from "../../storage/blobs.ts";
import type { Database } from "../../storage/database.ts";
import { Tables } from "../../storage/module.ts";
import type { Draft } from "../store/draft.ts";

export type Content = { version: string; byteLength: number; mode: FileMode };

export interface ChangedFile {
  path: string;
  /** The path of `before`, if the file was renamed. */
  from?: string;
  before?: Content;
  after?: Content;
}

export const fileStatus = z.enum(["added", "modified", "deleted", "renamed"]);

export function statusOf({ from, before, after }: ChangedFile): z.output<typeof fileStatus> {
  if (from !== undefined) return "renamed";
  return before && after ? "modified" : after ? "added" : "deleted";
}

/** Past these, a file that was renamed and edited shows as one deleted and one added. */
const [MAX_COMPARED_FILES, MAX_COMPARED_BYTES] = [40, 256 * KiB];

export class ChangedFiles extends Tables {
  readonly #blobs: Blobs;

  constructor(database: Database, blobs: Blobs) {
    super(database);
    this.#blobs = blobs;
  }

  bytes({ version, byteLength }: Omit<Content, "mode">): Uint8Array {
    return this.#blobs.bytes(version, 0, byteLength);
  }

  /** In the order of their paths. */
  *of(draft: Draft): Work<ChangedFile[]> {
    const [before, after] = [this.#side(draft, "base_"), this.#side(draft, "")];
    const paths = this.database.column<string>(
      "SELECT path FROM draft_files WHERE draft = ? ORDER BY path",
      draft.id,
    );
    const files = yield* map(paths, (path): ChangedFile => ({
      path,
      before: before.get(path),
      after: after.get(path),
    }));
    const [removed, added] = [
      new Set(files.filter((file) => !file.after)),
      files.filter((file) => !file.before),
    ];
    const sources = new Set<ChangedFile>();
    function pair(file: ChangedFile, source: ChangedFile | undefined) {
      if (!source) return;
      Object.assign(file, { from: source.path, before: source.before });
      removed.delete(source);
      sources.add(source);
    }

    const byVersion = Map.groupBy(removed, (file) => file.before?.version);
    for (const file of added)
      if (file.after?.byteLength) pair(file, byVersion.get(file.after.version)?.pop());
    const rest = added.filter((file) => !file.before);
    if (removed.size > 0 && removed.size + rest.length <= MAX_COMPARED_FILES) {
      const known = yield* map(removed, (source) => ({ source, lines: this.#lines(source.before) }));
      for (const file of rest) {
        const lines = this.#lines(file.after);
        const scores = yield* map(known, (old) => ({ ...old, score: likeness(old.lines, lines) }));
        const alike = scores.filter(({ source, score }) => score >= 0.5 && removed.has(source));
        pair(file, alike.toSorted((a, b) => b.score - a.score)[0]?.source);
      }
    }
    return files.filter((file) => !sources.has(file));
  }

  #side({ id }: Draft, prefix: "base_" | ""): Map<string, Content> {
    const rows = this.database.all<Content & { path: string }>(
      `SELECT path, sha256 AS version, byte_length AS byteLength, ${prefix}mode AS mode
       FROM draft_files JOIN blobs ON blobs.id = ${prefix}blob_id WHERE draft = ?`,
      id,
    );
    return new Map(rows.map(({ path, ...content }) => [path, content]));
  }

  #lines(content: Content | undefined): Set<string> {
    if (!content || content.byteLength > MAX_COMPARED_BYTES) return new Set();
    return new Set(asBuffer(this.bytes(content)).toString("latin1").match(/\S.*/g));
  }
}

const likeness = (a: Set<string>, b: Set<string>) => a.intersection(b).size / Math.max(a.size, b.size, 1);
