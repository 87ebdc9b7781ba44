import { Buffer } from "node:buffer";
import { z } from "zod";
import { CallError } from "../base/errors.ts";
import { sha256 } from "../base/hash.ts";
import { MiB } from "../base/limits.ts";
import type { Work } from "../base/pacer.ts";
import { fitText } from "../base/response-budget.ts";
import { asBuffer, decode, listSome } from "../base/text.ts";
import { type Blobs, isContinuation } from "../storage/blobs.ts";
import type { Database } from "../storage/database.ts";
import { Tables } from "../storage/module.ts";
import type { StoredBytes } from "../waves/stored-form.ts";
import { StoredVcd } from "../waves/stored-vcd.ts";
import { waveformOf } from "../waves/waveform-of.ts";
import type { StoredWaveform } from "../waves/stored-waveform.ts";
import type { Job } from "./jobs.ts";
import { MAX_ARTIFACT_BYTES, MAX_ARTIFACTS } from "./protocol/plan.ts";
import { requireEnded } from "./results.ts";
import { Waveforms } from "./waveforms.ts";

export const artifact = z.object({
  uri: z.string(),
  name: z.string(),
  byteLength: z.int(),
  sha256: z.string(),
  truncated: z.boolean(),
  /** Of a waveform that is longer than its artifact: what queries and a download cover. */
  whole: z.object({ byteLength: z.int(), truncated: z.boolean() }).optional(),
});

type Row = {
  name: string;
  byteLength: number;
  sha256: string;
  truncated: number;
  isUtf8: number;
  /** Null unless it is an indexed waveform, which the next two are about as well. */
  storedBytes: number | null;
  vcdBytes: number;
  wasCut: number;
};

const CHUNK_BYTES = 16_384;
/** Artifacts and the sources kept with them are outside the quota, so the oldest jobs lose theirs past this. */
const MAX_KEPT_BYTES = 256 * MiB;

/** The logs, waveforms and netlists that jobs leave. */
export class Artifacts extends Tables {
  readonly waveforms: Waveforms;
  readonly #blobs: Blobs;

  constructor(database: Database, blobs: Blobs) {
    super(database);
    this.#blobs = blobs;
    this.waveforms = new Waveforms(database, blobs);
  }

  /**
   * Stores an artifact. A repeat does nothing, since a runner that lost the reply sends it again.
   * With `lastPart`, the bytes are the end of an indexed waveform, whose earlier parts have come.
   */
  add(job: Job, name: string, bytes: Uint8Array, truncated: boolean, lastPart?: number): void {
    const others = this.#rows(job);
    if (others.some((other) => other.name === name)) return;
    if (others.length >= MAX_ARTIFACTS || bytes.length > MAX_ARTIFACT_BYTES) {
      throw new CallError(
        "FILE_TOO_LARGE",
        `A job can leave ${MAX_ARTIFACTS} artifacts of 8 MiB each. Cut this one.`,
      );
    }
    if (lastPart !== undefined) return this.waveforms.addLastPart(job, name, lastPart, bytes);
    const blobId = this.#blobs.put({ version: sha256(bytes), bytes });
    this.database.run(
      "INSERT INTO job_blobs VALUES (?, 'artifact', ?, ?, ?)",
      job.number,
      name,
      blobId,
      Number(truncated),
    );
  }

  /** Drops what the oldest jobs have left, to make room for a job that has ended. Content that jobs share counts once. */
  makeRoomFor(job: Job): void {
    const { last } = this.database.one<{ last: number | null }>(
      `SELECT max(job) AS last FROM (
         SELECT job, sum(byte_length) OVER (ORDER BY job DESC) AS kept
         FROM (SELECT blob_id, max(job) AS job FROM job_blobs
               WHERE job IN (SELECT number FROM jobs WHERE ended_at IS NOT NULL) GROUP BY blob_id)
         JOIN blobs ON blobs.id = blob_id) WHERE kept > ?`,
      MAX_KEPT_BYTES,
    );
    if (last === null) return;
    const oldest = "SELECT number FROM jobs WHERE ended_at IS NOT NULL AND number <= ? AND number != ?";
    for (const table of ["job_blobs", "job_plans"])
      this.database.run(`DELETE FROM ${table} WHERE job IN (${oldest})`, last, job.number);
  }

