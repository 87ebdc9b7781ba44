import { StringDecoder } from "node:string_decoder";
import { KiB } from "../../../../shared/base/limits.ts";

const MAX_LINE = 64 * KiB;

/** Cuts a stream into lines, in bounded memory. */
export class LineSplitter {
  readonly #decoder = new StringDecoder();
  readonly #onLine: (line: string) => void;
  #open = "";

  constructor(onLine: (line: string) => void) {
    this.#onLine = onLine;
  }

  write(chunk: Buffer): void {
    const lines = (this.#open + this.#decoder.write(chunk)).split(/\r?\n/);
    this.#open = lines.pop() ?? "";
    for (const line of lines) this.#onLine(line);
    if (this.#open.length <= MAX_LINE) return;
    // A longer line is passed on in pieces, cut after a clause or a word where there is one near.
    const tail = this.#open.slice(-KiB);
    const cut =
      this.#open.length - KiB + (/^.*[.,;]\s/s.exec(tail) ?? /^.*\W/s.exec(tail) ?? [tail])[0].length;
    this.#onLine(this.#open.slice(0, cut));
    this.#open = this.#open.slice(cut);
  }

  end(): void {
    const last = this.#open + this.#decoder.end();
    if (last) this.#onLine(last);
  }
}
