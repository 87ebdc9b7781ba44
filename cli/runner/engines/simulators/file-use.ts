// The files that a simulation opened, and those whose data did not fit what it asked for.
import { posix } from "node:path";
import { KiB } from "../../../../shared/base/limits.ts";
import { asBuffer } from "../../../../shared/base/text.ts";
import type { Skip } from "../../../../shared/jobs/protocol/plan.ts";
import { skipping, someOf } from "../../../../shared/jobs/protocol/skipped.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import type { JobLayout } from "./layout.ts";

export interface SizeMismatch {
  name: string;
  /** Whether the file has fewer or more words than there are addresses to fill. */
  has: "fewer" | "more";
  /** Given by a simulator that also reports a short file where the call names no last address. */
  call?: { path: string; line: number };
}

const MAX_NAMES = 5000;
const AT_SIGN = 0x40;
const MAX_EMPTY = 10;
/** A longer file is assumed to hold data, and not only comments. */
const MAX_EMPTY_BYTES = 64 * KiB;

const holdsNoData = (bytes: Uint8Array | undefined): boolean =>
  bytes !== undefined &&
  bytes.length <= MAX_EMPTY_BYTES &&
  asBuffer(bytes)
    .toString()
    .replaceAll(/\/\/.*|\/\*[^]*?(?:\*\/|$)|@[\da-f]+/gi, "")
    .trim() === "";

export class FileUse {
  readonly written = new Set<string>();
  readonly #read = new Set<string>();
  readonly #mismatches = new Map<string, SizeMismatch>();

  noteOpened(name: string, mode: string): void {
    const names = /^rb?$/.test(mode) ? this.#read : this.written;
    if (names.size < MAX_NAMES && !name.startsWith("/dev/")) names.add(name);
  }

  noteMismatch(mismatch: SizeMismatch | undefined): void {
    if (!mismatch || this.#mismatches.size >= MAX_NAMES) return;
    this.#mismatches.set(JSON.stringify(mismatch), mismatch);
    this.noteOpened(mismatch.name, "r");
  }

  /** The first few files that it read, and that held no data before it ran or after. */
  async empty(layout: JobLayout, sandbox: Sandbox, named: string[]): Promise<string[]> {
    // Icarus prints no warning for a file that has an address in it.
    const silent = named.filter((name) => layout.dataFile(name)?.[0] === AT_SIGN);
    const suspects = [...new Set([...this.#read, ...silent])].filter(
      (name) => holdsNoData(layout.dataFile(name)) && !this.written.has(name),
    );
    const empty = [];
    for (const name of suspects.slice(0, MAX_EMPTY)) {
      const bytes = await sandbox.read(posix.join(layout.runFolder, name), MAX_EMPTY_BYTES + 1);
      if (!bytes || holdsNoData(bytes)) empty.push(name);
    }
    return empty;
  }

  /** A short program in a large memory is normal, so a short file counts only against a range that is named. */
  skipped(layout: JobLayout, empty: string[]): Skip[] {
    const mismatches = [...this.#mismatches.values()].filter(
      ({ name, call }) => !empty.includes(name) && (!call || layout.loadsRange(call.path, call.line)),
    );
    const having = (amount: SizeMismatch["has"]) =>
      someOf([...new Set(mismatches.filter(({ has }) => has === amount).map(({ name }) => name))]);
    const [short, long] = [having("fewer"), having("more")];
    return [
      empty.length > 0 &&
        skipping(
          `the data that ${someOf(empty)} should hold`,
          "The file is empty, so whatever depends on its data was not tested. Fill it, or do not read it.",
        ),
      short !== "" &&
        skipping(
          `the words that ${short} lacks`,
          "The file ends before the last address that $readmem names, so the rest of that range was not loaded. Fill the file, or correct the range.",
        ),
      long !== "" &&
        skipping(
          `the last words of ${long}`,
          "The file has more words than $readmem has addresses for, so the rest were not loaded. Enlarge the memory or the range.",
        ),
    ].filter((skip) => skip !== false);
  }
}
