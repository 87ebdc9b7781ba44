// Indexes a VCD in a sandbox: while it is written, or afterwards.
import { setTimeout as sleep, setImmediate as turn } from "node:timers/promises";
import { KiB, MiB } from "../../../../shared/base/limits.ts";
import { MAX_ARTIFACT_BYTES } from "../../../../shared/jobs/protocol/plan.ts";
import { Indexer, type IndexOptions } from "../../../../shared/waves/indexer.ts";
import { MAX_VCD_BYTES } from "../../../../shared/waves/stored-form.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import type { Artifact } from "./engine.ts";
import { cutArtifact } from "./log.ts";
import { Spool } from "./spool.ts";

const PIECE_BYTES = 4 * MiB;
const STEP_BYTES = 256 * KiB;
/** Each piece repeats this much of the last, which shows whether the file was begun anew. */
const OVERLAP_BYTES = 4 * KiB;
const POLL_MILLISECONDS = 200;

/** A simulator's dump is cut here, so that it leaves room on the job's disk. */
export const maxDumpBytes = ({ limits }: Sandbox): number =>
  Math.min(MAX_VCD_BYTES, Math.floor(limits.diskBytes / 2));

export class WaveformCollector {
  readonly #sandbox: Sandbox;
  readonly #options: IndexOptions;
  #file: ReturnType<typeof newFile>;

  constructor(sandbox: Sandbox, options: IndexOptions) {
    this.#sandbox = sandbox;
    this.#options = options;
    this.#file = newFile(options);
  }

  /** Reads what a command writes, for as long as that runs. `pathOf` gives the file once its name is known. */
  async follow<T>(running: Promise<T>, pathOf: () => string | undefined): Promise<T> {
    const ended = new AbortController();
    const { signal } = ended;
    const following = async () => {
      for (let isBehind = false; !signal.aborted && !this.#isDone;) {
        if (!isBehind) await sleep(POLL_MILLISECONDS, undefined, { signal }).catch(() => {});
        const path = signal.aborted ? undefined : pathOf();
        if (!path) continue;
        const piece = await this.#sandbox.peek(path, this.#offset, PIECE_BYTES, signal);
        if (!piece) return;
        isBehind = await this.#take(piece);
      }
    };
    const followed = following();
    try {
      return await running;
    } finally {
      ended.abort();
      await followed;
    }
  }

  /** Reads the rest. `isPart` says that the writer was stopped before it had written all. */
  async finish(path: string, name: string, isPart: boolean): Promise<Artifact | undefined> {
    let lacksRest = false;
    for (let hasMore = true; hasMore && !this.#isDone;) {
      const piece = await this.#sandbox.read(path, PIECE_BYTES, this.#offset);
      lacksRest = !piece;
      hasMore = piece ? await this.#take(piece) : false;
    }
    const { start, length, indexer, spool } = this.#file;
    if (length === 0) return undefined;
    this.#index(() => indexer.end(isPart || lacksRest));
    const artifact = cutArtifact(name, Buffer.concat(start));
    const truncated = artifact.truncated || isPart || lacksRest || indexer.isFull;
    if (!this.#file.hasFailed) return { ...artifact, truncated, indexed: spool };
    spool.close();
    return { ...artifact, truncated };
  }

  get hasLateTimes(): boolean {
    return this.#file.indexer.hasLateTimes;
  }

  get #offset(): number {
    return this.#file.length - this.#file.overlap.length;
  }

  get #isDone(): boolean {
    const { indexer, hasFailed, length } = this.#file;
    return indexer.isFull || (hasFailed && length > MAX_ARTIFACT_BYTES);
  }

  /** Gives whether more may be there to read. */
  async #take(piece: Buffer): Promise<boolean> {
    const file = this.#file;
    if (!piece.subarray(0, file.overlap.length).equals(file.overlap)) {
      file.spool.close();
      this.#file = newFile(this.#options);
      return true;
    }
    const bytes = piece.subarray(file.overlap.length);
    if (file.length <= MAX_ARTIFACT_BYTES && bytes.length > 0) file.start.push(bytes);
    file.length += bytes.length;
    file.overlap = piece.subarray(-OVERLAP_BYTES);
    for (let at = 0; at < bytes.length; at += STEP_BYTES) {
      if (at > 0) await turn();
      this.#index(() => file.indexer.add(bytes.subarray(at, at + STEP_BYTES)));
    }
    return piece.length === PIECE_BYTES;
  }

  /** If the runner's own disk is full, the job keeps its verdict and the VCD's start, which says that it is cut. */
  #index(step: () => void): void {
    try {
      if (!this.#file.hasFailed) step();
    } catch {
      this.#file.hasFailed = true;
    }
  }
}

function newFile(options: IndexOptions) {
  const spool = new Spool();
  const indexer = new Indexer((bytes) => spool.write(bytes), options);
  const overlap: Buffer = Buffer.alloc(0);
  return { spool, indexer, start: new Array<Buffer>(), length: 0, overlap, hasFailed: false };
}
