// A reader of value change dumps (IEEE 1364, section 18) that skips what it cannot understand.
import type { Buffer } from "node:buffer";
import { asBuffer } from "../text.ts";

export interface Variable {
  name: string;
  width: number;
  /** Its name in the changes. Variables on one net share it. */
  code: string;
}

export interface Change {
  time: number;
  code: string;
  /** As written: `1`, `b10x`, `r0.5` or `stext`. */
  value: string;
  /** Where in the file it begins. */
  offset: number;
}

const MAX_NAME_LENGTH = 1024;
const SPACE = 32;

class Words {
  readonly #bytes: Buffer;
  /** Where the last word began. */
  start = 0;
  offset: number;

  constructor(bytes: Uint8Array, offset = 0) {
    this.#bytes = asBuffer(bytes);
    this.offset = offset;
  }

  /** A word that touches the end of the file may have been cut, so it does not count. */
  next(): string | undefined {
    const bytes = this.#bytes;
    let at = this.offset;
    while (at < bytes.length && (bytes[at] ?? 0) <= SPACE) at++;
    this.start = at;
    // Most words are a few bytes long, and for those this is much faster than a decoder.
    let word = "";
    for (let byte; (byte = bytes[at] ?? 0) > SPACE; at++) {
      if (word.length <= 12) word += String.fromCharCode(byte);
    }
    this.offset = at;
    if (at >= bytes.length) return undefined;
    return word.length > 12 ? bytes.toString("latin1", this.start, at) : word;
  }

  /** The first words before the next `$end`. */
  section(): string[] {
    const words: string[] = [];
    for (let word; (word = this.next()) !== undefined;) {
      if (word === "$end") return words;
      if (words.length < 8) words.push(word);
    }
    return [];
  }
}

/** The declarations, read afresh for each use so that they need not be held. */
export class Header {
  readonly #vcd: Uint8Array;
  timescale: string | null = null;
  /** Where the changes begin. It and `timescale` are known once all variables have been read. */
  end = 0;

  constructor(vcd: Uint8Array) {
    this.#vcd = vcd;
  }

  *variables(): Generator<Variable> {
    const words = new Words(this.#vcd);
    const prefixes: string[] = [];
    for (let word; (word = words.next()) !== undefined && word !== "$enddefinitions";) {
      if (!word.startsWith("$") || word === "$end") continue;
      const section = words.section();
      const prefix = prefixes.at(-1) ?? "";
      if (word === "$timescale") this.timescale = section.join("").slice(0, 20) || null;
      else if (word === "$upscope") prefixes.pop();
      else if (word === "$scope") {
        prefixes.push(prefix.length > MAX_NAME_LENGTH ? prefix : `${prefix}${section[1] ?? ""}.`);
      } else if (word === "$var") {
        const [, size = "", code, reference, select = ""] = section;
        // `[3]` tells one bit's variable from the next. A range only repeats the width.
        const name = prefix + reference + (select.includes(":") ? "" : select);
        if (code && reference && /^\d{1,9}$/.test(size) && name.length <= MAX_NAME_LENGTH) {
          yield { name, width: Number(size), code };
        }
      }
    }
    this.end = words.offset;
  }
}

/** The changes of the wanted codes from an offset on, until the time passes `to`. Time never runs backwards. */
export function* changesOf(
  vcd: Uint8Array,
  wanted: { has(code: string): boolean },
  start: { offset: number; time: number },
  to = Infinity,
): Generator<Change> {
  const words = new Words(vcd, start.offset);
  let { time } = start;
  for (let word; (word = words.next()) !== undefined;) {
    const kind = word.charAt(0);
    const offset = words.start;
    if (kind === "#") {
      const next = Number(word.slice(1));
      if (Number.isSafeInteger(next) && next > time) time = next;
      if (time > to) break;
    } else if ("01xzXZ".includes(kind)) {
      const code = word.slice(1);
      if (wanted.has(code)) yield { time, code, value: kind, offset };
    } else if ("bBrRsS".includes(kind)) {
      const code = words.next();
      if (code !== undefined && wanted.has(code)) yield { time, code, value: word, offset };
    } else if (word === "$comment") words.section();
  }
}

/** The last time in the file. A time begins its line, which tells it from a code that begins with `#`. */
export function lastTime(vcd: Uint8Array): number {
  const bytes = asBuffer(vcd);
  for (let at = bytes.length; at > 0 && (at = bytes.lastIndexOf("\n#", at - 1)) >= 0;) {
    const time = /^(\d{1,16})\s/.exec(bytes.toString("latin1", at + 2, at + 20))?.[1];
    if (time && Number.isSafeInteger(Number(time))) return Number(time);
  }
  return 0;
}
