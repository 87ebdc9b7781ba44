// Reads the changes of a value change dump, with VHDL's nine values. It gives none after a word that it cannot read.
import type { Buffer } from "node:buffer";
import { MAX_WORD_BYTES, type NetCodes, type Words } from "./vcd-words.ts";

/** The sections that state every variable's value, whether or not it has changed. */
const CHECKPOINTS = ["$dumpvars", "$dumpall", "$dumpon"] as const;
export type Checkpoint = (typeof CHECKPOINTS)[number];

export interface ChangeListener {
  /** The value is as written: `1`, `b10x`, `r0.5` or `stext`. */
  change(net: number, text: Buffer, start: number, end: number): void;
  /** The time is about to move on to `next`, whose word is at this offset in the file. */
  step?(next: number, offset: number): void;
  /** A `$dumpon` has ended a time without values. */
  gap?(from: number, resumes: number): void;
}

const [HASH, DOLLAR, ZERO] = [35, 36, 48];
const [SCALAR, VECTOR] = [1, 2];
const KINDS = Uint8Array.from({ length: 256 }, (_, byte) => {
  const letter = String.fromCharCode(byte);
  return "01xzXZuwlhUWLH-".includes(letter) ? SCALAR : "bBrRsS".includes(letter) ? VECTOR : 0;
});

export class ChangeReader {
  /** Where recording begins. Before that, Icarus gives the values of parameters in a `$dumpall`. */
  startTime: number | undefined;
  time: number;
  /** The latest time in the file, also in a part that cannot be read. */
  lastTime = 0;
  /** The checkpoint that is being read, whose values are no sign that anything happened. */
  restatedBy: Checkpoint | undefined;
  /** The time of a `$dumpoff` that is in force. */
  offSince: number | undefined;
  unreadableFrom: number | undefined;
  /** Why it reads no further. */
  stop: "dump_limit" | "time_limit" | undefined;
  /** Whether this step has a checkpoint that a testbench asked for, perhaps before the step's other changes. */
  hasLateCheckpoint = false;
  readonly #codes: NetCodes;
  readonly #listener: ChangeListener;
  /** The first words of the comment that is being read. */
  #comment: string[] | undefined;

  /** With a `time`, it reads from the start of that step, at which recording must be on. */
  constructor(codes: NetCodes, listener: ChangeListener, time?: number) {
    this.#codes = codes;
    this.#listener = listener;
    this.startTime = time;
    this.time = time ?? 0;
  }

  read(words: Words): void {
    const { text } = words;
    if (words.droppedWord && !this.#comment) this.#giveUp(this.time);
    while (!this.stop && words.next()) {
      const { start, end } = words;
      const first = text[start] ?? 0;
      if (this.#comment) this.#readComment(this.#comment, words.word());
      else if (first === HASH) this.#readTime(words);
      else if (first === DOLLAR) this.#readKeyword(words.word());
      else if (!KINDS[first]) this.#giveUp(this.time);
      else {
        const isJoined = KINDS[first] === SCALAR && end > start + 1;
        if (!isJoined && !words.next()) {
          words.end = start;
          return;
        }
        if (words.end - start > MAX_WORD_BYTES) this.#giveUp(this.time);
        if (this.restatedBy !== "$dumpall") this.startTime ??= 0;
        // The x's that $dumpoff writes are not values.
        if (this.offSince !== undefined || this.unreadableFrom !== undefined) continue;
        const net = this.#codes.get(text, isJoined ? start + 1 : words.start, words.end);
        if (net >= 0) this.#listener.change(net, text, start, isJoined ? start + 1 : end);
      }
    }
  }

  #readTime(words: Words): void {
    const next = timeOf(words);
    this.restatedBy = undefined;
    if (next >= Number.MAX_SAFE_INTEGER) {
      this.stop = "time_limit";
      return;
    }
    if (this.startTime === undefined) this.startTime = this.time = Math.floor(next) || 0;
    this.hasLateCheckpoint = false;
    if (next > this.lastTime) this.lastTime = Math.ceil(next);
    if (this.unreadableFrom !== undefined || next === this.time) return;
    // The values before a fraction still hold at the whole times before it.
    if (!Number.isInteger(next) || next < this.time)
      return this.#giveUp(next > this.time ? Math.ceil(next) : this.time);
    this.#listener.step?.(next, words.offset + words.start);
    this.time = next;
  }

  #readKeyword(word: string): void {
    if (word === "$comment") {
      this.#comment = [];
      return;
    }
    if (word !== "$dumpall" && word !== "$end") this.startTime ??= 0;
    this.restatedBy = CHECKPOINTS.find((each) => each === word);
    if (this.unreadableFrom !== undefined) return;
    if (word === "$dumpall" || word === "$dumpon") this.hasLateCheckpoint = true;
    if (word === "$dumpoff") this.offSince ??= this.time;
    if (word !== "$dumpon" || this.offSince === undefined) return;
    if (this.time > this.offSince) this.#listener.gap?.(this.offSince, this.time);
    this.offSince = undefined;
  }

  #readComment(comment: string[], word: string): void {
    if (word === "$end") this.#comment = undefined;
    // Past its limit Icarus writes no more changes, but still writes checkpoints and their times.
    else if (comment.length < 3 && comment.push(word) === 3 && comment.join(" ") === "Dump file limit")
      this.stop = "dump_limit";
  }

  #giveUp(from: number): void {
    this.startTime ??= 0;
    this.unreadableFrom ??= from;
  }
}

/** NaN for a word that is no time. */
function timeOf(words: Words): number {
  const { text, start, end } = words;
  let [time, at] = [0, start + 1];
  for (let digit; (digit = (text[at] ?? 0) - ZERO) >= 0 && digit <= 9; at++) time = time * 10 + digit;
  if (at === end && at > start + 1) return time;
  const word = words.word();
  return /^#\d+(?:\.\d*)?(?:e\+?\d+)?$/i.test(word) ? Number(word.slice(1)) : Number.NaN;
}
