import { Buffer } from "node:buffer";
import { z } from "zod";
import { CallError } from "../base/errors.ts";
import { sha256 } from "../base/hash.ts";
import { MiB } from "../base/limits.ts";
import type { Work } from "../base/pacer.ts";
import { fitText } from "../base/response-budget.ts";
import { asBuffer, decode } from "../base/text.ts";
import { type Blobs, isContinuation } from "../storage/blobs.ts";
import type { Database } from "../storage/database.ts";
import { Tables } from "../storage/module.ts";
import { waveformOf } from "../waves/waveform-of.ts";
import type { StoredWaveform } from "../waves/stored-waveform.ts";
import type { Job } from "./jobs.ts";
import { MAX_ARTIFACT_BYTES, MAX_ARTIFACTS } from "./protocol/plan.ts";
import { requireEnded } from "./results.ts";

export const artifact = z.object({
  uri: z.string(),
  name: z.string(),
  byteLength: z.int(),
  sha256: z.string(),
  truncated: z.boolean(),
});

const CHUNK_BYTES = 16_384;
/** Artifacts are outside the quota, so the oldest jobs lose theirs past this. */
const MAX_KEPT_BYTES = 256 * MiB;

/** The logs, waveforms and netlists that jobs leave. */
export class Artifacts extends Tables {
  readonly #blobs: Blobs;

  constructor(database: Database, blobs: Blobs) {
    super(database);
    this.#blobs = blobs;
  }

  /** Stores an artifact. A repeat does nothing, since a runner that lost the reply sends it again. */
  add(job: Job, name: string, bytes: Uint8Array, truncated: boolean): void {
    const others = this.#rows(job);
    if (others.some((other) => other.name === name)) return;
    if (others.length >= MAX_ARTIFACTS || bytes.length > MAX_ARTIFACT_BYTES) {
      throw new CallError(
        "FILE_TOO_LARGE",
        `A job can leave ${MAX_ARTIFACTS} artifacts of 8 MiB each. Cut this one.`,
      );
    }
    const blobId = this.#blobs.put({ version: sha256(bytes), bytes });
    this.database.run(
      "INSERT INTO job_blobs VALUES (?, 'artifact', ?, ?, ?)",
      job.number,
      name,
      blobId,
      Number(truncated),
    );
    this.database.run(
      `DELETE FROM job_blobs WHERE kind = 'artifact' AND job != ?2 AND job IN (
         SELECT job FROM (SELECT job, sum(byte_length) OVER (ORDER BY job DESC) AS kept
                          FROM job_blobs JOIN blobs ON blobs.id = blob_id WHERE kind = 'artifact') WHERE kept > ?1)`,
      MAX_KEPT_BYTES,
      job.number,
    );
  }

  list(job: Job): z.output<typeof artifact>[] {
    return this.#rows(job).map(({ isUtf8: _, ...row }) => ({
      uri: uriOf(job, row.name),
      ...row,
      truncated: row.truncated === 1,
    }));
  }

  /** Offsets count bytes in both encodings. A chunk of text ends between characters. */
  read(job: Job, uri: string, offset: number, encoding: "base64" | "utf-8") {
    const { name, isUtf8, ...whole } = this.#find(job, (each) => uriOf(job, each) === uri);
    if (encoding === "utf-8" && !isUtf8)
      throw new CallError(
        "FILE_REQUIRES_BASE64",
        `${name} is not valid UTF-8. Start again at offset 0 in base64.`,
      );
    const ahead = this.#blobs.bytes(whole.sha256, offset, offset + CHUNK_BYTES + 1);
    if (offset > whole.byteLength || (encoding === "utf-8" && isContinuation(ahead[0]))) {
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
      ...whole,
      truncated: whole.truncated === 1,
      encoding,
      content,
      offset,
      nextOffset: end < whole.byteLength ? end : null,
    };
  }

  whole(job: Job, name: string): Uint8Array {
    const { sha256: version, byteLength } = this.#find(job, (each) => each === name);
    return this.#blobs.bytes(version, 0, byteLength);
  }

  /** A command may leave several. Without a name, this is the first. */
  *waveform(job: Job, wanted?: string): Work<StoredWaveform> {
    const { bytes, truncated } = this.vcd(job, wanted);
    return yield* waveformOf(bytes, truncated);
  }

  vcd(job: Job, wanted?: string) {
    const {
      sha256: version,
      byteLength,
      truncated,
    } = this.#find(job, (name) => name.endsWith(".vcd") && name === (wanted ?? name));
    return { bytes: this.#blobs.bytes(version, 0, byteLength), truncated: truncated === 1 };
  }

  #find(job: Job, matches: (name: string) => boolean) {
    requireEnded(job);
    const found = this.#rows(job).find(({ name }) => matches(name));
    if (found) return found;
    throw new CallError(
      "NOT_FOUND",
      "This job has no such artifact. jobs.result lists those it has; an old job's may have been dropped.",
    );
  }

  #rows({ number }: Job) {
    return this.database.all<{
      name: string;
      byteLength: number;
      sha256: string;
      truncated: number;
      isUtf8: number;
    }>(
      `SELECT name, byte_length AS byteLength, sha256, truncated, is_utf8 AS isUtf8
       FROM job_blobs JOIN blobs ON blobs.id = blob_id WHERE job = ? AND kind = 'artifact' ORDER BY name`,
      number,
    );
  }
}

const uriOf = ({ jobId }: Job, name: string) => `bondpad://jobs/${jobId}/${name}`;
