import { countLeading } from "../base/binary-search.ts";
import { CallError } from "../base/errors.ts";
import type { Work } from "../base/pacer.ts";
import { asBuffer, decode, formatCount } from "../base/text.ts";
import type { Artifacts } from "./artifacts.ts";
import type { Job } from "./jobs.ts";
import { LOG_BLOCK_BYTES, type LogBlock, packedBlocks } from "./protocol/log-blocks.ts";
import { requireEnded } from "./results.ts";

/** The engines' own logs. A command may leave other files that end in `.log`. */
export const LOG_NAMES = ["command.log", "simulation.log", "engine.log"];
const LINE_FEED = 10;

/** An ended job's log, by line. */
export class StoredLog {
  readonly blocks: LogBlock[];
  readonly totalLines: number;
  /** Says what was not kept, if anything. */
  readonly note: string | undefined;
  #unpacked: { block: LogBlock; lines: string[] } | undefined;

  static *open(artifacts: Artifacts, job: Job): Work<StoredLog> {
    requireEnded(job);
    const all = artifacts.list(job);
    const log = LOG_NAMES.flatMap((name) => all.find((each) => each.name === name) ?? [])[0];
    if (!log) {
      const message =
        "This job has no log: its engine left none, or it was dropped to make room. jobs.result has its diagnostics.";
      throw new CallError("NOT_FOUND", message);
    }
    const packed = log.truncated && all.some(({ name }) => name === `${log.name}.gz`);
    const blocks = packed ? packedBlocks(artifacts.whole(job, `${log.name}.gz`)) : [];
    if (blocks.length > 0) return new StoredLog(blocks, false);
    return new StoredLog(yield* plainBlocks(artifacts.whole(job, log.name)), log.truncated);
  }

  private constructor(blocks: LogBlock[], isCut: boolean) {
    this.blocks = blocks;
    this.totalLines = endOf(blocks.at(-1)) - 1;
    const at = blocks.findIndex((block, index) => block.firstLine > endOf(blocks[index - 1]));
    const gap =
      at < 0 ? undefined : [endOf(blocks[at - 1]), (blocks[at]?.firstLine ?? 0) - 1].map(formatCount);
    if (gap) this.note = `The log was too long to keep whole: lines ${gap.join(" to ")} are missing.`;
    else if (isCut)
      this.note = "The log was cut at 8 MiB, so its later lines are missing. jobs_result has its end.";
  }

  /** The number of the first line that was kept, from this one on. */
  nextKept(line: number): number {
    const block = this.blocks[countLeading(this.blocks, (each) => endOf(each) <= line)];
    return Math.max(block?.firstLine ?? 0, line);
  }

  /** Undefined for a line that was not kept. */
  text(line: number): string | undefined {
    const block = this.blocks[countLeading(this.blocks, (each) => endOf(each) <= line)];
    if (!block) return undefined;
    if (this.#unpacked?.block !== block) this.#unpacked = { block, lines: decode(block.bytes()).split("\n") };
    return this.#unpacked.lines[line - block.firstLine];
  }
}

/** The number of the line after a block. */
export const endOf = (block: LogBlock | undefined): number => (block ? block.firstLine + block.lineCount : 1);

function* plainBlocks(log: Uint8Array): Work<LogBlock[]> {
  const blocks: LogBlock[] = [];
  for (let rest = asBuffer(log); rest.length > 0; yield) {
    const part = rest.subarray(0, rest.indexOf(LINE_FEED, LOG_BLOCK_BYTES) + 1 || rest.length);
    let lineCount = Number(part.at(-1) !== LINE_FEED);
    for (const byte of part) lineCount += Number(byte === LINE_FEED);
    blocks.push({ firstLine: endOf(blocks.at(-1)), lineCount, bytes: () => part });
    rest = rest.subarray(part.length);
  }
  return blocks;
}
