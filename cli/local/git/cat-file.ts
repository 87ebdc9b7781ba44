import { execFileSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, readSync, rmSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CallError } from "../../../shared/base/errors.ts";
import { KiB } from "../../../shared/base/limits.ts";
import type { Git } from "./program.ts";

/** A running `git cat-file`. The tools are synchronous, and Node can read only a named pipe synchronously. */
export class CatFile {
  readonly #requests: number;
  readonly #replies: number;
  readonly #piece = Buffer.allocUnsafe(64 * KiB);
  #unread = Buffer.alloc(0);

  constructor(git: Git, option: "--batch" | "--batch-check") {
    const folder = mkdtempSync(join(tmpdir(), "bondpad-git-"));
    try {
      execFileSync("mkfifo", ["requests", "replies"], { cwd: folder });
      const [requests, replies] = [openPipe(join(folder, "requests")), openPipe(join(folder, "replies"))];
      git.start(["cat-file", option], requests.read, replies.write);
      closeSync(requests.read);
      closeSync(replies.write);
      [this.#requests, this.#replies] = [requests.write, replies.read];
    } finally {
      rmSync(folder, { recursive: true });
    }
  }

  /** Asks for an object, and returns the reply's first line. */
  ask(id: string): string {
    writeSync(this.#requests, `${id}\n`);
    while (!this.#unread.includes("\n")) {
      const length = this.#read(this.#piece, 0);
      this.#unread = Buffer.concat([this.#unread, this.#piece.subarray(0, length)]);
    }
    return this.take(this.#unread.indexOf("\n")).toString();
  }

  /** Reads `length` bytes of the reply, and skips the line end that follows. */
  take(length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length + 1);
    let filled = this.#unread.copy(bytes);
    this.#unread = this.#unread.subarray(filled);
    while (filled < bytes.length) filled += this.#read(bytes, filled);
    return bytes.subarray(0, length);
  }

  close(): void {
    closeSync(this.#requests);
    closeSync(this.#replies);
  }

  #read(into: Buffer, offset: number): number {
    const length = readSync(this.#replies, into, offset, into.length - offset, null);
    if (length > 0) return length;
    throw new CallError(
      "UNAVAILABLE",
      "Git could not read an object. In a partial clone, fetch it with Git; otherwise run `git fsck`.",
    );
  }
}

function openPipe(path: string) {
  // Opening one end waits for the other, unless both are open already.
  const both = openSync(path, "r+");
  const ends = { read: openSync(path, "r"), write: openSync(path, "w") };
  closeSync(both);
  return ends;
}
