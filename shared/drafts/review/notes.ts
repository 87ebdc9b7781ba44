// What people have said and done about a draft: its comments, and the steps of its timeline.
import { z } from "zod";
import { CallError, invalidArgument } from "../../base/errors.ts";
import type { Work } from "../../base/pacer.ts";
import { clip, decodeLeniently, isBinary, isoTime } from "../../base/text.ts";
import type { Admission } from "../../call/messages.ts";
import { keptLines } from "../../diff/kept-lines.ts";
import { within } from "../../diff/lines.ts";
import { MAX_TEXT_BYTES } from "../../files/size-rules.ts";
import type { Blobs } from "../../storage/blobs.ts";
import type { Database } from "../../storage/database.ts";
import { Tables } from "../../storage/module.ts";
import { type Draft, draftAuthor, draftAuthorOf } from "../store/draft.ts";
import type { ChangedFile } from "./changed-files.ts";

export const MAX_COMMENT_LENGTH = 4000;
const MAX_NOTES = 500;
const MAX_COMPARISONS = 2e7;

/** `old` is the side of the base, for a comment on a removed line. */
export const lineSide = z.enum(["old", "new"]);
export type Place = { path: string; side: z.output<typeof lineSide>; line: number };

type Content = { version: string; byteLength: number };

export const draftNote = z.object({
  kind: z.enum(["comment", "returned", "submitted", "updated", "merged", "discarded"]),
  user: z.string(),
  via: z.string(),
  time: z.string(),
  text: z.string(),
  path: z.string().optional(),
  side: lineSide.optional(),
  /** Where the line is now, or where it was if it has `changed`. */
  line: z.int().optional(),
  lineText: z.string().optional(),
  /** Whether the line has changed since, or the draft for a note that is on no line. */
  changed: z.boolean(),
});
export type DraftNote = z.output<typeof draftNote>;
type Kind = DraftNote["kind"];

type Row = { kind: Kind; author: string; draftVersion: string; text: string; createdAt: number } & (
  | { path: null }
  | (Place & Content & { lineText: string })
);

export class DraftNotes extends Tables {
  readonly #blobs: Blobs;

  constructor(database: Database, blobs: Blobs) {
    super(database);
    this.#blobs = blobs;
  }

  /** `on` is a line, and the file that it is in. */
  add(draft: Draft, kind: Kind, principal: Admission, text = "", on?: Place & Content): void {
    if (this.database.number("SELECT count(*) FROM draft_notes WHERE draft = ?", draft.id) >= MAX_NOTES) {
      const message = `A draft's timeline holds ${MAX_NOTES} entries, and this one is full. Go on in a new draft.`;
      if (kind === "comment" || kind === "returned")
        throw new CallError("COMPLEXITY_LIMIT_EXCEEDED", message);
      if (kind === "submitted" || kind === "updated") return;
    }
    const place = on
      ? [on.path, on.side, on.line, this.#lineOf(on), this.#blobs.idOf(on.version)]
      : [null, null, null, null, null];
    const who = JSON.stringify(draftAuthorOf(principal));
    this.database.insert("draft_notes", null, draft.id, kind, who, draft.version, text, ...place, Date.now());
  }

  wasReturned({ id }: Draft): boolean {
    return this.database.has("SELECT 1 FROM draft_notes WHERE draft = ? AND kind = 'returned' LIMIT 1", id);
  }

  /** Oldest first. `contentAt` gives the file in which a line would be now. */
  *of(
    draft: Draft,
    contentAt: (place: Place) => (Content & { path: string }) | undefined,
  ): Work<DraftNote[]> {
    const rows = this.database.all<Row>(
      `SELECT kind, author, draft_notes.version AS draftVersion, text, path, side, line, line_text AS lineText, coalesce(sha256, '') AS version,
              byte_length AS byteLength, created_at AS createdAt
       FROM draft_notes LEFT JOIN blobs ON blobs.id = blob_id WHERE draft = ? ORDER BY draft_notes.id`,
      draft.id,
    );
    const notes: DraftNote[] = [];
    const compared = new Map<string, Int32Array | undefined>();
    for (const row of rows) {
      const { user, via } = draftAuthor.parse(JSON.parse(row.author));
      const note = {
        kind: row.kind,
        user: user.name || user.email,
        via,
        time: isoTime(row.createdAt),
        text: row.text,
      };
      if (row.path === null) {
        notes.push({ ...note, changed: row.draftVersion !== draft.version });
        continue;
      }
      const now = contentAt(row);
      let line = now?.version === row.version ? row.line : 0;
      if (now && line === 0 && now.byteLength <= MAX_TEXT_BYTES) {
        const key = row.version + now.version;
        if (!compared.has(key))
          compared.set(key, yield* within(MAX_COMPARISONS, keptLines(this.#bytes(row), this.#bytes(now))));
        line = (compared.get(key)?.indexOf(row.line - 1) ?? -1) + 1;
      }
      const { side, lineText } = row;
      notes.push({
        ...note,
        path: now?.path ?? row.path,
        side,
        line: line || row.line,
        lineText,
        changed: line === 0,
      });
    }
    return notes;
  }

  #bytes({ version, byteLength }: Content): Uint8Array {
    return this.#blobs.bytes(version, 0, byteLength);
  }

  #lineOf(on: Place & Content): string {
    const bytes = on.byteLength <= MAX_TEXT_BYTES ? this.#bytes(on) : undefined;
    const lines = bytes && !isBinary(bytes) ? decodeLeniently(bytes).split("\n") : [];
    if (lines.at(-1) === "") lines.pop();
    const line = lines[on.line - 1];
    if (line !== undefined) return clip(line.replace(/\r$/, ""), 300);
    throw invalidArgument("line", `${clip(on.path, 200)} has no line ${on.line} to comment on.`);
  }
}

/** One side of a changed file, which is also found by the name that it had. */
export function changedContentAt(changes: ChangedFile[], { path, side }: Place) {
  const file = changes.find((each) => each.path === path) ?? changes.find(({ from }) => from === path);
  const content = side === "old" ? file?.before : file?.after;
  return file && content && { ...content, path: file.path };
}
