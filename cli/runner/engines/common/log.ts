import { MiB } from "../../../../shared/base/limits.ts";
import { clip, splitsPair } from "../../../../shared/base/text.ts";
import { LOG_BLOCK_BYTES, packBlock } from "../../../../shared/jobs/protocol/log-blocks.ts";
import { artifactLength, MAX_ARTIFACT_BYTES } from "../../../../shared/jobs/protocol/plan.ts";
import type { Artifact } from "./engine.ts";

const END_LENGTH = 4000;
const [LINES_BEFORE, LINES_AFTER] = [5, 5];
/** Where more lines report failures, they take the place of most of those around the first. */
const [FEW_AROUND, MAX_LATER_FAILURES] = [2, 10];
const HARMLESS = /^\W*(?:$|ok\b|pass(?:ed)?\b)/i;
/** Where even the packed log is too long, this much of it is its end, and its middle is dropped. */
const PACKED_END_BYTES = 2 * MiB;

type Block = { bytes: Buffer; firstLine: number; lineCount: number };
const sizeOf = (parts: Buffer[]) => parts.reduce((sum, part) => sum + part.length, 0);

/** A job's log, in bounded memory: its artifacts, its end, and the lines that show its failures. */
export class Log {
  readonly #failureLines: { line: number; text: string }[] = [];
  readonly #laterFailures: { line: number; text: string }[] = [];
  readonly #name: string;
  /** The log's start, for the plain artifact. */
  readonly #plain: Block[] = [];
  #plainBytes = 0;
  #packed: PackedLog | undefined;
  /** The lines that are in no block yet, and those of the last block. */
  #open: string[] = [];
  #previous: string[] = [];
  #openLength = 0;
  #count = 0;
  #lastWanted = 0;
  #buildLines = 0;

  constructor(name: string) {
    this.#name = name;
  }

  add(line: string): void {
    if (this.#openLength > LOG_BLOCK_BYTES) this.#closeBlock();
    this.#open.push(line);
    this.#openLength += line.length + 1;
    if (++this.#count <= this.#lastWanted)
      this.#failureLines.push({ line: this.#count, text: clip(line, 299) });
  }

  /** Says that the lines so far are the compiler's, and so no part of a later failure. */
  endBuild(): void {
    this.#buildLines = this.#count;
  }

  /** Says that the line added last reports a failure. After the first call, only those with `isAnother` count. */
  markFailure(isAnother = false): void {
    if (this.#lastWanted > 0) {
      if (isAnother && this.#laterFailures.length < MAX_LATER_FAILURES)
        this.#laterFailures.push({ line: this.#count, text: clip(this.#open.at(-1) ?? "", 299) });
      return;
    }
    this.#lastWanted = this.#count + LINES_AFTER;
    const lines = this.#lastLines(Math.min(LINES_BEFORE + 1, this.#count - this.#buildLines));
    const first = this.#count - lines.length + 1;
    this.#failureLines.push(...lines.map((line, index) => ({ line: first + index, text: clip(line, 299) })));
  }

  /** The verdict's `failureLines`, for a job that has failed at a marked line. */
  failure(passed: boolean | null) {
    if (passed !== false || this.#failureLines.length === 0) return {};
    if (this.#laterFailures.length === 0) return { failureLines: this.#failureLines };
    const first = this.#lastWanted - LINES_AFTER;
    const around = this.#failureLines.filter(
      ({ line, text }) => line === first || (Math.abs(line - first) <= FEW_AROUND && !HARMLESS.test(text)),
    );
    const distinct = new Map([...around, ...this.#laterFailures].map((each) => [each.line, each]));
    return { failureLines: [...distinct.values()].toSorted((a, b) => a.line - b.line) };
  }

  get end(): string {
    const text = textOf(this.#lastLines(END_LENGTH));
    const start = Math.max(0, text.length - END_LENGTH);
    return text.slice(splitsPair(text, start) ? start + 1 : start);
  }

  /** The log, and if that had to be cut, the packed one beside it. */
  get artifacts(): Artifact[] {
    this.#closeBlock();
    const plain = cutArtifact(this.#name, Buffer.concat(this.#plain.map(({ bytes }) => bytes)));
    return this.#packed ? [plain, this.#packed.artifact(`${this.#name}.gz`)] : [plain];
  }

  #lastLines(count: number): string[] {
    return [...this.#previous.slice(-count), ...this.#open.slice(-count)].slice(-count);
  }

  #closeBlock(): void {
    const lineCount = this.#open.length;
    if (lineCount === 0) return;
    const block = {
      bytes: Buffer.from(textOf(this.#open)),
      firstLine: this.#count - lineCount + 1,
      lineCount,
    };
    [this.#previous, this.#open, this.#openLength] = [this.#open, [], 0];
    if (this.#packed) return this.#packed.add(block);
    this.#plain.push(block);
    if ((this.#plainBytes += block.bytes.length) <= MAX_ARTIFACT_BYTES) return;
    this.#packed = new PackedLog();
    for (const each of this.#plain) this.#packed.add(each);
  }
}

const textOf = (lines: string[]) => (lines.length > 0 ? `${lines.join("\n")}\n` : "");

class PackedLog {
  readonly #start: Buffer[] = [];
  readonly #end: Buffer[] = [];
  #startBytes = 0;
  #truncated = false;

  add({ bytes, firstLine, lineCount }: Block): void {
    const member = packBlock(bytes, firstLine, lineCount);
    const fits = (this.#startBytes += member.length) <= MAX_ARTIFACT_BYTES - PACKED_END_BYTES;
    (fits ? this.#start : this.#end).push(member);
    while (sizeOf(this.#end) > PACKED_END_BYTES) {
      this.#end.shift();
      this.#truncated = true;
    }
  }

  artifact(name: string): Artifact {
    return { name, bytes: Buffer.concat([...this.#start, ...this.#end]), truncated: this.#truncated };
  }
}

export function cutArtifact(name: string, bytes: Buffer): Artifact {
  const length = artifactLength(bytes);
  return { name, bytes: bytes.subarray(0, length), truncated: length < bytes.length };
}
