import { Buffer } from "node:buffer";
import { sha256 } from "../../base/hash.ts";
import { KiB, MiB } from "../../base/limits.ts";
import type { Work } from "../../base/pacer.ts";
import type { Blobs } from "../../storage/blobs.ts";
import type { Database } from "../../storage/database.ts";
import { Tables } from "../../storage/module.ts";
import { type GitObject, objectId, type Objects, type ObjectType } from "../objects/formats.ts";
import { applyChain, applyDelta, deflate, inflate, packEntry } from "../wire/pack.ts";
import { cacheSection } from "./cache.ts";
import type { Packs } from "./packs.ts";

export type PackedData = { pack: number; start: number; length: number; dataSize: number };
export type PackedObject = PackedData & {
  type: ObjectType;
  size: number;
  base: string | null;
  depth: number;
};
type LooseObject = { pack: null; type: ObjectType; size: number; base: null; depth: number };
export type ObjectPlace = (PackedObject | LooseObject) & { level: number | null };

type Blob = { version: string; size: number };
const BLOB = "SELECT sha256 AS version, byte_length AS size FROM blobs";

/** Objects that are being taken in, and are not stored yet. */
export type IncomingObjects = ReadonlyMap<string, PackedObject>;

/** Each push can lengthen a chain of deltas. An object this deep is stored whole, which starts a new chain. */
export const MAX_DEPTH = 64;

/** If the versions on the way to an object come to no more than this, they are cached too, since a history asks for them next. */
const BETWEEN_BYTES = 2 * MiB;
/** From this size, it pays to ask whether a saved file has an object's content. */
const LARGE_BYTES = 32 * KiB;

/** A workspace's Git objects. One that is made here is loose, in the blob store, until the packer takes it. */
export class StoredObjects extends Tables implements Objects {
  readonly #blobs: Blobs;
  readonly #packs: Packs;
  readonly #added: () => void;
  readonly #cache = cacheSection();

  constructor(database: Database, blobs: Blobs, packs: Packs, added: () => void) {
    super(database);
    this.#added = added;
    this.#blobs = blobs;
    this.#packs = packs;
  }

  /** Where an object is stored. Content that is only staged has no place, since it may yet be freed. */
  placeOf(id: string): ObjectPlace | undefined {
    const query =
      "SELECT type, size, pack, start, length, data_size AS dataSize, base, depth, level FROM git_objects WHERE id = ?";
    return this.database.find<ObjectPlace>(query, id);
  }

  /** An object's type and size. It also finds content that is only staged. */
  describe(id: string) {
    const query = "SELECT 'blob' AS type, byte_length AS size FROM blobs WHERE git_id = ?";
    return this.placeOf(id) ?? this.database.find<{ type: "blob"; size: number }>(query, id);
  }

  startingWith(digits: string): string[] {
    const query = "SELECT id FROM git_objects WHERE id >= ?1 AND id < ?1 || 'g' ORDER BY id";
    return this.database.all<{ id: string }>(query, digits).map(({ id }) => id);
  }