  list(job: Job): z.output<typeof artifact>[] {
    return this.#rows(job).map(({ name, byteLength, vcdBytes, ...row }) => ({
      uri: uriOf(job, name),
      name,
      byteLength,
      sha256: row.sha256,
      truncated: row.truncated === 1,
      ...(vcdBytes > byteLength && { whole: { byteLength: vcdBytes, truncated: row.wasCut === 1 } }),
    }));
  }

  /** Offsets count bytes in both encodings. A chunk of text ends between characters. */
  read(job: Job, uri: string, offset: number, encoding: "base64" | "utf-8") {
    const row = this.#find(job, (each) => uriOf(job, each) === uri);
    const { name, isUtf8, byteLength } = row;
    if (encoding === "utf-8" && !isUtf8)
      throw new CallError(
        "FILE_REQUIRES_BASE64",
        `${name} is not valid UTF-8. Start again at offset 0 in base64.`,
      );
    const ahead = this.#open(job, row).read(
      Math.min(offset, byteLength),
      Math.min(offset + CHUNK_BYTES + 1, byteLength),
    );
    if (offset > byteLength || (encoding === "utf-8" && isContinuation(ahead[0]))) {
      throw new CallError(
        "INVALID_ARGUMENT",
        "offset is past the end, or inside a character. Use 0, or the nextOffset of the chunk before.",
        { argument: "offset" },
      );
    }
    let length = Math.min(ahead.length, CHUNK_BYTES);
    while (encoding === "utf-8" && isContinuation(ahead[length])) length--;
    const chunk = asBuffer(ahead.subarray(0, length));
    const content = encoding === "utf-8" ? fitText(decode(chunk)) : chunk.toString("base64");
    const end = offset + Buffer.byteLength(content, encoding);
    return {
      byteLength,
      sha256: row.sha256,
      truncated: row.truncated === 1,
      encoding,
      content,
      offset,
      nextOffset: end < byteLength ? end : null,
    };
  }

  whole(job: Job, name: string): Uint8Array {
    const { byteLength, read } = this.file(job, name);
    return read(0, byteLength);
  }

  /** All that is kept under a name: of an indexed waveform, the whole VCD. */
  file(job: Job, name: string): StoredBytes {
    return this.#open(
      job,
      this.#find(job, (each) => each === name),
    );
  }

  /** A command may leave several. Without a name, this is the first. */
  *waveform(job: Job, wanted?: string): Work<StoredWaveform> {
    const row = this.#find(
      job,
      (name) => name.endsWith(".vcd") && name === (wanted ?? name),
      `Job ${job.jobId} has no ${wanted === undefined ? "waveform: it may have failed to compile, or run without a dump, as in tests.run. To record one, give its target to jobs.run" : "such waveform"}.`,
    );
    if (row.storedBytes !== null) return this.waveforms.open(job, row.name, row.storedBytes);
    // An earlier release's runner sent only the VCD's start.
    return yield* waveformOf(this.#blobs.bytes(row.sha256, 0, row.byteLength), row.truncated === 1);
  }

  /** Says which waveform was read, if the job has several and the caller named none. */
  whichWaveform(job: Job, wanted?: string): string | undefined {
    const [first, ...others] = this.#rows(job).flatMap(({ name }) => (name.endsWith(".vcd") ? name : []));
    if (wanted !== undefined || others.length === 0) return undefined;
    return `This is from ${first}. The job also left ${listSome(others, 5, 64)}: choose with artifact.`;
  }

  #open(job: Job, { name, sha256: version, byteLength, storedBytes, vcdBytes }: Row): StoredBytes {
    if (storedBytes === null)
      return { byteLength, read: (start, end) => this.#blobs.bytes(version, start, end) };
    const read = (start: number, end: number) =>
      new StoredVcd(this.waveforms.open(job, name, storedBytes)).bytes(start, end);
    return { byteLength: vcdBytes, read };
  }

  #find(job: Job, matches: (name: string) => boolean, lack = "This job has no such artifact.") {
    requireEnded(job);
    const found = this.#rows(job).find(({ name }) => matches(name));
    if (found) return found;
    throw new CallError(
      "NOT_FOUND",
      `${lack} jobs.result lists the artifacts that it has; an old job's may have been dropped.`,
    );
  }

  #rows({ number }: Job) {
    return this.database.all<Row>(
      `SELECT name, byte_length AS byteLength, sha256, truncated, is_utf8 AS isUtf8, NULL AS storedBytes, 0 AS vcdBytes, 0 AS wasCut
       FROM job_blobs JOIN blobs ON blobs.id = blob_id WHERE job = ?1 AND kind = 'artifact'
       UNION ALL SELECT name, byte_length, sha256, was_cut OR vcd_bytes > byte_length, is_utf8, stored_bytes, vcd_bytes, was_cut
       FROM job_waveforms WHERE job = ?1 ORDER BY name`,
      number,
    );
  }
}

const uriOf = ({ jobId }: Job, name: string) => `bondpad://jobs/${jobId}/${name}`;
