import { complete, type Work, workOf } from "../../base/pacer.ts";
import type { Emit } from "../../call/events.ts";
import type { ContentLock } from "../../call/review.ts";
import type { FileEntry, Files } from "../../files/files.ts";
import type { Blobs } from "../../storage/blobs.ts";
import type { Database } from "../../storage/database.ts";
import { Tables } from "../../storage/module.ts";
import { overQuota, type Quota } from "../../storage/quota.ts";
import type { Timers } from "../../storage/timers.ts";
import { Commits } from "../objects/commits.ts";
import { BRANCHES } from "../objects/names.ts";
import type { Entry, Repository } from "../objects/repository.ts";
import { IncomingPack } from "./incoming-pack.ts";
import { IndexTable } from "./index-table.ts";
import { StoredObjects } from "./objects.ts";
import { Packer } from "./packer.ts";
import { Packing } from "./packing.ts";
import { Packs } from "./packs.ts";
import { StoredRefs } from "./refs.ts";

/** A workspace's Git repository, in its Durable Object. Its working tree is the saved files. */
export class StoredRepository extends Tables implements Repository {
  readonly packs: Packs;
  readonly packer: Packer;
  readonly objects: StoredObjects;
  readonly commits: Commits;
  readonly refs: StoredRefs;
  readonly index: IndexTable;
  readonly files: Files;
  readonly #emit: Emit;
  #moves: { commit: string; previous: string | null; currentBranch: boolean; others: string[] }[] = [];

  constructor(
    database: Database,
    timers: Pick<Timers<"expirePacks" | "packHistory">, "schedule">,
    blobs: Blobs,
    files: Files,
    emit: Emit,
    lock: ContentLock,
  ) {
    super(database);
    this.#emit = emit;
    this.files = files;
    this.packs = new Packs(database, timers);
    this.packer = new Packer(timers, () => new Packing(database, this.objects, this.packs).run());
    this.objects = new StoredObjects(database, blobs, this.packs, () => this.packer.want());
    this.commits = new Commits(this.objects);
    this.refs = new StoredRefs(database, lock, (name, to) => {
      // This emits nothing yet. It notes the move only if someone subscribes.
      if (name.startsWith(BRANCHES)) emit("git.committed", () => this.#noteMove(name, to));
    });
    this.index = new IndexTable(database, lock);
  }

  entryOf(file: FileEntry): Entry {
    return this.index.entryOf(file);
  }

  byteLength(): number {
    return this.database.one<{ length: number }>("SELECT byte_length AS length FROM git").length;
  }

  /** Runs a change, and throws if it grew the workspace past its quota. The caller's transaction then undoes it. */
  *limiting<T>(quota: Quota, change: Work<T>): Work<T> {
    const used = () => this.files.usage().byteLength + quota.bytesBesideFiles();
    const before = used();
    const result = yield* change;
    if (used() <= Math.max(quota.byteLength, before)) return result;
    throw overQuota(quota, used());
  }

  receive(arriving: number | undefined, piece: Uint8Array, quota: Quota): number {
    const append = workOf(() => this.packs.append(arriving, piece));
    return this.database.transaction(() => complete(this.limiting(quota, append)));
  }

  examine(pack: number): Promise<IncomingPack> {
    return new IncomingPack(this.objects, this.packs, pack).examine();
  }

  clear(): void {
    this.packer.stop();
    this.database.run(`
      UPDATE git_index SET blob_id = NULL;
      DELETE FROM git_index; DELETE FROM git_objects; DELETE FROM git_packs; DELETE FROM git_refs; DELETE FROM git_likeness;
      UPDATE git SET branch = 'main', merging = NULL`);
  }

  /** Runs a change, and then tells subscribers what each branch gained by it, which may take a long walk. */
  *announcing<T>(change: Work<T>): Work<T> {
    this.#moves = [];
    const result = yield* change;
    for (const { others, ...move } of this.#moves.splice(0)) {
      const count = yield* this.commits.countBeyond(move.commit, others);
      if (count > 0) this.#emit("git.committed", () => ({ ...move, count }));
    }
    return result;
  }

  /** Notes a move for `announcing`. A new branch at another branch's commit gains nothing, so it is not noted. */
  #noteMove(branch: string, commit: string): undefined {
    const previous = this.refs.get(branch) ?? null;
    const others = previous
      ? [previous]
      : this.refs
          .all()
          .filter(({ name }) => name.startsWith(BRANCHES))
          .map(({ id }) => id);
    const currentBranch = branch === BRANCHES + this.refs.branch();
    if (!others.includes(commit)) this.#moves.push({ commit, previous, currentBranch, others });
  }
}
