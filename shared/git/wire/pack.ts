// A pack: a header, entries that each hold a deflated object or a delta against another, and a SHA-1 of it all.
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { constants, deflateRawSync, deflateSync, inflateSync } from "node:zlib";
import { z } from "zod";
import { countLeading } from "../../base/binary-search.ts";
import { CallError } from "../../base/errors.ts";
import { formatBytes, KiB, MiB } from "../../base/limits.ts";
import type { Work } from "../../base/pacer.ts";
import { asBuffer } from "../../base/text.ts";
import { damaged, ID_BYTES, type ObjectType } from "../objects/formats.ts";

export const PACK_HEADER_BYTES = 12;
export const MAX_ENTRY_HEADER_BYTES = 32;
/** A pack is stored and read in pieces. These limits are set by the time that one request may take. */
export const MAX_PACK_BYTES = 64 * MiB;
export const MAX_PACK_OBJECTS = 100_000;
export const MAX_UNPACKED_BYTES = 1024 * MiB;
/** An object, its base and its delta are in memory at once. */
export const MAX_OBJECT_BYTES = 16 * MiB;

export function packTooLarge(limit: string): CallError {
  return new CallError(
    "REQUEST_TOO_LARGE",
    `One pack can have ${limit}. Send the history in steps, older commits first, as \`bondpad push\` does from a clone.`,
  );
}

const KINDS = [undefined, "commit", "tree", "blob", "tag", undefined, "offset-delta", "id-delta"] as const;

/** `size` is that of the entry's data, inflated. `length` is the header's own. */
export type EntryHeader = { size: number; length: number } & (
  | { kind: ObjectType }
  | { kind: "offset-delta"; distance: number }
  | { kind: "id-delta"; base: string }
);

export function packHeader(count: number): Buffer {
  const header = Buffer.from("PACK\0\0\0\x02\0\0\0\0");
  header.writeUInt32BE(count, 8);
  return header;
}

export function objectCount(header: Uint8Array): number {
  if (header.length < PACK_HEADER_BYTES || !packHeader(0).subarray(0, 8).equals(header.subarray(0, 8)))
    throw damaged("This is not a Git pack.");
  return asBuffer(header).readUInt32BE(8);
}

