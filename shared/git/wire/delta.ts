// Making Git's deltas. The work is linear in the input, whatever it holds, and can be paused.
import { Buffer } from "node:buffer";
import { KiB } from "../../base/limits.ts";
import type { Work } from "../../base/pacer.ts";

/** The shortest match. Half of it would match by chance all over a memory image of zeros and ones. */
const WINDOW = 32;
const MIN_STRIDE = 16;
const MAX_BLOCKS = 2 ** 18;
const MAX_COPY = 0x10000;
const MAX_INSERT = 127;
const STEP_BYTES = 64 * KiB;

const FACTOR = 0x01000193;
const LEAVING = Array.from({ length: WINDOW }).reduce<number>((power) => Math.imul(power, FACTOR), 1);

function hashAt(bytes: Uint8Array, start: number): number {
  let hash = 0;
  for (let at = start; at < start + WINDOW; at++) hash = (Math.imul(hash, FACTOR) + (bytes[at] ?? 0)) | 0;
  return hash;
}

/** From the hash of the window at `start` to that of the next. */
const roll = (hash: number, bytes: Uint8Array, start: number) =>
  (Math.imul(hash, FACTOR) + (bytes[start + WINDOW] ?? 0) - Math.imul(bytes[start] ?? 0, LEAVING)) | 0;

const scatter = (hash: number) => Math.imul(hash ^ (hash >>> 15), 0x9e3779b1) >>> 0;

/** Where some of a base's windows are, by their hash. */
class Blocks {
  readonly #shift: number;
  readonly #slots: Int32Array;

  constructor(count: number) {
    this.#shift = Math.clz32(count | 1) - 1;
    this.#slots = new Int32Array(2 * 2 ** (32 - this.#shift));
  }

  /** Of equal windows the first is kept, since the longest run follows it. */
  add(hash: number, start: number): void {
    const slot = 2 * (scatter(hash) >>> this.#shift);
    if (this.#slots[slot + 1] !== 0) return;
    this.#slots[slot] = hash;
    this.#slots[slot + 1] = start + 1;
  }

  /** Where a window with this hash starts, or -1. */
  find(hash: number): number {
    const slot = 2 * (scatter(hash) >>> this.#shift);
    return this.#slots[slot] === hash ? (this.#slots[slot + 1] ?? 0) - 1 : -1;
  }
}

class Commands {
  length = 0;
  #bytes = Buffer.alloc(256);

  size(size: number): void {
    for (; size >= 128; size >>>= 7) this.#add([(size & 127) | 128]);
    this.#add([size]);
  }

  insert(bytes: Uint8Array): void {
    for (let start = 0; start < bytes.length; start += MAX_INSERT) {
      const part = bytes.subarray(start, start + MAX_INSERT);
      this.#add([part.length]);
      this.#add(part);
    }
  }

  copy(from: number, length: number): void {
    for (let start = from; start < from + length; start += MAX_COPY) {
      // Bytes that are zero are left out, and no length at all stands for the longest.
      const count = Math.min(from + length - start, MAX_COPY);
      const fields = [start, start >>> 8, start >>> 16, start >>> 24, count, count >>> 8].map((n) => n & 255);
      const present = fields.reduce((bits, byte, place) => (byte ? bits | (1 << place) : bits), 128);
      this.#add([present, ...fields.filter(Boolean)]);
    }
  }

  bytes(): Uint8Array {
    return this.#bytes.subarray(0, this.length);
  }

  #add(bytes: ArrayLike<number>): void {
    if (this.length + bytes.length > this.#bytes.length)
      this.#bytes = Buffer.concat([this.#bytes], 2 * this.#bytes.length);
    this.#bytes.set(bytes, this.length);
    this.length += bytes.length;
  }
}

function matchLength(base: Uint8Array, from: number, target: Uint8Array, at: number): number {
  const most = from < 0 ? 0 : Math.min(base.length - from, target.length - at);
  let length = 0;
  while (length < most && base[from + length] === target[at + length]) length++;
  return length;
}

/** The first window from `start` on that the base may have too, or `end`. */
function nextHit(blocks: Blocks, target: Uint8Array, start: number, end: number): number {
  let at = start;
  for (let hash = hashAt(target, at); at < end && blocks.find(hash) < 0; at++) hash = roll(hash, target, at);
  return at;
}

/** The delta that makes `target` of `base`, unless it would take more than `limit` bytes. */
export function* encodeDelta(
  base: Uint8Array,
  target: Uint8Array,
  limit: number,
): Work<Uint8Array | undefined> {
  const stride = Math.max(MIN_STRIDE, Math.ceil(base.length / MAX_BLOCKS));
  const blocks = new Blocks(base.length / stride);
  for (let block = 0; block * stride + WINDOW <= base.length; block++) {
    blocks.add(hashAt(base, block * stride), block * stride);
    if (block % 4096 === 4095) yield;
  }

  const commands = new Commands();
  commands.size(base.length);
  commands.size(target.length);
  let [at, done, shift, longest, pauseAt] = [0, 0, 0, 0, STEP_BYTES];
  for (const end = target.length - WINDOW + 1; at < end;) {
    if (commands.length + at - done > limit + stride + WINDOW) return undefined;
    if (at >= pauseAt) {
      pauseAt = at + STEP_BYTES;
      yield;
    }
    at = nextHit(blocks, target, at, Math.min(end, pauseAt));
    // Where content repeats, the right place is mostly in line with the last long copy, or with the end.
    let [from, length] = [0, 0];
    const places = [at + shift, at + base.length - target.length, blocks.find(hashAt(target, at))];
    for (const place of new Set(places)) {
      const found = matchLength(base, place, target, at);
      if (found > length) [from, length] = [place, found];
    }
    if (length < WINDOW) {
      at++;
      continue;
    }
    for (; at > done && from > 0 && base[from - 1] === target[at - 1]; length++)
      [at, from] = [at - 1, from - 1];
    commands.insert(target.subarray(done, at));
    commands.copy(from, length);
    if (length >= Math.min(longest, KiB)) [shift, longest] = [from - at, length];
    at = done = at + length;
  }
  if (commands.length + target.length - done > limit) return undefined;
  commands.insert(target.subarray(done));
  return commands.length > limit ? undefined : commands.bytes();
}

/** A MinHash of up to four numbers. Two contents share each about as often as they share a window. */
export function* likenessOf(bytes: Uint8Array): Work<number[]> {
  const least = new Float64Array(4).fill(Infinity);
  for (let start = 0, end = bytes.length - WINDOW + 1; start < end; start += STEP_BYTES) {
    lower(least, bytes, start, Math.min(end, start + STEP_BYTES));
    yield;
  }
  return [...least].filter(Number.isFinite);
}

/** Keeps the least hash of each of four classes. All those are near zero, so a second hash tells them apart. */
function lower(least: Float64Array, bytes: Uint8Array, start: number, end: number): void {
  for (let at = start, hash = hashAt(bytes, at); at < end; hash = roll(hash, bytes, at++)) {
    const rank = scatter(hash);
    if ((rank + 1) * 2 ** 20 > (least[rank & 3] ?? 0)) continue;
    const check = bytes.subarray(at, at + WINDOW).reduce((sum, byte) => (sum * 31 + byte) % 2 ** 20, 0);
    least[rank & 3] = rank * 2 ** 20 + check;
  }
}
