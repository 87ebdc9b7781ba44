import type { Database } from "../../storage/database.ts";
import { Tables } from "../../storage/module.ts";
import type { ObjectType } from "../objects/formats.ts";
import { PACK_HEADER_BYTES, packEntry } from "../wire/pack.ts";
import type { Packs } from "./packs.ts";

/** An object's data for a pack: deflated, and a delta if it has a base. */
export interface PackEncoding {
  type: ObjectType;
  base: string | null;
  depth: number;
  level: number | null;
  dataSize: number;
  data: Uint8Array;
}

/** The packer's results that are not stored yet. They are stored in one transaction, so an eviction only repeats work. */
export class PendingPack extends Tables {
  /** The size of the objects, or of their deflated data if they only move between packs. */
  byteLength = 0;
  readonly #packs: Packs;
  readonly #results = new Map<string, { encoding: PackEncoding | undefined; likeness: number[] }>();

  constructor(database: Database, packs: Packs) {
    super(database);
    this.#packs = packs;
  }

  has(id: string): boolean {
    return this.#results.has(id);
  }

  /** Without an encoding, the object stays where it is. */
  add(id: string, size: number, encoding?: PackEncoding, likeness: number[] = []): void {
    this.#results.set(id, { encoding, likeness });
    this.byteLength += size;
  }

  store(): void {
    const results = [...this.#results];
    this.#results.clear();
    this.byteLength = 0;
    const moved = results.flatMap(([id, { encoding }]) => {
      if (!encoding) return [];
      const { data, ...rest } = encoding;
      return {
        id,
        ...rest,
        length: data.length,
        entry: packEntry(rest.type, rest.base, rest.dataSize, data),
      };
    });
    this.database.transaction(() => {
      const pack = moved.length > 0 ? this.#packs.store(moved.map(({ entry }) => entry)) : null;
      let end = PACK_HEADER_BYTES;
      for (const { id, base, depth, level, dataSize, length, entry } of moved) {
        end += entry.length;
        // It throws if the object has gone with its project, which takes the new pack back too.
        this.database.one(
          `UPDATE git_objects SET blob_id = NULL, pack = ?, start = ?, length = ?, data_size = ?, base = ?, depth = ?, level = ?
           WHERE id = ? RETURNING 1`,
          pack,
          end - length,
          length,
          dataSize,
          base,
          depth,
          level,
          id,
        );
      }
      for (const [id, { encoding, likeness }] of results) {
        if (!encoding) this.database.one("UPDATE git_objects SET level = 0 WHERE id = ? RETURNING 1", id);
        for (const number of likeness)
          this.database.run("REPLACE INTO git_likeness VALUES (?, ?)", number, id);
      }
    });
  }
}
