// How an object is best stored: as a delta against which other, or whole.
import { Buffer } from "node:buffer";
import { KiB } from "../../base/limits.ts";
import type { Work } from "../../base/pacer.ts";
import type { Database } from "../../storage/database.ts";
import { Tables } from "../../storage/module.ts";
import { objectId, type ObjectType } from "../objects/formats.ts";
import { encodeDelta, likenessOf } from "../wire/delta.ts";
import { applyDelta, deflate } from "../wire/pack.ts";
import { MAX_DEPTH, type ObjectPlace, type StoredObjects } from "./objects.ts";
import type { PackEncoding } from "./pending-pack.ts";

/** After so many deltas of one level, the next spans them all. A chain then grows with the logarithm of its versions. */
const RUN = 15;
/** A smaller object is stored whole, since a delta's entry spends 20 bytes on naming its base. */
const MIN_DELTA_BYTES = 128;
const MIN_LIKENESS_BYTES = 2 * KiB;

export class Bases extends Tables {
  readonly #objects: StoredObjects;

  constructor(database: Database, objects: StoredObjects) {
    super(database);
    this.#objects = objects;
  }

  /** Chooses how to store a new, whole object. It gives no encoding if the object is best left in the pack that it came in. */
  *encode(id: string, place: ObjectPlace, previous: string | undefined) {
    const { type, size } = place;
    const bytes = this.#read(id, type);
    const mayBeDelta = type !== "commit" && size >= MIN_DELTA_BYTES;
    const likeness = mayBeDelta && size >= MIN_LIKENESS_BYTES ? yield* likenessOf(bytes) : [];
    let best: PackEncoding | undefined;
    for (const near of mayBeDelta ? new Set([previous, this.#mostAlike(likeness)]) : []) {
      const delta = near === undefined ? undefined : yield* this.#delta(near, type, bytes, best?.dataSize);
      best = delta ?? best;
      if (best && best.dataSize < size / 16) break;
    }
    // Only a tiny delta is sure to beat the whole, deflated.
    if (best && best.data.length < size / 200 && !place.pack) return { encoding: best, likeness };
    const data = place.pack ? undefined : yield* deflate(bytes);
    const wholeLength = place.pack ? place.length : (data?.length ?? 0);
    if (best && best.data.length + 20 < 0.8 * wholeLength) return { encoding: best, likeness };
    return { encoding: data && { type, base: null, depth: 0, level: 0, dataSize: size, data }, likeness };
  }

  *#delta(
    near: string,
    type: ObjectType,
    bytes: Uint8Array,
    limit = bytes.length / 2,
  ): Work<PackEncoding | undefined> {
    const link = this.#linkNear(near, type);
    if (!link) return undefined;
    const base = this.#read(link.base, type);
    yield;
    const delta = yield* encodeDelta(base, bytes, limit);
    if (!delta) return undefined;
    // The delta is checked, since the object's only other copy is about to be freed.
    if (Buffer.compare(applyDelta(base, delta), bytes) !== 0)
      throw new Error("A delta does not give its object.");
    return { type, ...link, dataSize: delta.length, data: yield* deflate(delta) };
  }

  /** Chooses the base for the version after `near`: `near` itself, or an earlier object of its chain. */
  #linkNear(near: string, type: ObjectType) {
    const chain: (ObjectPlace & { id: string })[] = [];
    for (let id: string | null = near; id;) {
      const place = this.#objects.placeOf(id);
      if (place?.type !== type) return undefined;
      chain.push({ ...place, id });
      id = place.base;
    }
    // A chain whose first object is new may yet get a base itself, or start with the very object at hand.
    if (chain.at(-1)?.level === null) return undefined;
    for (let level = 0; ; level++) {
      const run = chain.findIndex((link) => !link.base || (link.level ?? 0) > level);
      if (run < RUN && chain.length < MAX_DEPTH)
        return chain[0] && { base: chain[0].id, depth: chain.length, level };
      chain.splice(0, run);
    }
  }

  #mostAlike(likeness: number[]): string | undefined {
    if (likeness.length === 0) return undefined;
    return this.database.find<{ id: string }>(
      `SELECT id FROM git_likeness WHERE number IN (SELECT value FROM json_each(?))
       GROUP BY id ORDER BY count(*) DESC LIMIT 1`,
      JSON.stringify(likeness),
    )?.id;
  }

  /** Checks the hash, so that damaged content stays where a backup finds it, and no delta is built on it. */
  #read(id: string, type: ObjectType): Uint8Array {
    const { bytes } = this.#objects.read(id);
    if (objectId(type, bytes) !== id) throw new Error("A Git object differs from its hash.");
    return bytes;
  }
}
