import { isUtf8 } from "node:buffer";
import { LRUCache } from "lru-cache";
import { countLeading } from "../base/binary-search.ts";
import { sha256 } from "../base/hash.ts";
import { complete, map, type Work } from "../base/pacer.ts";
import { comparePaths, fileName, foldPath, pastFolder } from "../base/paths.ts";
import { decode } from "../base/text.ts";
import type { FileEntry, Files } from "../files/files.ts";
import type { Usage } from "../storage/quota.ts";
import { contentOf, sizeOf } from "./objects/content.ts";
import type { Entry, Repository } from "./objects/repository.ts";
import { resolve } from "./objects/revisions.ts";
import { fileIn, flatten } from "./objects/trees.ts";

type Facts = Pick<FileEntry, "version" | "isUtf8">;

const factsOf = new WeakMap<Repository, LRUCache<string, Facts>>();

/** A commit's files, to read as if they were the saved ones. A file is unpacked only when it is asked about. */
export class CommitFiles implements Files {
  readonly id: string;
  readonly #repository: Repository;
  readonly #tree: string;
  readonly #facts: LRUCache<string, Facts>;
  #listing: { entries: Map<string, Entry>; paths: string[] } | undefined;

  constructor(repository: Repository, revision: string) {
    this.id = resolve(repository, revision);
    this.#repository = repository;
    this.#tree = repository.commits.node(this.id).tree;
    this.#facts = factsOf.get(repository) ?? new LRUCache({ max: 5000 });
    factsOf.set(repository, this.#facts);
  }

  /** Reads all of the tree now, for a caller that will need it and can pause. */
  *list() {
    const entries = yield* flatten(this.#repository.objects, this.#tree);
    return (this.#listing = { entries, paths: [...entries.keys()] });
  }

  manifestVersion(): string {
    return sha256(`commit ${this.id}`);
  }

  usage(): Usage {
    return complete(this.measure());
  }

  /** Like `usage`, for a caller that can pause. */
  *measure(): Work<Usage> {
    const { entries } = this.#listing ?? (yield* this.list());
    const sizes = yield* map(entries.values(), (entry) => sizeOf(this.#repository, entry));
    return { fileCount: sizes.length, byteLength: sizes.reduce((sum, size) => sum + size, 0) };
  }

  find(path: string): FileEntry | undefined {
    const entry = this.#entry(path);
    if (!entry) return undefined;
    const facts = () => this.#factsOf(entry);
    return {
      path,
      mode: entry.mode,
      byteLength: sizeOf(this.#repository, entry),
      updatedAt: this.#repository.commits.node(this.id).commitTime * 1000,
      get version() {
        return facts().version;
      },
      get isUtf8() {
        return facts().isUtf8;
      },
    };
  }

  *scan(from: string): Iterable<FileEntry> {
    for (const path of this.#listed().paths.values().drop(this.#position(from))) {
      const file = this.find(path);
      if (file) yield file;
    }
  }

  countIn(folder: string): number {
    return this.#position(pastFolder(folder)) - this.#position(`${folder}/`);
  }

  namesakes(path: string): string[] {
    const name = foldPath(fileName(path));
    return this.#listed().paths.filter((other) => foldPath(fileName(other)) === name);
  }

  bytes({ path }: FileEntry, start?: number, end?: number): Uint8Array {
    const entry = this.#entry(path);
    return entry ? contentOf(this.#repository, entry).subarray(start, end) : new Uint8Array();
  }

  text(file: FileEntry, start: number, end: number): string {
    return decode(this.bytes(file)).slice(start, end);
  }

  commit(): never {
    throw new TypeError("A commit's files cannot change");
  }

  #entry(path: string): Entry | undefined {
    return this.#listing
      ? this.#listing.entries.get(path)
      : fileIn(this.#repository.objects, this.#tree, path);
  }

  #listed() {
    return this.#listing ?? complete(this.list());
  }

  /** How many paths sort before this one. */
  #position(path: string): number {
    return countLeading(this.#listed().paths, (other) => comparePaths(other, path) < 0);
  }

  #factsOf(entry: Entry): Facts {
    const known = this.#facts.get(entry.id);
    if (known) return known;
    const bytes = contentOf(this.#repository, entry);
    const facts = { version: sha256(bytes), isUtf8: isUtf8(bytes) };
    this.#facts.set(entry.id, facts);
    return facts;
  }
}
