// A reader of value change dumps (IEEE 1364, section 18) that skips what it cannot understand.
import type { Buffer } from "node:buffer";
import { asBuffer } from "../base/text.ts";

export interface Variable {
  name: string;
  width: number;
  /** The type is absent for a bit or a vector. */
  type?: "real" | "event";
  /** The identifier code that stands for it in the changes. Variables on one net share a code. */
  code: string;
}

/** The sections that state every variable's value, whether or not it has changed. */
const CHECKPOINTS = ["$dumpvars", "$dumpall", "$dumpon"] as const;
type Checkpoint = (typeof CHECKPOINTS)[number];

export interface ValueChange {
  time: number;
  code: string;
  /** As written: `1`, `b10x`, `r0.5` or `stext`. */
  value: string;
  /** Where it begins in the file, or where an earlier checkpoint of its time step does. */
  offset: number;
  /** The checkpoint that wrote it, which is no sign that anything happened. */
  restatedBy: Checkpoint | undefined;
}

/** The time from a `$dumpoff` to the `$dumpon` after it. `resumes` is null if there is none. */
export interface DumpGap extends VcdPosition {
  resumes: number | null;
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
export class VcdHeader {
  readonly #vcd: Uint8Array;
  timescale: string | null = null;
  /** Where the changes begin. It and the other fields are known once all variables have been read. */
  end = 0;
  /** False if the file ends among the declarations. */
  isWhole = false;

  constructor(vcd: Uint8Array) {
    this.#vcd = vcd;
  }

  *variables(): Generator<Variable> {
    const words = new Words(this.#vcd);
    const prefixes: string[] = [];
    for (let word; (word = words.next()) !== undefined;) {
      this.isWhole = word === "$enddefinitions";
      if (this.isWhole) break;
      if (!word.startsWith("$") || word === "$end") continue;
      const section = words.section();
      const prefix = prefixes.at(-1) ?? "";
      if (word === "$timescale") this.timescale = section.join("").slice(0, 20) || null;
      else if (word === "$upscope") prefixes.pop();
      else if (word === "$scope") {
        prefixes.push(prefix.length > MAX_NAME_LENGTH ? prefix : `${prefix}${section[1] ?? ""}.`);
      } else if (word === "$var") {
        const [declared = "", size = "", code, reference, select = ""] = section;
        // `[3]` tells one bit's variable from the next. A range only repeats the width.
        const name = prefix + reference + (select.includes(":") ? "" : select);
        if (code && reference && /^\d{1,9}$/.test(size) && name.length <= MAX_NAME_LENGTH) {
          const type = declared === "event" ? "event" : declared.includes("real") ? "real" : undefined;
          yield { name, width: Number(size), ...(type && { type }), code };
        }
      }
    }
    this.end = words.offset;
  }
}

/** Where a reading of the changes can begin. */
export interface VcdPosition {
  offset: number;
  time: number;
}

/**
 * The changes of the wanted codes from a place on, and the gaps between them, until the time passes `to`.
 * Time never runs backwards. It gives nothing now and then, where its caller may pause.
 */
export function* readChanges(
  vcd: Uint8Array,
  wanted: { has(code: string): boolean },
  start: VcdPosition,
  to = Infinity,
): Generator<ValueChange | DumpGap | undefined, undefined> {
  const words = new Words(vcd, start.offset);
  let { time } = start;
  let restatedBy: Checkpoint | undefined;
  let checkpointAt: number | undefined;
  let off: VcdPosition | undefined;
  for (let word, count = 1; (word = words.next()) !== undefined; count++) {
    if (count % 4096 === 0) yield undefined;
    const kind = word.charAt(0);
    if (kind === "#") {
      const next = Number(word.slice(1));
      if (Number.isSafeInteger(next) && next > time) time = next;
      restatedBy = checkpointAt = undefined;
      if (time > to && !off) return;
    } else if (word === "$comment") words.section();
    else if (kind === "$") {
      restatedBy = CHECKPOINTS.find((each) => each === word);
      if (word === "$dumpoff") off ??= { offset: checkpointAt ?? words.start, time };
      if (word === "$dumpon" && off) {
        if (time > off.time) yield { ...off, resumes: time };
        if (time > to) return;
        off = undefined;
      }
      if (restatedBy && !off) checkpointAt ??= words.start;
    } else {
      const offset = checkpointAt ?? words.start;
      const isScalar = "01xzXZ".includes(kind);
      const code = isScalar ? word.slice(1) : "bBrRsS".includes(kind) ? words.next() : undefined;
      // The x's that $dumpoff writes are not values.
      if (off || code === undefined || !wanted.has(code)) continue;
      yield { time, code, value: isScalar ? kind : word, offset, restatedBy };
    }
  }
  if (off) yield { ...off, resumes: null };
}

/** Where recording begins. Before that, Icarus gives the values of parameters in a `$dumpall`. */
export function firstPosition(vcd: Uint8Array, headerEnd: number): VcdPosition | undefined {
  const words = new Words(vcd, headerEnd);
  for (let word; (word = words.next()) !== undefined;) {
    if (word === "$comment" || word === "$dumpall") words.section();
    else if (word !== "$end") {
      const time = Number(/^#(\d+)$/.exec(word)?.[1]);
      return { offset: words.start, time: time || 0 };
    }
  }
  return undefined;
}

/** The time steps from last to first. A time begins its line, which tells it from a code that begins with `#`. */
export function* stepsBackwards(vcd: Uint8Array): Generator<VcdPosition> {
  const bytes = asBuffer(vcd);
  for (let at = bytes.length; at > 0 && (at = bytes.lastIndexOf("\n#", at - 1)) >= 0;) {
    const time = /^(\d{1,20})\s/.exec(bytes.toString("latin1", at + 2, at + 24))?.[1];
    if (time) yield { offset: at + 1, time: Number(time) };
  }
}