class Cursor {
  position = 0;
  readonly #bytes: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  byte(): number {
    const byte = this.#bytes[this.position++];
    if (byte === undefined) throw cutShort();
    return byte;
  }

  take(length: number): Buffer {
    if (this.position + length > this.#bytes.length) throw cutShort();
    return asBuffer(this.#bytes).subarray(this.position, (this.position += length));
  }

  /** Reads a size: seven bits in each byte, the lowest first, for as long as the eighth bit is set. */
  size(): number {
    for (let size = 0, scale = 1; scale < 2 ** 40; scale *= 128) {
      const byte = this.byte();
      size += (byte & 127) * scale;
      if (byte < 128) return size;
    }
    throw damaged("The pack holds an impossible size.");
  }

  /** Reads a number of which only some bytes are stored. `present` has a bit for each stored byte. */
  sparse(present: number): number {
    let value = 0;
    for (let place = 0; present >> place; place++)
      if (present & (1 << place)) value += this.byte() * 256 ** place;
    return value;
  }
}

export const cutShort = (): CallError => damaged("The pack is cut short or damaged.");

function requireObjectSize(size: number): number {
  if (size <= MAX_OBJECT_BYTES) return size;
  const message = `This history holds a file of ${formatBytes(size)}, and one in Git can have ${formatBytes(MAX_OBJECT_BYTES)}. Move it to Git LFS, with \`git lfs migrate import\`.`;
  throw new CallError("FILE_TOO_LARGE", message, { byteLength: size, limit: MAX_OBJECT_BYTES });
}

export function readEntryHeader(bytes: Uint8Array): EntryHeader {
  const cursor = new Cursor(bytes);
  const first = cursor.byte();
  const kind = KINDS[(first >> 4) & 7];
  if (!kind) throw cutShort();
  const size = requireObjectSize((first & 15) + (first < 128 ? 0 : 16 * cursor.size()));
  if (kind === "id-delta")
    return { kind, size, base: cursor.take(ID_BYTES).toString("hex"), length: cursor.position };
  if (kind !== "offset-delta") return { kind, size, length: cursor.position };
  let distance = -1;
  for (let byte = 128; byte >= 128;) {
    byte = cursor.byte();
    distance = (distance + 1) * 128 + (byte & 127);
  }
  return { kind, size, distance, length: cursor.position };
}

/** With a `base`, the data is a delta against that object. */
export function packEntry(type: ObjectType, base: string | null, size: number, deflated: Uint8Array): Buffer {
  const header = [(KINDS.indexOf(base ? "id-delta" : type) << 4) | (size & 15)];
  for (let rest = size >>> 4; rest > 0; rest >>>= 7) header.push(rest & 127);
  const continued = header.map((byte, at) => (at < header.length - 1 ? byte | 128 : byte));
  return Buffer.concat([Uint8Array.from(continued), Buffer.from(base ?? "", "hex"), deflated]);
}

const DEFLATE_STEP_BYTES = 256 * KiB;

/** One zlib stream. What is large is deflated in pieces, each of which ends on a whole byte. */
export function* deflate(bytes: Uint8Array): Work<Uint8Array> {
  if (bytes.length <= DEFLATE_STEP_BYTES) return deflateSync(bytes);
  const parts: Uint8Array[] = [Uint8Array.of(0x78, 0x9c)];
  let checksum = 1;
  for (let start = 0; start < bytes.length; start += DEFLATE_STEP_BYTES) {
    const piece = bytes.subarray(start, start + DEFLATE_STEP_BYTES);
    const finishFlush = start + piece.length < bytes.length ? constants.Z_SYNC_FLUSH : constants.Z_FINISH;
    parts.push(deflateRawSync(piece, { finishFlush }));
    checksum = adler32(piece, checksum);
    yield;
  }
  const end = Buffer.alloc(4);
  end.writeUInt32BE(checksum);
  return Buffer.concat([...parts, end]);
}

/** Continues an Adler-32 checksum. The piece must be short enough for the sums to stay exact. */
function adler32(piece: Uint8Array, before: number): number {
  let [low, high] = [before % 0x10000, before >>> 16];
  for (let at = 0; at < piece.length; at++) high += low += piece[at] ?? 0;
  return (high % 65_521) * 0x10000 + (low % 65_521);
}

/** The most that deflating makes of so many bytes. */
export const deflatedBound = (size: number): number => Math.ceil(size * 1.15) + KiB;

const inflated = z.object({ buffer: z.instanceof(Uint8Array), engine: z.object({ bytesWritten: z.int() }) });

/** Also gives how many bytes were consumed, since only inflating tells where a pack's entry ends. */
export function inflate(data: Uint8Array, size: number): { bytes: Uint8Array; consumed: number } {
  const room = { maxOutputLength: size + 1, chunkSize: size + 64 };
  try {
    const { buffer, engine } = inflated.parse(inflateSync(data, { info: true, ...room }));
    if (buffer.length === size) return { bytes: buffer, consumed: engine.bytesWritten };
  } catch {
    // Damaged data gets the same error as a wrong size, below.
  }
  throw cutShort();
}

export function applyDelta(base: Uint8Array, delta: Uint8Array): Uint8Array {
  const cursor = new Cursor(delta);
  if (cursor.size() !== base.length) throw cutShort();
  const result = new Uint8Array(requireObjectSize(cursor.size()));
  let filled = 0;
  while (cursor.position < delta.length) {
    const command = cursor.byte();
    const copies = command >= 128;
    const start = copies ? cursor.sparse(command & 15) : 0;
    const length = copies ? cursor.sparse((command >> 4) & 7) || 0x10000 : command;
    const part = copies ? base.subarray(start, start + length) : cursor.take(length);
    if (length === 0 || part.length < length || filled + length > result.length) throw cutShort();
    result.set(part, filled);
    filled += length;
  }
  if (filled < result.length) throw cutShort();
  return result;
}

/** A stretch of a delta's result, from `at` on: new bytes, or the base's from an offset. */
type Stretch = { at: number; length: number; source: number | Uint8Array };

const MAX_STRETCHES = 50_000;

function stretchesOf(delta: Uint8Array): Stretch[] | undefined {
  const cursor = new Cursor(delta);
  cursor.size();
  cursor.size();
  const stretches: Stretch[] = [];
  for (let at = 0; cursor.position < delta.length;) {
    const command = cursor.byte();
    const source = command >= 128 ? cursor.sparse(command & 15) : cursor.take(command);
    const length = command >= 128 ? cursor.sparse((command >> 4) & 7) || 0x10000 : command;
    if (stretches.push({ at, length, source }) > MAX_STRETCHES) return undefined;
    at += length;
  }
  return stretches;
}

/**
 * The result of a chain of deltas, the last one first, without the versions in between: each byte is
 * copied once, however long the chain. Gives nothing if they cut the result into too many parts.
 */
export function applyChain(size: number, deltas: Iterable<Uint8Array>, base: () => Uint8Array) {
  const result = new Uint8Array(size);
  let gaps = [{ to: 0, from: 0, length: size }];
  for (const delta of deltas) {
    const stretches = stretchesOf(delta);
    if (!stretches) return undefined;
    const left: typeof gaps = [];
    for (let { to, from, length } of gaps) {
      const start = from;
      for (let index = countLeading(stretches, ({ at }) => at <= start) - 1; length > 0; index++) {
        const stretch = stretches[index];
        const skipped = from - (stretch?.at ?? 0);
        if (!stretch || skipped >= stretch.length) throw cutShort();
        const { source } = stretch;
        const count = Math.min(length, stretch.length - skipped);
        const last = left.at(-1);
        if (typeof source !== "number") result.set(source.subarray(skipped, skipped + count), to);
        else if (last && last.to + last.length === to && last.from + last.length === source + skipped)
          last.length += count;
        else if (left.push({ to, from: source + skipped, length: count }) > MAX_STRETCHES) return undefined;
        [to, from, length] = [to + count, from + count, length - count];
      }
    }
    gaps = left;
  }
  const first = base();
  for (const { to, from, length } of gaps) {
    if (from + length > first.length) throw cutShort();
    result.set(first.subarray(from, from + length), to);
  }
  return result;
}

/** Makes a whole pack of its entries. */
export async function* asPack(count: number, entries: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const checksum = createHash("sha1").update(packHeader(count));
  yield packHeader(count);
  for await (const bytes of entries) {
    checksum.update(bytes);
    yield bytes;
  }
  yield checksum.digest();
}

/** Cuts an arriving pack into pieces of exactly one size, but for the last, and refuses it once it is too large. */
export async function* inPieces(parts: AsyncIterable<Uint8Array>, size: number): AsyncGenerator<Uint8Array> {
  let [piece, filled, total] = [new Uint8Array(size), 0, 0];
  for await (const part of parts) {
    total += part.length;
    if (total > MAX_PACK_BYTES) throw packTooLarge(formatBytes(MAX_PACK_BYTES));
    for (let start = 0; start < part.length;) {
      const taken = part.subarray(start, start + size - filled);
      piece.set(taken, filled);
      [start, filled] = [start + taken.length, filled + taken.length];
      if (filled < size) continue;
      yield piece;
      [piece, filled] = [new Uint8Array(size), 0];
    }
  }
  if (filled > 0) yield piece.slice(0, filled);
}
