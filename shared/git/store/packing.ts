// One pass over what is new in a repository. All that it needs to go on after an eviction is in the tables.
import { KiB, MiB, MINUTE } from "../../base/limits.ts";
import { logFault } from "../../base/log.ts";
import type { Database } from "../../storage/database.ts";
import { Tables } from "../../storage/module.ts";
import { parseCommit, parseTree, sortName } from "../objects/formats.ts";
import { MAX_ENTRY_HEADER_BYTES, PACK_HEADER_BYTES } from "../wire/pack.ts";
import { Bases } from "./bases.ts";
import type { StoredObjects } from "./objects.ts";
import type { Packs } from "./packs.ts";
import { PendingPack } from "./pending-pack.ts";

/** Paced work with two more signals. At `rest` it holds no content and may be put aside. At `wait` it must be put aside. */
export type Pass = Generator<void | "rest" | "wait", void, void>;

/** Results are stored after this many bytes, since an object can be a base only once it is stored. */
const PENDING_BYTES = 32 * KiB;
const MAX_REMEMBERED = 20_000;
const NEW =
  "git_objects INDEXED BY git_new_objects WHERE level IS NULL AND (type = 'commit' OR blob_id IS NOT NULL)";

/** Some blobs that only the latest changes pin, for undo, and whose content is in a pack too. */
const UNDO_COPIES = `
  SELECT blobs.id FROM (SELECT blob_id FROM change_files ORDER BY change DESC LIMIT 2000) AS recent
  CROSS JOIN blobs ON blobs.id = recent.blob_id
  WHERE NOT is_hollow AND byte_length >= ${KiB}
    AND EXISTS (SELECT 1 FROM git_objects WHERE git_objects.id = git_id AND pack IS NOT NULL)
  GROUP BY blobs.id HAVING count(*) = pins LIMIT 16`;

/** The workspaces of an isolate share its memory, so they take turns with objects above this size. */
const LARGE_BYTES = MiB;
/** When the current turn ends. It has a time limit, since the workspace that holds it may be evicted. */
let turnEnds = 0;

export class Packing extends Tables {
  readonly #objects: StoredObjects;
  readonly #packs: Packs;
  readonly #bases: Bases;
  readonly #pending: PendingPack;
  /** Trees that were walked, and objects whose chain needs no work. */
  readonly #walked = new Set<string>();
  readonly #settled = new Set<string>();

  constructor(database: Database, objects: StoredObjects, packs: Packs) {
    super(database);
    this.#objects = objects;
    this.#packs = packs;
    this.#bases = new Bases(database, objects);
    this.#pending = new PendingPack(database, packs);
  }

  *run(): Pass {
    for (let task; (task = this.#nextTask());) {
      yield* task;
      this.#pending.store();
      yield "rest";
    }
  }

  #nextTask(): Pass | undefined {
    const commit = this.database.find<{ id: string }>(`SELECT id FROM ${NEW} AND type = 'commit' LIMIT 1`);
    if (commit) return this.#history(commit.id);
    // Objects that no commit refers to, such as the files of an aborted merge.
    const stray = this.database.find<{ id: string }>(`SELECT id FROM ${NEW} LIMIT 1`);
    if (stray) return this.#object(stray.id, undefined);
    const pack = this.database.find<{ id: number; length: number }>(
      "SELECT id, byte_length AS length FROM git_packs WHERE NOT settled AND expires_at IS NULL LIMIT 1",
    );
    if (pack) return this.#compact(pack.id, pack.length);
    const copies = this.database.all<{ id: number }>(UNDO_COPIES);
    return copies.length > 0 ? this.#hollow(copies) : undefined;
  }

  /** Packs the new commits, parents first, so that each version finds the one before it packed. */
  *#history(tip: string): Pass {
    const stack = [tip];
    for (let id; (id = stack.at(-1));) {
      const commit = this.#commit(id);
      const parent = commit?.parents.find((each) => this.#objects.placeOf(each)?.level === null);
      // A copy, since a slice of a commit's text would keep all of it in memory.
      if (parent) stack.push(structuredClone(parent));
      else {
        const [first] = commit?.parents ?? [];
        if (commit) yield* this.#trees(commit.tree, first && this.#commit(first)?.tree);
        const place = this.#objects.placeOf(id);
        if (place?.pack) this.#pending.add(id, 0);
        else yield* this.#object(id, undefined);
        this.#pending.store();
        stack.pop();
      }
      yield "rest";
    }
  }

