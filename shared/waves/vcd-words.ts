// The words of a VCD that arrives in pieces, and the nets that its identifier codes stand for.
import { Buffer } from "node:buffer";
import { MiB } from "../base/limits.ts";
import { asBuffer } from "../base/text.ts";

export const MAX_WORD_BYTES = MiB;
const SPACE = 32;

export class Words {
  text: Buffer = Buffer.alloc(0);
  /** Where `text` begins in the file. */
  offset = 0;
  /** The last word's place in `text`. What lies after `end` is still to be read. */
  start = 0;
  end = 0;
  /** Whether the last piece made it drop a word that had grown too long. */
  droppedWord = false;

  add(piece: Uint8Array): void {
    this.droppedWord = this.text.length - this.end > MAX_WORD_BYTES;
    if (this.droppedWord) this.end = this.text.length;
    const rest = this.text.subarray(this.end);
    this.offset += this.end;
    this.text = rest.length > 0 ? Buffer.concat([rest, piece]) : asBuffer(piece);
    this.start = this.end = 0;
  }

  /** A word that touches the end may go on in the next piece, so it does not count yet. */
  next(): boolean {
    const { text } = this;
    const { length } = text;
    let at = this.end;
    while (at < length && (text[at] ?? 0) <= SPACE) at++;
    this.start = at;
    while (at < length && (text[at] ?? 0) > SPACE) at++;
    this.end = at < length ? at : this.start;
    return at < length;
  }

  word(): string {
    return this.text.toString("latin1", this.start, this.end);
  }
}

/** Simulators count their codes up from one character, so nearly all of them fit into a table. */
export class NetCodes {
  #short = new Int32Array(0);
  readonly #long = new Map<string, number>();

  set(code: string, net: number): void {
    const key = keyOf(Buffer.from(code, "latin1"), 0, code.length);
    if (key < 0) return void this.#long.set(code, net);
    if (key >= this.#short.length) {
      const larger = new Int32Array(2 * key);
      larger.set(this.#short);
      this.#short = larger;
    }
    this.#short[key] = net + 1;
  }

  /** The net, or -1. */
  get(text: Buffer, start: number, end: number): number {
    const key = keyOf(text, start, end);
    if (key < 0) return this.#long.get(text.toString("latin1", start, end)) ?? -1;
    return key < this.#short.length ? (this.#short[key] ?? 0) - 1 : -1;
  }
}

function keyOf(text: Uint8Array, start: number, end: number): number {
  if (end - start > 3) return -1;
  let key = 0;
  for (let at = end - 1; at >= start; at--) {
    const digit = (text[at] ?? 0) - SPACE;
    if (digit > 94) return -1;
    key = key * 95 + digit;
  }
  return key;
}
