// A reader of value change dumps (IEEE 1364, section 18) with VHDL's nine values. It stops at a change that it cannot read.
import type { Buffer } from "node:buffer";
import { asBuffer } from "../base/text.ts";

export interface Variable {
  name: string;
  width: number;
  /** Such as `[7:4]`, which tells the slices of one vector apart. */
  range: string;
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
  /** The gap is the rest of a file that cannot be read on. */
  isUnreadable?: true;
}

const MAX_NAME_LENGTH = 1024;
const [TAB, LF, CR, SPACE, HASH] = [9, 10, 13, 32, 35];
const BITS = "01xzXZuwlhUWLH-";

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
      // Migen once left out `$enddefinitions`.
      if (word === "$dumpvars") {
        this.isWhole = true;
        words.offset = words.start;
        break;
      }
      if (!word.startsWith("$") || word === "$end") continue;
      const section = words.section();
      const prefix = prefixes.at(-1) ?? "";
      if (word === "$timescale") this.timescale = section.join("").slice(0, 20) || null;
      else if (word === "$upscope") prefixes.pop();
      else if (word === "$scope") {
        prefixes.push(prefix.length > MAX_NAME_LENGTH || !section[1] ? prefix : `${prefix}${section[1]}.`);
      } else if (word === "$var") {
        const [declared = "", size = "", code, ...rest] = section;
        const { reference, range } = referenceOf(rest);
        const name = prefix + reference;
        if (code && reference && /^\d{1,9}$/.test(size) && name.length <= MAX_NAME_LENGTH) {
          const type = declared === "event" ? "event" : declared.includes("real") ? "real" : undefined;
          yield { name, width: Number(size), range, ...(type && { type }), code };
        }
      }
    }
    this.end = words.offset;
  }
}

/** Parts a name from its range, before which VHDL's tools write no space. `[3]` is part of the name. */
function referenceOf(words: string[]): { reference: string; range: string } {
  const firstSelect = words.findIndex((word, at) => at > 0 && word.startsWith("["));
  const label = (firstSelect < 0 ? words : words.slice(0, firstSelect)).join(" ");
  const selects = firstSelect < 0 ? "" : words.slice(firstSelect).join("");
  const whole = label + selects;
  const range = /\[-?\d{1,10}:-?\d{1,10}\]$/.exec(whole.slice(-25))?.[0] ?? "";
  const reference = whole.slice(0, whole.length - range.length);
  // Verilog's escaped name runs on to a space, and VHDL's to a second backslash.
  const isEscaped = !selects && label.startsWith("\\") && !reference.endsWith("\\");
  return isEscaped ? { reference: whole, range: "" } : { reference, range };
}

/** Where a reading of the changes can begin. */
export interface VcdPosition {
  offset: number;
  time: number;
}

/**
 * The changes of the wanted codes from a place on, and the gaps between them, until the time passes `to`.
 * It gives nothing now and then, where its caller may pause.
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
  const unreadable = (from: number): DumpGap => ({
    offset: checkpointAt ?? words.start,
    time: from,
    ...off,
    resumes: null,
    isUnreadable: true,
  });
  for (let word, count = 1; (word = words.next()) !== undefined; count++) {
    if (count % 4096 === 0) yield undefined;
    const kind = word.charAt(0);
    if (kind === "#") {
      const next = Number(word.slice(1));
      restatedBy = checkpointAt = undefined;
      if (next > to && !off) return;
      if (!Number.isSafeInteger(next) || next < time) {
        // The values before a fraction still hold at the whole times before it.
        const isFraction = next > time && next < Number.MAX_SAFE_INTEGER;
        yield unreadable(isFraction ? Math.ceil(next) : time);
        return;
      }
      time = next;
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
      const isScalar = BITS.includes(kind);
      if (!isScalar && !"bBrRsS".includes(kind)) {
        yield unreadable(time);
        return;
      }
      const code = isScalar && word.length > 1 ? word.slice(1) : words.next();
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
      const time = Number(/^#(\d+)(?:\.\d*)?$/.exec(word)?.[1]);
      return { offset: words.start, time: time || 0 };
    }
  }
  return undefined;
}

/** The time steps from last to first. A time begins its line, which tells it from a code that begins with `#`. */
export function* stepsBackwards(vcd: Uint8Array): Generator<VcdPosition> {
  const bytes = asBuffer(vcd);
  for (let at = bytes.length; at > 0 && (at = bytes.lastIndexOf(HASH, at - 1)) >= 0;) {
    let before = at - 1;
    while (bytes[before] === SPACE || bytes[before] === TAB) before--;
    if (bytes[before] !== LF && bytes[before] !== CR) continue;
    const time = /^#(\d{1,20}(?:\.\d*)?)\s/.exec(bytes.toString("latin1", at, at + 48))?.[1];
    if (time) yield { offset: at, time: Math.ceil(Number(time)) };
  }
}
