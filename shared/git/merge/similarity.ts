// How much of one file another has kept, on Git's scale. A file is cut after each line or 64 bytes, and the
// pieces are counted by a short hash, whose collisions are part of the score.
import type { Work } from "../../base/pacer.ts";
import { asBuffer, isBinary } from "../../base/text.ts";
import type { GitDialect } from "../../diff/dialect.ts";
import type { Objects } from "../objects/formats.ts";
import type { Attributes } from "./attributes.ts";
import type { Added } from "./compare-trees.ts";
import { isFile, mergeTooComplex } from "./terms.ts";

export const FULL_SCORE = 60_000;
const HASHES = 107_927;
const [LF, CR] = [10, 13];
/** The most numbers, of four bytes each, that are held for the removed files. */
const MAX_HELD = 6_000_000;
const COST_PER_STEP = 100_000;

export class Similarity {
  readonly #objects: Objects;
  readonly #attributes: Attributes;
  readonly #dialect: GitDialect;
  readonly #sizes = new Map<string, number>();
  /** For each old file, its hashes, each followed by how many bytes have it. */
  readonly #prints = new Map<Added, Int32Array>();
  #held = 0;
  /** For the latest new file, how many bytes have each hash. */
  readonly #table = new Int32Array(HASHES);
  #tabled: { file: Added; hashes: number[] } | undefined;
  #cost = 0;

  constructor(objects: Objects, attributes: Attributes, dialect: GitDialect) {
    [this.#objects, this.#attributes, this.#dialect] = [objects, attributes, dialect];
  }

  /** The score of a pair, or zero if their sizes alone rule out `least`. Scoring one `next` many times in a row is cheap. */
  *score(old: Added, next: Added, least: number): Work<number> {
    if ((this.#cost += 50) > COST_PER_STEP) {
      this.#cost = 0;
      yield;
    }
    if (!isFile(old) || !isFile(next)) return 0;
    const [oldSize, newSize] = [this.#sizeOf(old), this.#sizeOf(next)];
    const larger = Math.max(oldSize, newSize);
    if (Math.min(oldSize, newSize) * FULL_SCORE < larger * least) return 0;

    const print = this.#prints.get(old) ?? (yield* this.#print(old));
    if (this.#tabled?.file !== next) yield* this.#tabulate(next);
    this.#cost += print.length / 2;
    return Math.floor((sharedBytes(print, this.#table) * FULL_SCORE) / larger);
  }

  #sizeOf({ id }: Added): number {
    let size = this.#sizes.get(id);
    if (size === undefined) {
      this.#sizes.set(id, (size = this.#objects.describe(id)?.size ?? 0));
      this.#cost += 5000;
    }
    return size;
  }

  *#print(file: Added): Work<Int32Array> {
    const hashes = yield* this.#tabulate(file);
    const print = new Int32Array(2 * hashes.length);
    hashes.forEach((hash, at) => {
      print[2 * at] = hash;
      print[2 * at + 1] = this.#table[hash] ?? 0;
    });
    if ((this.#held += print.length) > MAX_HELD)
      throw mergeTooComplex("Too much was moved to look for renames.");
    this.#prints.set(file, print);
    return print;
  }

  *#tabulate(file: Added): Work<number[]> {
    const table = this.#table;
    for (const hash of this.#tabled?.hashes ?? []) table[hash] = 0;
    const hashes: number[] = [];
    this.#tabled = { file, hashes };
    const { bytes } = this.#objects.read(file.id);
    const skipsCr = asBuffer(bytes).includes("\r\n") && (yield* this.#isText(file.path, bytes));

    for (let at = 0, paused = -Infinity; at < bytes.length;) {
      if (at - paused > COST_PER_STEP) {
        paused = at;
        yield;
      }
      // The two halves of 64 bits, which turn by seven for each byte.
      let low = 0;
      let high = 0;
      let length = 0;
      let byte = 0;
      while (at < bytes.length && length < 64 && byte !== LF) {
        byte = bytes[at++] ?? 0;
        if (skipsCr && byte === CR && bytes[at] === LF) continue;
        const carried = low >>> 25;
        low = (((low << 7) | (high >>> 25)) + byte) | 0;
        high = (high << 7) | carried;
        length++;
      }
      // An old Git leaves out a last piece that is not ended.
      if (length < 64 && byte !== LF && !this.#dialect.isRecent()) break;
      const hash = ((low + Math.imul(high, 97)) >>> 0) % HASHES;
      const count = table[hash] ?? 0;
      if (count === 0) hashes.push(hash);
      table[hash] = count + length;
    }
    return hashes;
  }

  *#isText(path: string, bytes: Uint8Array): Work<boolean> {
    const { diff } = yield* this.#attributes(path);
    return typeof diff === "boolean" ? diff : !isBinary(bytes);
  }
}

function sharedBytes(print: Int32Array, table: Int32Array): number {
  let shared = 0;
  for (let at = 0; at < print.length; at += 2)
    shared += Math.min(print[at + 1] ?? 0, table[print[at] ?? 0] ?? 0);
  return shared;
}
