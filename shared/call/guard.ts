import { z } from "zod";
import { CallError, projectNotFound } from "../base/errors.ts";
import type { Database } from "../storage/database.ts";
import { Tables } from "../storage/module.ts";
import type { WorkspaceState } from "./messages.ts";

export interface GuardRecord extends WorkspaceState {
  /** Rises with every NDA flip and every new generation. */
  changes: number;
}

/** The guard's record when a longer call began. Its later parts are refused if that has changed since. */
export const since = z.object({ generation: z.int(), changes: z.int() });
export type Since = z.output<typeof since>;

/** Whether the project is locked, and when in the guard's history that was so. */
export type LockRecord = Since & { locked: boolean };

const flag = z.literal([0, 1]);
const storedRecord = z.object({
  generation: z.int().min(1),
  protected: flag,
  locked: flag,
  changes: z.int(),
  deleted: flag,
});

/** The NDA record and the generation. They live beside the files, so no call slips between check and read. */
export class Guard extends Tables {
  readonly #stored: () => z.output<typeof storedRecord>;

  constructor(database: Database) {
    super(database);
    this.#stored = database.remember(() => readRecord(database));
  }

  read(): GuardRecord {
    const { deleted, changes } = this.#stored();
    if (deleted) throw projectNotFound();
    return { ...this.state(), changes };
  }

  /** What `projects.get` shows, also while the project is being deleted. */
  state(): WorkspaceState {
    const stored = this.#stored();
    return { generation: stored.generation, ndaProtected: stored.protected === 1 };
  }

  lock(): LockRecord {
    const { locked, generation, changes } = this.#stored();
    return { locked: locked === 1, generation, changes };
  }

  /** Whether events and files may leave the workspace outside a call. */
  isOpen(): boolean {
    const stored = this.#stored();
    return !stored.protected && !stored.deleted;
  }

  /** Throws if the project is under NDA protection, or is at another generation. */
  check(generation: number | undefined): GuardRecord {
    if (this.read().ndaProtected) {
      throw ndaProtected("This project is under NDA protection, so no tool can use its content.");
    }
    return this.checkGeneration(generation);
  }

  /** Throws if the workspace is at another generation. Without a `generation`, any is accepted. */
  checkGeneration(generation: number | undefined): GuardRecord {
    const record = this.read();
    if (generation === undefined || generation === record.generation) return record;
    throw new CallError(
      "GENERATION_CONFLICT",
      `This workspace is at generation ${record.generation}, not ${generation}. List its files again, and start from what they are now.`,
      { generation: record.generation },
    );
  }

  /** Checks again before a result leaves. It also catches protection that was on only for a moment. */
  checkUnchanged(first: Since): void {
    if (this.check(first.generation).changes === first.changes) return;
    throw ndaProtected("This project was under NDA protection during the call, so its result is withheld.");
  }

  setProtected(value: boolean): void {
    this.database.run(
      "UPDATE guard SET protected = ?1, changes = changes + 1 WHERE protected IS NOT ?1",
      Number(value),
    );
  }

  setLocked(value: boolean): void {
    this.database.run(
      "UPDATE guard SET locked = ?1, changes = changes + 1 WHERE locked IS NOT ?1",
      Number(value),
    );
  }

  nextGeneration(above = 0): void {
    this.database.run("UPDATE guard SET generation = max(generation, ?) + 1, changes = changes + 1", above);
  }

  markDeleted(): void {
    this.database.run("UPDATE guard SET deleted = 1");
  }

  isDeleted(): boolean {
    return this.database.has("SELECT 1 FROM guard WHERE deleted = 1");
  }
}

function readRecord(database: Database) {
  try {
    return storedRecord.parse(database.one("SELECT * FROM guard"));
  } catch {
    throw new CallError(
      "NDA_PROTECTION_UNVERIFIED",
      "This project's NDA record cannot be read, so its content is withheld. Try again, then tell the operator.",
    );
  }
}

function ndaProtected(cause: string): CallError {
  return new CallError("NDA_PROJECT_PROTECTED", `${cause} A project owner controls that in the console.`);
}
