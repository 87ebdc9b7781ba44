import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { MiB } from "../../../../shared/base/limits.ts";

const MAX_HELD_BYTES = MiB;

/** For a job that is stopped between its engine's result and the upload. */
const abandoned = new FinalizationRegistry(closeSync);

/** Bytes that wait to be sent. Many of them go into a file without a name, which not even a crash leaves behind. */
export class Spool {
  byteLength = 0;
  readonly #held: Uint8Array[] = [];
  #file: number | undefined;

  write(bytes: Uint8Array): void {
    this.#held.push(bytes);
    this.byteLength += bytes.length;
    if (this.byteLength <= MAX_HELD_BYTES) return;
    if (this.#file === undefined) {
      const path = join(tmpdir(), `bondpad-spool-${randomUUID()}`);
      this.#file = openSync(path, "wx+", 0o600);
      abandoned.register(this, this.#file, this);
      unlinkSync(path);
    }
    for (const each of this.#held.splice(0)) writeFileSync(this.#file, each);
  }

  read(start: number, end: number): Buffer {
    if (this.#file === undefined) return Buffer.concat(this.#held).subarray(start, end);
    const bytes = Buffer.alloc(end - start);
    return bytes.subarray(0, readSync(this.#file, bytes, 0, bytes.length, start));
  }

  close(): void {
    if (this.#file !== undefined && abandoned.unregister(this)) closeSync(this.#file);
    this.#file = undefined;
  }
}