  read(id: string, incoming?: IncomingObjects): GitObject {
    const place = incoming?.get(id) ?? this.placeOf(id);
    const type = place?.type ?? "blob";
    const cached = this.#cache.get(id);
    if (cached) return { type, bytes: cached };
    const saved = type === "blob" && (!place || place.size >= LARGE_BYTES) ? this.#saved(id) : undefined;
    return { type, bytes: this.#cache.keep(id, saved ?? this.#unpack(id, place, incoming)) };
  }

  inflate({ pack, start, length, dataSize }: PackedData): Uint8Array {
    return inflate(this.#packs.bytes(pack, start, length), dataSize).bytes;
  }

  remember(id: string, bytes: Uint8Array): void {
    this.#cache.keep(id, bytes);
  }

  write(type: ObjectType, bytes: Uint8Array): string {
    const id = objectId(type, bytes);
    if (this.placeOf(id)) return id;
    const blobId = this.#blobs.put({ version: sha256(bytes), bytes });
    this.database.run(
      "INSERT INTO git_objects (id, type, size, blob_id) VALUES (?, ?, ?, ?)",
      id,
      type,
      bytes.length,
      blobId,
    );
    this.#added();
    return id;
  }

  *add(incoming: IncomingObjects): Work<void> {
    // The sender of a first pack had all that the packer would have, so deltas in it are left as they are.
    const isFirst = !this.database.find("SELECT 1 FROM git_objects LIMIT 1");
    const level = isFirst && incoming.values().some(({ base }) => base !== null) ? 0 : null;
    for (const [id, { type, size, pack, start, length, dataSize, base, depth }] of incoming) {
      const query = "INSERT OR IGNORE INTO git_objects VALUES (?, ?, ?, NULL, ?, ?, ?, ?, ?, ?, ?)";
      if (base && depth === 0) this.write(type, this.read(id, incoming).bytes);
      else this.database.run(query, id, type, size, pack, start, length, dataSize, base, depth, level);
      yield;
    }
    this.#added();
  }

  /**
   * A pack's entries in order. A `+` marks one that can go as the delta that it is, since its base goes
   * before it or is `theirs`. A delta keeps its base for good, so the plan holds while the packer works.
   */
  *planPack(ids: Set<string>, theirs?: Set<string>): Work<string[]> {
    const plan: string[] = [];
    const left = new Set(ids);
    for (const id of left) {
      const chain: string[] = [];
      for (let next: string | null = id; next && left.delete(next);) {
        const base: string | null = this.placeOf(next)?.base ?? null;
        chain.push(base && (ids.has(base) || theirs?.has(base)) ? `${next}+` : next);
        next = base;
      }
      plan.push(...chain.toReversed());
      yield;
    }
    return plan;
  }

  /** Encodes the first entries of a plan, up to about a mebibyte. */
  *packEntries(plan: string[]): Work<{ bytes: Uint8Array; count: number }> {
    const entries: Uint8Array[] = [];
    let length = 0;
    for (const name of plan) {
      const entry = yield* this.#packEntry(name.slice(0, 40), name.endsWith("+"));
      entries.push(entry);
      length += entry.length;
      if (length >= MiB) break;
      yield;
    }
    return { bytes: Buffer.concat(entries), count: entries.length };
  }

  *#packEntry(id: string, asDelta: boolean): Work<Uint8Array> {
    const place = this.placeOf(id);
    if (place?.pack && (asDelta || !place.base))
      return packEntry(
        place.type,
        place.base,
        place.dataSize,
        this.#packs.bytes(place.pack, place.start, place.length),
      );
    const { type, bytes } = this.read(id);
    return packEntry(type, null, bytes.length, yield* deflate(bytes));
  }

  #unpack(id: string, place: PackedObject | LooseObject | undefined, incoming?: IncomingObjects): Uint8Array {
    const deltas: (PackedObject & { id: string })[] = [];
    let [first, cached]: [string, Uint8Array | undefined] = [id, undefined];
    while (place?.base && !cached) {
      deltas.push({ ...place, id: first });
      first = place.base;
      cached = this.#cache.get(first);
      if (!cached) place = incoming?.get(first) ?? this.placeOf(first);
    }
    const whole = () =>
      cached ?? this.#cache.keep(first, place?.pack ? this.inflate(place) : this.#loose(first));
    const [last, ...between] = deltas;
    if (last && between.reduce((sum, { size }) => sum + size, 0) > BETWEEN_BYTES) {
      const data = deltas.values().map((delta) => this.inflate(delta));
      const bytes = applyChain(last.size, data, whole);
      if (bytes) return bytes;
    }
    return deltas.reduceRight(
      (bytes, delta) => this.#cache.keep(delta.id, applyDelta(bytes, this.inflate(delta))),
      whole(),
    );
  }

  #saved(id: string): Uint8Array | undefined {
    const blob = this.database.find<Blob>(`${BLOB} WHERE git_id = ? AND NOT is_hollow LIMIT 1`, id);
    return blob && this.#blobs.bytes(blob.version, 0, blob.size);
  }

  #loose(id: string): Uint8Array {
    const query = `${BLOB} WHERE id = (SELECT blob_id FROM git_objects WHERE id = ?)`;
    const { version, size } = this.database.one<Blob>(query, id);
    return this.#blobs.bytes(version, 0, size);
  }
}
