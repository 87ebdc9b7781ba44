// Marks that Bondpad has a simulator put into its output. They are taken out before it is cut into lines,
// so the log is what it would have been without them.
import { MiB } from "../../../../shared/base/limits.ts";
import type { LineSplitter } from "../common/line-splitter.ts";

/** Control characters that no text has in a row. */
const [FIRST, SECOND] = ["\x1e", "\x1f"];

/**
 * A number is the simulation time of the text that follows, and nothing means that its time is unknown.
 * `hide` and `hideWarnings` hold until `show`. `recording` tells that a job's own dump has begun.
 */
export const mark = (word: string): string => `${FIRST}${SECOND}${word};`;

const MARK = new RegExp(mark("(\\d{0,20}|hide|hideWarnings|show|recording)"), "g");
const UNFINISHED = new RegExp(`${FIRST}(?:${SECOND}\\w{0,20})?$`);
const LONGEST = 24;

export class Marks {
  /** Undefined if it is unknown, or too large to give exactly. */
  time: number | undefined;
  /** How many times have been told. */
  stamps = 0;
  hasRecorded = false;
  readonly #lines: LineSplitter;
  #held: Buffer = Buffer.alloc(0);
  #hiding: "hide" | "hideWarnings" | undefined;
  #hidden = "";

  constructor(lines: LineSplitter) {
    this.#lines = lines;
  }

  write(chunk: Buffer): void {
    const bytes = this.#held.length > 0 ? Buffer.concat([this.#held, chunk]) : chunk;
    const text = bytes.toString("latin1");
    let at = 0;
    for (const found of text.matchAll(MARK)) {
      if (found.index > at) this.#pass(bytes.subarray(at, found.index));
      this.#read(found[1] ?? "");
      at = found.index + found[0].length;
    }
    const end = text.length - (UNFINISHED.exec(text.slice(-LONGEST))?.[0].length ?? 0);
    this.#pass(bytes.subarray(at, end));
    this.#held = bytes.subarray(end);
  }

  end(): void {
    this.#pass(this.#held);
    this.#read("show");
    this.#lines.end();
  }

  #pass(bytes: Buffer): void {
    if (!this.#hiding) this.#lines.write(bytes);
    else if (this.#hiding === "hideWarnings" && this.#hidden.length < MiB)
      this.#hidden += bytes.toString("latin1");
  }

  #read(word: string): void {
    if (word === "hide" || word === "hideWarnings") this.#hiding = word;
    else if (word === "recording") this.hasRecorded = true;
    else if (word === "show") {
      this.#lines.write(Buffer.from(this.#hidden.replaceAll(/^VCD warning: .*\n/gm, ""), "latin1"));
      [this.#hiding, this.#hidden] = [undefined, ""];
    } else {
      const time = Number.parseInt(word);
      this.time = Number.isSafeInteger(time) ? time : undefined;
      this.stamps++;
    }
  }
}
