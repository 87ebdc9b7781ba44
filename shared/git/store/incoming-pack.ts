import { createHash } from "node:crypto";
import { CallError } from "../../base/errors.ts";
import { formatBytes } from "../../base/limits.ts";
import { pacer, type Work } from "../../base/pacer.ts";
import { asBuffer, formatCount } from "../../base/text.ts";
import {
  damaged,
  type GitObject,
  ID_BYTES,
  objectId,
  type ObjectLink,
  type ObjectType,
  parseCommit,
  parseTree,
  requireTagName,
  tagTarget,
  treeLinks,
} from "../objects/formats.ts";
import { harmsClone } from "../objects/names.ts";
import { invalidTree } from "../objects/trees.ts";
import {
  applyDelta,
  cutShort,
  deflatedBound,
  inflate,
  MAX_ENTRY_HEADER_BYTES,
  MAX_PACK_OBJECTS,
  MAX_UNPACKED_BYTES,
  objectCount,
  PACK_HEADER_BYTES,
  packTooLarge,
  readEntryHeader,
} from "../wire/pack.ts";
import { MAX_DEPTH, type PackedData, type PackedObject, type StoredObjects } from "./objects.ts";
import { PACK_PIECE_BYTES, type Packs } from "./packs.ts";

/** An entry of the pack. `offset` is where its header starts. */
type Entry = PackedData & { offset: number };

/**
 * Works out the objects of a pack that has arrived, and checks them, without holding the pack in memory.
 * Nothing shows in the repository before `publish`.
 */
export class IncomingPack {
  readonly #objects: StoredObjects;
  readonly #packs: Packs;
  readonly #pack: number;
  readonly #pace = pacer();
  readonly #incoming = new Map<string, PackedObject>();
  /** The deltas whose base is not resolved yet, by that base's offset or ID. */
  readonly #waiting = new Map<number | string, Entry[]>();
  /** What the objects so far refer to, and the pack has not brought yet. */
  readonly #needed = new Map<string, ObjectType>();
  #unpackedBytes = 0;

  constructor(objects: StoredObjects, packs: Packs, pack: number) {
    this.#objects = objects;
    this.#packs = packs;
    this.#pack = pack;
  }

