import { formatBytes, MiB } from "../../base/limits.ts";
import { type GitObject, objectId, type Objects, type ObjectType } from "../objects/formats.ts";
import type { Entry, Version } from "../objects/repository.ts";
import { mergeTooComplex } from "./terms.ts";

/** The most bytes of merged files, which stay in memory until they are saved. */
const MAX_MERGED_BYTES = 24 * MiB;

/** A repository's objects, and in memory those that a merge makes. */
export class ScratchObjects implements Objects {
  readonly #stored: Objects;
  readonly #made = new Map<string, GitObject>();
  #byteLength = 0;

  constructor(stored: Objects) {
    this.#stored = stored;
  }

  describe(id: string) {
    const made = this.#made.get(id);
    return made ? { type: made.type, size: made.bytes.length } : this.#stored.describe(id);
  }

  startingWith(digits: string): string[] {
    const made = this.#made.keys().filter((id) => id.startsWith(digits));
    return [...new Set([...this.#stored.startingWith(digits), ...made])];
  }

  read(id: string): GitObject {
    return this.#made.get(id) ?? this.#stored.read(id);
  }

  write(type: ObjectType, bytes: Uint8Array): string {
    const id = objectId(type, bytes);
    if (!this.#made.has(id)) this.#byteLength += bytes.length;
    if (this.#byteLength > MAX_MERGED_BYTES)
      throw mergeTooComplex(`Both sides changed over ${formatBytes(MAX_MERGED_BYTES)} of the same files.`);
    this.#made.set(id, { type, bytes });
    return id;
  }

  versionOf(entry: Entry): Version {
    const { bytes } = this.#made.get(entry.id) ?? {};
    return bytes ? { ...entry, size: bytes.length, bytes: () => bytes } : entry;
  }
}
