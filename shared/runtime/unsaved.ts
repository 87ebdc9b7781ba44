// What the tools report about files that a runtime has not saved, or has saved in a state that may be wrong.
import { z } from "zod";
import { KiB } from "../base/limits.ts";
import { takeFitting } from "../base/response-budget.ts";
import type { Files } from "../files/files.ts";
import type { Database } from "../storage/database.ts";
import { Tables } from "../storage/module.ts";
import { MAX_UNSAVED, unsavedFile, type UnsavedFile } from "./protocol.ts";

const report = z.object({
  unsaved: z.array(unsavedFile),
  unsavedCount: z.int(),
  /** The files that Git's ignore rules kept from being saved, as of the last stop. */
  ignored: z.array(z.string()).default([]),
  /** Null if the runner is too old to say. */
  ignoredCount: z.int().nullable().default(0),
});
type Report = z.output<typeof report>;

const stored = z.union([
  report.extend({
    /** The last report of the folder that the last start replaced. */
    earlier: report.optional(),
    /** Warnings about saved files, which are kept after the folder is gone. */
    marks: z.array(unsavedFile).default([]),
  }),
  z.array(unsavedFile).transform((unsaved) => ({ ...listing(unsaved), earlier: undefined, marks: [] })),
]);

const listing = (unsaved: UnsavedFile[]): Report => ({
  unsaved,
  unsavedCount: unsaved.length,
  ignored: [],
  ignoredCount: 0,
});

export const leftBehindFields = {
  unsaved: z.array(unsavedFile).optional(),
  unsavedCount: z.int().optional(),
  ignored: z.array(z.string()).optional(),
  ignoredCount: z.int().optional(),
  notice: z.string().optional(),
};

export class Unsaved extends Tables {
  readonly #files: Files;

  constructor(database: Database, files: Files) {
    super(database);
    this.#files = files;
  }

  update(part: Partial<z.output<typeof stored>>): void {
    this.database.run("UPDATE runtime SET unsaved = ?", JSON.stringify({ ...this.#read(), ...part }));
  }

  /** Starts the report for a fresh folder, and remembers what the last one lost. */
  startAfresh(): void {
    const now = this.#read();
    const marks = this.#unresolved([...now.unsaved, ...now.marks].filter(({ version }) => version));
    const lost = now.unsaved.filter(
      ({ version, keptAs, reason }) => !version && !keptAs && reason !== "not_written",
    );
    const unsavedCount = now.unsavedCount - now.unsaved.length + lost.length;
    const { ignored, ignoredCount } = now;
    this.update({
      ...listing([]),
      marks: marks.slice(0, MAX_UNSAVED),
      earlier: { unsaved: lost, unsavedCount, ignored, ignoredCount },
    });
  }

  current(budget = 64 * KiB) {
    const { unsaved, unsavedCount, marks } = this.#read();
    const unresolved = this.#unresolved([...unsaved, ...marks]);
    return {
      unsaved: takeFitting(unresolved, Infinity, budget).taken,
      unsavedCount: unsavedCount - unsaved.length + unresolved.length,
    };
  }

  /** What a stopped or failed runtime has not saved. */
  leftInFolder(isKept: boolean) {
    const { ignored, ignoredCount } = this.#read();
    const notice = isKept
      ? "The files in unsaved and ignored are not saved as the runtime's folder has them. runtime.resume has that folder for a day at most, and runtime.start discards it."
      : "The files in unsaved and ignored were not saved as the runtime's folder had them, and that folder is gone.";
    return withNotice({ ...this.current(32 * KiB), ignored, ignoredCount }, notice);
  }

  /** What the last start discarded. */
  discarded() {
    const notice =
      "The files in unsaved and ignored were only in the last runtime's folder, which is gone. workspace.changes.undo brings back saved files that a shell moved or deleted.";
    return withNotice(this.#read().earlier ?? listing([]), notice);
  }

  /**
   * The entries that still apply. A conflict ends when the shell's copy is gone, and a warning when the file
   * has another version.
   */
  #unresolved(notes: UnsavedFile[]): UnsavedFile[] {
    const files = this.#files;
    return notes.filter(({ path, keptAs, version }) =>
      keptAs
        ? (files.find(keptAs) ?? files.countIn(keptAs) > 0)
        : !version || files.find(path)?.version === version,
    );
  }

  #read(): z.output<typeof stored> {
    return stored.parse(
      JSON.parse(this.database.one<{ unsaved: string }>("SELECT unsaved FROM runtime").unsaved),
    );
  }
}

function withNotice({ unsaved, unsavedCount, ignored, ignoredCount }: Report, notice: string) {
  const caveat =
    ignoredCount === null &&
    "The runner is too old to list ignored files, which are not saved, or to tell a half-written file from a whole one. Upgrade it.";
  const notices = [unsavedCount + (ignoredCount ?? 0) > 0 && notice, caveat].filter(Boolean);
  return {
    ...(unsavedCount > 0 && { unsaved: takeFitting(unsaved, Infinity, 32 * KiB).taken, unsavedCount }),
    ...(ignoredCount !== null &&
      ignoredCount > 0 && { ignored: takeFitting(ignored, Infinity, 8 * KiB).taken, ignoredCount }),
    ...(notices.length > 0 && { notice: notices.join(" ") }),
  };
}