  /** Resolves and checks every object. Frees the pack if it is refused. */
  async examine(): Promise<this> {
    try {
      for (const { id, offset } of await this.#scan(this.#checkedEnd())) await this.#resolveFrom(id, offset);
      // A thin pack has deltas against what the repository already holds.
      for (const base of this.#waiting.keys())
        if (typeof base === "string" && this.#objects.placeOf(base)) await this.#resolveFrom(base);
      if (this.#waiting.size > 0) throw damaged("The pack holds a delta without its base.");
      for (const [id, type] of this.#needed)
        if (this.#objects.placeOf(id)?.type !== type) throw incomplete(type, id);
      return this;
    } catch (error) {
      this.discard();
      throw error;
    }
  }

  *publish(): Work<void> {
    if (this.#incoming.size === 0) return this.discard();
    this.#packs.keep(this.#pack);
    yield* this.#objects.add(this.#incoming);
  }

  discard(): void {
    this.#packs.discard(this.#pack);
  }

  /** Verifies the pack's checksum, and gives the offset at which it starts. */
  #checkedEnd(): number {
    const end = this.#packs.arrivedBytes(this.#pack) - ID_BYTES;
    if (end < PACK_HEADER_BYTES) throw cutShort();
    const checksum = createHash("sha1");
    for (let start = 0; start < end; start += PACK_PIECE_BYTES)
      checksum.update(this.#bytes(start, Math.min(PACK_PIECE_BYTES, end - start)));
    if (!asBuffer(this.#bytes(end, ID_BYTES)).equals(checksum.digest())) throw cutShort();
    return end;
  }

  /** Takes in the objects that are whole, and notes what each delta waits for. */
  async #scan(end: number) {
    const count = objectCount(this.#bytes(0, PACK_HEADER_BYTES));
    if (count > MAX_PACK_OBJECTS) throw packTooLarge(`${formatCount(MAX_PACK_OBJECTS)} objects`);
    const whole: { id: string; offset: number }[] = [];
    let offset = PACK_HEADER_BYTES;
    for (let done = 0; done < count; done++) {
      const header = readEntryHeader(this.#bytes(offset, MAX_ENTRY_HEADER_BYTES));
      const start = offset + header.length;
      const { bytes, consumed } = inflate(this.#bytes(start, deflatedBound(header.size)), header.size);
      const entry = { pack: this.#pack, offset, start, length: consumed, dataSize: header.size };
      this.#count(bytes);
      if (header.kind === "offset-delta") this.#wait(offset - header.distance, entry);
      else if (header.kind === "id-delta") this.#wait(header.base, entry);
      else whole.push({ id: this.#take({ type: header.kind, bytes }, entry, null), offset });
      offset = start + consumed;
      await this.#pace();
    }
    if (offset !== end) throw cutShort();
    return whole;
  }

  #wait(base: number | string, entry: Entry): void {
    const others = this.#waiting.get(base);
    if (others) others.push(entry);
    else this.#waiting.set(base, [entry]);
  }

  /** Resolves the deltas that build on `root`. It goes depth first, so that each delta's base is still in the cache. */
  async #resolveFrom(root: string, rootOffset?: number): Promise<void> {
    const deltasOn = (base: string, offset = -1) =>
      [base, offset].flatMap((key) => {
        const entries = this.#waiting.get(key) ?? [];
        this.#waiting.delete(key);
        return entries.map((entry) => ({ base, entry }));
      });
    const stack = deltasOn(root, rootOffset);
    for (let next; (next = stack.pop());) {
      const { base, entry } = next;
      const { type, bytes: old } = this.#objects.read(base, this.#incoming);
      const bytes = this.#count(applyDelta(old, this.#objects.inflate(entry)));
      const id = this.#take({ type, bytes }, entry, base);
      const following = deltasOn(id, entry.offset);
      if (following.length > 0) this.#objects.remember(id, bytes);
      for (const delta of following) stack.push(delta);
      await this.#pace();
    }
  }

  #take(object: GitObject, { pack, start, length, dataSize }: Entry, base: string | null): string {
    const { type, bytes } = object;
    const id = objectId(type, bytes);
    const placeOf = (each: string) => this.#incoming.get(each) ?? this.#objects.placeOf(each);
    if (placeOf(id)) return id;
    const depth = base ? ((placeOf(base)?.depth ?? 0) + 1) % MAX_DEPTH : 0;
    this.#incoming.set(id, { type, size: bytes.length, pack, start, length, dataSize, base, depth });
    if (this.#needed.get(id) === type) this.#needed.delete(id);
    for (const link of linksOf(object)) this.#need(link);
    return id;
  }

  #need({ id, type }: ObjectLink): void {
    const known = this.#incoming.get(id)?.type ?? this.#needed.get(id);
    if (known === type) return;
    if (known) throw incomplete(type, id);
    if (this.#needed.size > 2 * MAX_PACK_OBJECTS)
      throw packTooLarge(`${formatCount(MAX_PACK_OBJECTS)} objects`);
    // A copy, since a slice of its tree's text would keep all of that in memory.
    this.#needed.set(structuredClone(id), type);
  }

  #count(bytes: Uint8Array): Uint8Array {
    this.#unpackedBytes += bytes.length;
    if (this.#unpackedBytes > MAX_UNPACKED_BYTES)
      throw packTooLarge(`${formatBytes(MAX_UNPACKED_BYTES)} unpacked`);
    return bytes;
  }

  #bytes(start: number, length: number): Uint8Array {
    return this.#packs.bytes(this.#pack, start, length);
  }
}

function linksOf({ type, bytes }: GitObject): ObjectLink[] {
  if (type === "blob") return [];
  if (type === "tag") {
    requireTagName(bytes);
    return [tagTarget(bytes)];
  }
  if (type === "commit") {
    const { tree, parents } = parseCommit(bytes);
    return [{ id: tree, type: "tree" }, ...parents.map((id): ObjectLink => ({ id, type: "commit" }))];
  }
  // Names that could harm a clone are refused anywhere in history. The other rules on paths hold for a ref's own tree.
  const entries = parseTree(bytes);
  const harmful = entries.find(
    ({ name, mode }) => /^\.?$|\/|(?:^|\\)\.\.(?:$|\\)/.test(name) || harmsClone(name, mode),
  );
  if (harmful) throw invalidTree(harmful.name);
  if (new Set(entries.map(({ name }) => name)).size < entries.length)
    throw damaged("A tree holds one name twice.");
  return treeLinks(entries);
}

function incomplete(type: ObjectType, id: string): CallError {
  const advice = "If it comes from a shallow clone, run `git fetch --unshallow` there first.";
  return new CallError("INVALID_ARGUMENT", `This history lacks the ${type} ${id}. ${advice}`);
}
