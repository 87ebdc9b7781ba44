import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { CallError } from "../../base/errors.ts";
import { KiB, MINUTE } from "../../base/limits.ts";
import type { Database } from "../../storage/database.ts";
import { Tables } from "../../storage/module.ts";
import type { Timers } from "../../storage/timers.ts";
import { packHeader } from "../wire/pack.ts";
import { cacheSection } from "./cache.ts";

const CHUNK_BYTES = 64 * KiB;
/** A pack arrives in pieces of this size, and one smaller piece at its end. */
export const PACK_PIECE_BYTES = 16 * CHUNK_BYTES;
const IDLE_LIFE = 5 * MINUTE;

/** Stores the bytes of packs. An arriving pack counts toward the quota, and is freed unless `keep` is called in time. */
export class Packs extends Tables {
  readonly #timers: Pick<Timers<"expirePacks">, "schedule">;
  readonly #cache = cacheSection();

  constructor(database: Database, timers: Pick<Timers<"expirePacks">, "schedule">) {
    super(database);
    this.#timers = timers;
  }

  /** Adds a piece to an arriving pack, or begins one. */
  append(arriving: number | undefined, piece: Uint8Array): number {
    const expiresAt = Date.now() + IDLE_LIFE;
    const begin = "INSERT INTO git_packs (byte_length, expires_at) VALUES (0, ?) RETURNING id";
    const pack = arriving ?? this.database.one<{ id: number }>(begin, expiresAt).id;
    const length = this.arrivedBytes(pack);
    this.#write(pack, length, piece);
    this.database.run(
      "UPDATE git_packs SET byte_length = ?, expires_at = ? WHERE id = ?",
      length + piece.length,
      expiresAt,
      pack,
    );
    this.#timers.schedule("expirePacks", expiresAt);
    return pack;
  }

  /** Stores these entries as a pack that the packer need not examine again. */
  store(entries: Uint8Array[]): number {
    const parts = [packHeader(entries.length), ...entries];
    const checksum = parts.reduce((hash, part) => hash.update(part), createHash("sha1")).digest();
    const bytes = Buffer.concat([...parts, checksum]);
    const begin = "INSERT INTO git_packs (byte_length, settled) VALUES (0, 1) RETURNING id";
    const pack = this.database.one<{ id: number }>(begin).id;
    this.#write(pack, 0, bytes);
    this.database.run("UPDATE git_packs SET byte_length = ? WHERE id = ?", bytes.length, pack);
    return pack;
  }

  arrivedBytes(pack: number): number {
    const query = "SELECT byte_length AS length FROM git_packs WHERE id = ? AND expires_at IS NOT NULL";
    const arriving = this.database.find<{ length: number }>(query, pack);
    if (!arriving)
      throw new CallError("UNAVAILABLE", "This transfer stood idle for too long. Start it again.");
    return arriving.length;
  }

  /** Reads a range of a pack. The result is shorter if the pack ends first. */
  bytes(pack: number, start: number, length: number): Uint8Array {
    const parts: Uint8Array[] = [];
    for (let at = start - (start % CHUNK_BYTES); at < start + length; at += CHUNK_BYTES) {
      const chunk = this.#cache.get(`${pack} ${at}`) ?? this.#load(pack, at);
      if (!chunk) break;
      parts.push(chunk.subarray(Math.max(start - at, 0), start + length - at));
    }
    return parts.length === 1 && parts[0] ? parts[0] : Buffer.concat(parts);
  }

  keep(pack: number): void {
    this.arrivedBytes(pack);
    this.database.run("UPDATE git_packs SET expires_at = NULL WHERE id = ?", pack);
  }

  /** Frees an arriving pack. It does nothing to a pack that was kept. */
  discard(pack: number): void {
    this.database.run("DELETE FROM git_packs WHERE id = ? AND expires_at IS NOT NULL", pack);
  }

  expire(): void {
    this.database.run("DELETE FROM git_packs WHERE expires_at <= ?", Date.now());
    if (this.database.find("SELECT 1 FROM git_packs WHERE expires_at IS NOT NULL LIMIT 1"))
      this.#timers.schedule("expirePacks", Date.now() + IDLE_LIFE);
  }

  #write(pack: number, offset: number, bytes: Uint8Array): void {
    for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
      const chunk = bytes.subarray(start, start + CHUNK_BYTES);
      this.database.run("INSERT INTO git_pack_chunks VALUES (?, ?, ?)", pack, offset + start, chunk);
    }
  }

  #load(pack: number, at: number): Uint8Array | undefined {
    const query = "SELECT bytes FROM git_pack_chunks WHERE pack = ? AND byte_offset = ?";
    const row = this.database.find<{ bytes: ArrayBuffer }>(query, pack, at);
    return row && this.#cache.keep(`${pack} ${at}`, new Uint8Array(row.bytes));
  }
}
