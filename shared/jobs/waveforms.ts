import { Buffer, isUtf8 } from "node:buffer";
import { CallError } from "../base/errors.ts";
import { sha256 } from "../base/hash.ts";
import { formatBytes, MiB } from "../base/limits.ts";
import { asBuffer } from "../base/text.ts";
import type { Blobs } from "../storage/blobs.ts";
import type { Database } from "../storage/database.ts";
import { Tables } from "../storage/module.ts";
import { MAX_STORED_BYTES } from "../waves/stored-form.ts";
import { StoredVcd } from "../waves/stored-vcd.ts";
import { StoredWaveform } from "../waves/stored-waveform.ts";
import type { Job } from "./jobs.ts";
import { artifactLength, MAX_ARTIFACT_BYTES, WAVEFORM_PART_BYTES } from "./protocol/plan.ts";

/** A runner stops indexing at its limit, and then still writes what it holds. */
const MAX_JOB_BYTES = MAX_STORED_BYTES + 64 * MiB;

/** The VCDs that runners have indexed. Each lies in parts of one size, as they arrived. */
export class Waveforms extends Tables {
  readonly #blobs: Blobs;

  constructor(database: Database, blobs: Blobs) {
    super(database);
    this.#blobs = blobs;
  }

  /** A repeat does nothing. */
  addPart(job: Job, name: string, part: number, bytes: Uint8Array): void {
    if (this.#version(job, name, part)) return;
    const { kept } = this.database.one<{ kept: number }>(
      "SELECT total(byte_length) AS kept FROM job_blobs JOIN blobs ON blobs.id = blob_id WHERE job = ? AND kind = 'waveform'",
      job.number,
    );
    if (bytes.length === 0 || bytes.length > WAVEFORM_PART_BYTES || kept + bytes.length > MAX_JOB_BYTES) {
      const limits = `${formatBytes(MAX_JOB_BYTES)}, in parts of ${formatBytes(WAVEFORM_PART_BYTES)}`;
      throw new CallError("FILE_TOO_LARGE", `A job's stored waveforms may have ${limits}. Cut this one.`);
    }
    if (part > 0 && this.#version(job, name, part - 1)?.byteLength !== WAVEFORM_PART_BYTES)
      throw new CallError("INVALID_ARGUMENT", "Send a waveform's parts in order, and all but the last full.");
    const blobId = this.#blobs.put({ version: sha256(bytes), bytes });
    this.database.run(
      "INSERT INTO job_blobs VALUES (?, 'waveform', ?, ?, 0)",
      job.number,
      `${name}/${part}`,
      blobId,
    );
  }

  /** Makes it an artifact, which is the VCD's start. */
  addLastPart(job: Job, name: string, part: number, bytes: Uint8Array): void {
    this.addPart(job, name, part, bytes);
    const storedBytes = part * WAVEFORM_PART_BYTES + bytes.length;
    const { start, vcdBytes, wasCut } = this.#check(job, name, storedBytes);
    this.database.insert(
      "job_waveforms",
      job.number,
      name,
      storedBytes,
      vcdBytes,
      Number(wasCut),
      start.length,
      sha256(start),
      Number(isUtf8(start)),
    );
  }

  open(job: Job, name: string, storedBytes: number): StoredWaveform {
    const read = (start: number, end: number) => {
      const pieces: Uint8Array[] = [];
      for (let part = Math.floor(start / WAVEFORM_PART_BYTES); part * WAVEFORM_PART_BYTES < end; part++) {
        const [stored, offset] = [this.#version(job, name, part), part * WAVEFORM_PART_BYTES];
        if (!stored) throw new CallError("NOT_FOUND", "This job's waveform has been dropped. Run it again.");
        pieces.push(this.#blobs.bytes(stored.version, Math.max(start - offset, 0), end - offset));
      }
      return pieces.length === 1 && pieces[0] ? pieces[0] : Buffer.concat(pieces);
    };
    return new StoredWaveform({ byteLength: storedBytes, read });
  }

  #check(job: Job, name: string, storedBytes: number) {
    try {
      const waveform = this.open(job, name, storedBytes);
      const bytes = asBuffer(new StoredVcd(waveform).bytes(0, MAX_ARTIFACT_BYTES + 1));
      return { ...waveform.contents, start: bytes.subarray(0, artifactLength(bytes)) };
    } catch {
      throw new CallError("INVALID_ARGUMENT", `${name} is not a stored waveform that this gateway can read.`);
    }
  }

  #version({ number }: Job, name: string, part: number) {
    return this.database.find<{ version: string; byteLength: number }>(
      `SELECT sha256 AS version, byte_length AS byteLength
       FROM job_blobs JOIN blobs ON blobs.id = blob_id WHERE job = ? AND kind = 'waveform' AND name = ?`,
      number,
      `${name}/${part}`,
    );
  }
}