  /** Packs what a commit changes, offering each path's previous content as a base. */
  *#trees(root: string, previous: string | undefined): Pass {
    if (this.#walked.size > MAX_REMEMBERED) this.#walked.clear();
    const folders = [{ tree: root, before: previous }];
    for (let folder; (folder = folders.pop());) {
      if (this.#walked.has(folder.tree)) continue;
      this.#walked.add(structuredClone(folder.tree));
      yield* this.#object(folder.tree, folder.before);
      const old = new Map(this.#entries(folder.before).map((entry) => [sortName(entry), entry.id]));
      for (const entry of this.#entries(folder.tree)) {
        const before = old.get(sortName(entry));
        if (before === entry.id || entry.mode === "submodule") continue;
        if (entry.mode === "tree") folders.push(structuredClone({ tree: entry.id, before }));
        else yield* this.#object(entry.id, before);
      }
    }
  }

  /** Packs one object. A delta stays as it came, so only the whole object at the start of its chain may change. */
  *#object(version: string, previous: string | undefined): Pass {
    yield "rest";
    if (this.#settled.size > MAX_REMEMBERED) this.#settled.clear();
    let id = structuredClone(version);
    let place;
    while (!this.#settled.has(id) && (place = this.#objects.placeOf(id))?.base) {
      this.#settled.add(id);
      id = place.base;
    }
    if (!place || place.base || place.level !== null || this.#pending.has(id)) return;

    const isLarge =
      Math.max(place.size, (previous && this.#objects.placeOf(previous)?.size) || 0) > LARGE_BYTES;
    if (isLarge) {
      while (Date.now() < turnEnds) yield "wait";
      turnEnds = Date.now() + MINUTE / 2;
    }
    try {
      try {
        const { encoding, likeness } = yield* this.#bases.encode(id, place, previous);
        this.#pending.add(id, place.size, encoding, likeness);
      } catch (error) {
        logFault(error, { task: "packHistory" });
        this.#pending.add(id, place.size);
      }
      if (this.#pending.byteLength >= PENDING_BYTES) this.#pending.store();
    } finally {
      if (isLarge) turnEnds = 0;
    }
  }

  /** Frees a pack of which much is unused, after moving the rest out. */
  *#compact(pack: number, length: number): Pass {
    const { used } = this.database.one<{ used: number }>(
      "SELECT total(length + ?) AS used FROM git_objects WHERE pack = ?",
      MAX_ENTRY_HEADER_BYTES,
      pack,
    );
    if (length - PACK_HEADER_BYTES - used < length / 5)
      return this.database.run("UPDATE git_packs SET settled = 1 WHERE id = ?", pack);
    const some = "SELECT id FROM git_objects WHERE pack = ? LIMIT 500";
    for (let rows; (rows = this.database.all<{ id: string }>(some, pack)).length > 0;) {
      for (const { id } of rows) {
        const place = this.#objects.placeOf(id);
        if (place?.pack)
          this.#pending.add(id, place.length, {
            ...place,
            data: this.#packs.bytes(pack, place.start, place.length),
          });
        if (this.#pending.byteLength >= MiB) break;
      }
      this.#pending.store();
      yield "rest";
    }
    // A backup that is under way reads the pack where it lies.
    if (this.database.find("SELECT 1 FROM sqlite_master WHERE name = 'backup_git_packs'")) yield "wait";
    else this.database.run("DELETE FROM git_packs WHERE id = ?", pack);
  }

  /** Frees the blobs' own copies. It does so before it pauses, since a file could start to use one during a pause. */
  *#hollow(blobs: { id: number }[]): Pass {
    for (const { id } of blobs) this.database.run("UPDATE blobs SET is_hollow = 1 WHERE id = ?", id);
    yield;
  }

  #commit(id: string) {
    return this.#ifSound(id, parseCommit);
  }

  #entries(tree: string | undefined) {
    return (tree === undefined ? undefined : this.#ifSound(tree, parseTree)) ?? [];
  }

  /** One damaged object must not keep all the others from being packed. */
  #ifSound<T>(id: string, parse: (bytes: Uint8Array) => T): T | undefined {
    try {
      return parse(this.#objects.read(id).bytes);
    } catch (error) {
      logFault(error, { task: "packHistory" });
      return undefined;
    }
  }
}
