import { setImmediate as yieldToNetwork } from "node:timers/promises";
import * as z from "zod/mini";
import { KiB, MiB } from "../../shared/base/limits.ts";
import { isRefusal } from "../base/errors.ts";
import type { HttpClient } from "../client/http.ts";
import type { Project } from "../client/projects.ts";
import type { LocalFile } from "../git/local-file.ts";

const BATCH_BYTES = 4 * MiB;
const BATCH_CHANGES = 1000;
/** With two, the server has the next batch at hand when it finishes one. */
const BATCHES_IN_FLIGHT = 2;
/** Files are read synchronously, which is fastest, but the sockets are served only in between. */
const BYTES_BETWEEN_YIELDS = 256 * KiB;

export interface Upload {
  path: string;
  /** Undefined deletes the path. */
  file: LocalFile | undefined;
  /** The version that the project must still hold, or null for no file. */
  fileVersion: string | null;
}

export interface UploadListener {
  saved(change: Upload): void;
  /** Someone else changed the path after the project was listed. */
  overtaken(change: Upload): void;
}

/** A project's saved files, or one of its drafts. */
type Destination = Project & { draft?: string };

/** Sends changes in batches while the caller reads on. Only `finish` orders one change before another. */
export class Uploader {
  readonly #client: HttpClient;
  readonly #project: Destination;
  readonly #listener: UploadListener;
  readonly #inFlight = new Set<Promise<void>>();
  readonly #failures: unknown[] = [];
  #batch: Upload[] = [];
  #batchBytes = 0;
  #bytesSinceYield = 0;

  constructor(client: HttpClient, project: Destination, listener: UploadListener) {
    this.#client = client;
    this.#project = project;
    this.#listener = listener;
  }

  async add(change: Upload): Promise<void> {
    const bytes = change.file?.content.length ?? 0;
    // A file over the batch size travels alone: the largest allowed still fits a request as base64.
    if (this.#batch.length === BATCH_CHANGES || this.#batchBytes + bytes > BATCH_BYTES)
      await this.#dispatch();
    this.#batch.push(change);
    this.#batchBytes += bytes;
    this.#bytesSinceYield += bytes;
    if (this.#bytesSinceYield < BYTES_BETWEEN_YIELDS) return;
    this.#bytesSinceYield = 0;
    await yieldToNetwork();
  }

  /** Waits until the server has answered for every change so far. */
  async finish(): Promise<void> {
    await this.#dispatch();
    await this.#settle();
  }

  async #dispatch(): Promise<void> {
    if (this.#inFlight.size === BATCHES_IN_FLIGHT) await Promise.race(this.#inFlight);
    if (this.#failures.length > 0) await this.#settle();
    const request: Promise<void> = this.#send(this.#batch)
      .catch((error: unknown) => void this.#failures.push(error))
      .finally(() => this.#inFlight.delete(request));
    this.#inFlight.add(request);
    this.#batch = [];
    this.#batchBytes = 0;
  }

  /** Throws only once no batch is under way, so that the listener has heard of all that was saved. */
  async #settle(): Promise<void> {
    await Promise.all(this.#inFlight);
    if (this.#failures.length > 0) throw this.#failures[0];
  }

  async #send(batch: Upload[]): Promise<void> {
    if (batch.length === 0) return;
    try {
      await this.#client.call("workspace.files.apply", encodeBatch(this.#project, batch), z.object({}));
    } catch (error) {
      if (!isRefusal(error, "FILE_VERSION_CONFLICT", "FILE_NOT_FOUND", "PATH_CONFLICT")) throw error;
      const overtaken = batch.find(({ path }) => path === error.refusal.details?.path);
      if (!overtaken) throw error;
      this.#listener.overtaken(overtaken);
      return this.#send(batch.filter((change) => change !== overtaken));
    }
    for (const change of batch) this.#listener.saved(change);
  }
}

/** The arguments as JSON. Base64 needs no escaping, so it is spliced in: `JSON.stringify` would scan it all. */
function encodeBatch({ projectId, generation, draft }: Destination, batch: Upload[]): Buffer {
  const unclosed = (fields: object) => JSON.stringify(fields).slice(0, -1);
  const parts = [Buffer.from(`${unclosed({ projectId, generation, draft })},"changes":[`)];
  for (const [index, { path, file, fileVersion }] of batch.entries()) {
    // A submodule cannot be asked for, but stays one.
    const mode = file?.mode === "submodule" ? undefined : file?.mode;
    const fields = file ? { op: "write", mode, encoding: "base64" } : { op: "delete" };
    parts.push(Buffer.from(unclosed({ ...fields, path, fileVersion })));
    if (file) parts.push(Buffer.from(`,"content":"${file.content.toString("base64")}"`, "latin1"));
    parts.push(Buffer.from(index < batch.length - 1 ? "}," : "}]}"));
  }
  return Buffer.concat(parts);
}
