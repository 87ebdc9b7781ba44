import type { ContentLock } from "../../call/review.ts";
import type { Database } from "../../storage/database.ts";
import { Tables } from "../../storage/module.ts";
import { BRANCHES } from "../objects/names.ts";
import type { Refs } from "../objects/repository.ts";

export class StoredRefs extends Tables implements Refs {
  readonly #lock: ContentLock;
  readonly #beforeMove: (name: string, to: string) => void;

  constructor(database: Database, lock: ContentLock, beforeMove: (name: string, to: string) => void) {
    super(database);
    this.#lock = lock;
    this.#beforeMove = beforeMove;
  }

  branch(): string {
    return this.database.one<{ branch: string }>("SELECT branch FROM git").branch;
  }

  switchTo(branch: string): void {
    this.#lock.requireUnlocked();
    this.database.run("UPDATE git SET branch = ?", branch);
  }

  get(name: string): string | undefined {
    return this.database.find<{ id: string }>("SELECT id FROM git_refs WHERE name = ?", name)?.id;
  }

  all() {
    return this.database.all<{ name: string; id: string }>("SELECT name, id FROM git_refs ORDER BY name");
  }

  set(name: string, id: string | undefined): void {
    if (name === BRANCHES + this.branch()) this.#lock.requireUnlocked();
    if (id) this.#beforeMove(name, id);
    if (id) this.database.run("REPLACE INTO git_refs VALUES (?, ?)", name, id);
    else this.database.run("DELETE FROM git_refs WHERE name = ?", name);
  }

  merging(): string | undefined {
    return this.database.one<{ merging: string | null }>("SELECT merging FROM git").merging ?? undefined;
  }

  setMerging(commit: string | undefined): void {
    this.#lock.requireUnlocked();
    this.database.run("UPDATE git SET merging = ?", commit ?? null);
  }
}
