import { StringDecoder } from "node:string_decoder";
import { KiB } from "../../../../shared/base/limits.ts";
import { splitsPair } from "../../../../shared/base/text.ts";
import { MAX_ARTIFACT_BYTES } from "../../../../shared/jobs/protocol/plan.ts";
import type { Artifact } from "../common/engine.ts";

const END_LENGTH = 4000;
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

/** Keeps the start of a log for its artifact, and the end for the result. */
export class Log {
  readonly #chunks: Buffer[] = [];
  #size = 0;
  #recent = "";

  add(line: string): void {
    this.#recent += `${line}\n`;
    if (this.#recent.length > MAX_LINE) this.#store();
  }

  get end(): string {
    const start = Math.max(0, this.#recent.length - END_LENGTH);
    return this.#recent.slice(splitsPair(this.#recent, start) ? start + 1 : start);
  }

  get artifact(): Artifact {
    return cutArtifact("simulation.log", Buffer.concat([...this.#chunks, Buffer.from(this.#recent)]));
  }

  #store(): void {
    const { end } = this;
    if (this.#size <= MAX_ARTIFACT_BYTES) {
      const chunk = Buffer.from(this.#recent.slice(0, -end.length));
      this.#chunks.push(chunk);
      this.#size += chunk.length;
    }
    this.#recent = end;
  }
}

/** What is too long for an artifact is cut after a whole line. */
export function cutArtifact(name: string, bytes: Buffer): Artifact {
  if (bytes.length <= MAX_ARTIFACT_BYTES) return { name, bytes, truncated: false };
  const length = bytes.lastIndexOf("\n", MAX_ARTIFACT_BYTES - 1) + 1 || MAX_ARTIFACT_BYTES;
  return { name, bytes: bytes.subarray(0, length), truncated: true };
}
