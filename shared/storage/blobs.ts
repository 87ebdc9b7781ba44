import { Buffer, isAscii, isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { sha256 } from "../base/hash.ts";
import { KiB } from "../base/limits.ts";
import { asBuffer, decode } from "../base/text.ts";
import type { Database } from "./database.ts";
import { Tables } from "./module.ts";

export interface BlobContent {
  version: string;
  bytes: Uint8Array;
}

const CHUNK_BYTES = 64 * KiB;

type Chunk = { start: number; bytes: ArrayBuffer };

const BLOB = "(SELECT id FROM blobs WHERE sha256 = ?1)";

/**
 * Content, stored once for each SHA-256, in chunks that a read fetches alone.
 * A blob lives while a row pins it, so whoever puts one must pin it in the same transaction.
 * One that only the change log pins may be hollow: it has no chunks, since Git's history has its content.
 */
export class Blobs extends Tables {
  readonly #fromGit: ((gitId: string) => Uint8Array) | undefined;

  /** `fromGit` reads the content of a hollow blob. Without it, no blob may be hollow. */
  constructor(database: Database, fromGit?: (gitId: string) => Uint8Array) {
    super(database);
    this.#fromGit = fromGit;
  }

  idOf(version: string): number {
    return this.keep(version, () => this.#inGit(version));
  }

  /** Gives a blob's ID, and calls `read` only if its content is not stored yet. */
  keep(version: string, read: () => Uint8Array): number {
    const kept = this.database.find<{ id: number }>(
      "SELECT id FROM blobs WHERE sha256 = ? AND NOT is_hollow",
      version,
    );
    return kept?.id ?? this.put({ version, bytes: read() });
  }

  gitIdOf(version: string): string {
    return this.database.one<{ id: string }>("SELECT git_id AS id FROM blobs WHERE sha256 = ?", version).id;
  }

  /** The ID of new content, which this stores, or of content that is stored already. */
  idFor(content: BlobContent | { version: string }): number {
    return "bytes" in content ? this.put(content) : this.idOf(content.version);
  }

  /** Pins blobs for the length of a change, which keeps content alive while it moves between paths. */
  holding(ids: (number | null)[], change: () => void): void {
    const held = JSON.stringify(ids);
    const pin = "UPDATE blobs SET pins = pins + ? WHERE id IN (SELECT value FROM json_each(?))";
    this.database.run(pin, 1, held);
    change();
    this.database.run(pin, -1, held);
  }

  put({ version, bytes }: BlobContent): number {
    const gitId = createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
    const isText = isUtf8(bytes);
    const added = this.database.find<{ id: number }>(
      `INSERT INTO blobs (sha256, git_id, byte_length, is_utf8, pins) VALUES (?, ?, ?, ?, 0)
       ON CONFLICT DO UPDATE SET is_hollow = 0 WHERE is_hollow RETURNING id`,
      version,
      gitId,
      bytes.length,
      Number(isText),
    );
    if (!added) return this.idOf(version);

    let textOffset = 0;
    for (let start = 0, end = 0; start < bytes.length; start = end) {
      end = Math.min(start + CHUNK_BYTES, bytes.length);
      // A chunk of text ends between characters, so that it decodes alone.
      if (isText) while (isContinuation(bytes[end])) end--;
      const chunk = bytes.subarray(start, end);
      this.database.insert("chunks", added.id, start, isText ? textOffset : null, chunk);
      if (isText && end < bytes.length) textOffset += isAscii(chunk) ? chunk.length : decode(chunk).length;
    }
    return added.id;
  }

  bytes(version: string, start: number, end: number): Uint8Array {
    // A chunk that holds `start` begins less than a chunk's length before it.
    const chunks = this.database.all<Chunk>(
      `SELECT byte_offset AS start, bytes FROM chunks
       WHERE blob_id = ${BLOB} AND byte_offset > ?2 AND byte_offset < ?3 ORDER BY byte_offset`,
      version,
      start - CHUNK_BYTES,
      end,
    );
    const [first] = chunks;
    if (!first) return this.#isHollow(version) ? this.#inGit(version).subarray(start, end) : new Uint8Array();
    const joined =
      chunks.length === 1
        ? new Uint8Array(first.bytes)
        : Buffer.concat(chunks.map(({ bytes }) => new Uint8Array(bytes)));
    return joined.subarray(start - first.start, end - first.start);
  }

  /** The code units from `start` to `end` of a UTF-8 blob, or as many as it has. */
  text(version: string, start: number, end: number): string {
    const chunks = this.database.all<Chunk>(
      `SELECT text_offset AS start, bytes FROM chunks
       WHERE blob_id = ${BLOB} AND text_offset < ?3
         AND text_offset >= (SELECT max(text_offset) FROM chunks WHERE blob_id = ${BLOB} AND text_offset <= ?2)
       ORDER BY byte_offset`,
      version,
      start,
      end,
    );
    if (chunks.length === 0 && this.#isHollow(version))
      return asBuffer(this.#inGit(version)).toString().slice(start, end);
    const skipped = chunks[0]?.start ?? 0;
    return chunks
      .map(({ bytes }) => Buffer.from(bytes).toString())
      .join("")
      .slice(start - skipped, end - skipped);
  }

  #isHollow(version: string): boolean {
    return this.database.has("SELECT 1 FROM blobs WHERE sha256 = ? AND is_hollow", version);
  }

  #inGit(version: string): Uint8Array {
    const bytes = this.#fromGit?.(this.gitIdOf(version));
    if (!bytes || sha256(bytes) !== version) throw new Error("Git's history differs from a blob's hash.");
    return bytes;
  }
}

export const isContinuation = (byte = 0) => (byte & 0xc0) === 0x80;
