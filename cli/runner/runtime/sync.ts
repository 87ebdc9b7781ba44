// Keeps a runtime's folder and the project's saved files in sync, and sends only what has changed.
//
// Both sides compare with what they last agreed on. A change on one side goes to the other. Where both
// changed a file, the saved one keeps its path, and the shell's is renamed and then saved as a new file.
import { sameFile } from "../../../shared/files/files.ts";
import { BATCH_FILES, MAX_UNSAVED, type UnsavedFile } from "../../../shared/runtime/protocol.ts";
import { errorCode } from "../../base/errors.ts";
import { Watcher } from "../../base/watcher.ts";
import type { Activity } from "./activity.ts";
import { Agreed } from "./agreed.ts";
import { PendingChanges } from "./changes.ts";
import { contentOf, type FileContent, type Folder } from "./folder.ts";
import type { Gateway } from "./gateway.ts";
import { LeftOut } from "./left-out.ts";
import { forReport, MESSAGES, type Observer, problemAt, SyncNotes } from "./notes.ts";
import { Saver } from "./saver.ts";
import type { SyncParts } from "./sync-parts.ts";
import { ToolEdits } from "./tool-edits.ts";
import { IncomingWriter } from "./writer.ts";

export class Sync {
  readonly #parts: SyncParts;
  readonly #writer: IncomingWriter;
  readonly #saver: Saver;
  #position = 0;
  #reported = JSON.stringify(forReport([], true));
  #queue: Promise<unknown> = Promise.resolve();

  constructor(folder: Folder, gateway: Gateway, activity: Activity, onChange: () => void) {
    const [agreed, watcher, notes] = [new Agreed(), new Watcher(onChange), new SyncNotes()];
    const [changes, toolEdits, leftOut] = [
      new PendingChanges(activity),
      new ToolEdits(),
      new LeftOut(folder),
    ];
    const toRefetch = new Map<string, string>();
    this.#parts = {
      folder,
      gateway,
      activity,
      agreed,
      watcher,
      notes,
      changes,
      toolEdits,
      leftOut,
      toRefetch,
    };
    this.#saver = new Saver(this.#parts, (coming) => this.#report(coming));
    this.#writer = new IncomingWriter(folder, agreed, (path, keptAs) => {
      notes.add("conflicts", keptAs, { ...problemAt(path, "conflict", MESSAGES.conflict), keptAs });
      changes.move(path, keptAs);
      watcher.touch(keptAs);
    });
  }

  /** Brings the folder up to a position in the workspace's journal, and saves what the shell has changed. */
  run(latest = 0, { thorough = false } = {}): Promise<void> {
    const { watcher, toRefetch } = this.#parts;
    const running = this.#queue.then(async () => {
      if (thorough) watcher.touch("");
      if (latest > this.#position || toRefetch.size > 0) await this.#pull();
      // After a conflict, the saved version comes and the shell's goes under its new name.
      for (let round = 0; round < 5 && (await this.#save()); round++) await this.#pull();
      await this.#report();
    });
    this.#queue = running.catch(() => {});
    return running;
  }

  /** Runs a command, and adds what was saved and not saved meanwhile. */
  async observe<T>(work: () => Promise<T>) {
    const { notes, gateway } = this.#parts;
    const observer: Observer = { saved: new Set(), noted: new Set() };
    notes.observers.add(observer);
    const result = await work().finally(() => notes.observers.delete(observer));
    const noted = notes.all().filter((note) => observer.noted.has(note));
    return {
      ...result,
      changedFiles: observer.saved.values().take(BATCH_FILES).toArray().toSorted(),
      changedCount: observer.saved.size,
      ...forReport(noted, gateway.isCurrent),
    };
  }

  /** Whether some change waits for its writer. */
  isWaiting(): boolean {
    return this.#parts.changes.isWaiting();
  }

  /** Whether some saved file is missing from the folder for lack of room. */
  isShortOfRoom(): boolean {
    return this.#parts.toRefetch.values().some((code) => code === "ENOSPC");
  }

  ignored() {
    const all = this.#parts.leftOut.list();
    return { ignored: all.slice(0, MAX_UNSAVED), ignoredCount: all.length };
  }

  /** Resolves once nothing touches the folder any more. */
  async close(): Promise<void> {
    await this.#queue;
    this.#parts.watcher.unwatch("");
  }

  #save(): Promise<boolean> {
    const { activity } = this.#parts;
    activity.poll();
    const polledAt = performance.now();
    this.#writer.reviewReplaced(activity);
    return this.#saver.save(polledAt);
  }

  async #pull(): Promise<void> {
    const { gateway, folder, activity } = this.#parts;
    const toRefetch = [...this.#parts.toRefetch.keys()];
    for (let more = true; more || toRefetch.length > 0;) {
      const pulled = await gateway.pull({ after: this.#position, again: toRefetch.splice(0, BATCH_FILES) });
      folder.requireExists();
      activity.poll();
      for (const { path, file } of pulled.files)
        this.#write(path, file ? contentOf(file.mode, Buffer.from(file.content, "base64")) : undefined);
      ({ position: this.#position, more } = pulled);
    }
    this.#saver.retryRefused();
  }

  #write(path: string, file: FileContent | undefined): void {
    const { agreed, toRefetch, notes, changes, toolEdits, activity, watcher, folder } = this.#parts;
    try {
      const isNews = !sameFile(file, agreed.get(path)) && toRefetch.get(path) !== "denied";
      const wasDeleted = agreed.get(path) !== undefined && !folder.stateOf(path);
      const old = this.#writer.write(path, file);
      if (file && wasDeleted) {
        const note = { ...problemAt(path, "conflict", MESSAGES.undeleted), version: file.version };
        notes.mark(path, note, folder.stateOf(path)?.stamp);
      }
      if (isNews) {
        toolEdits.note(path, old, file, activity.live());
        changes.early.delete(path);
        notes.takenBack.delete(path);
      }
      changes.forget(path);
      toRefetch.delete(path);
      notes.problems.delete(path);
      watcher.touchNearestWatched(path);
    } catch (error) {
      const code = errorCode(error);
      if (!code) throw error;
      toRefetch.set(path, code);
      const cause = code === "ENOSPC" ? "is full. Delete some build output" : `cannot take it (${code})`;
      const message = `The saved file is not in the runtime's folder, which ${cause}.`;
      notes.add("problems", path, problemAt(path, "not_written", message));
    }
  }

  /** `coming` are marks of files about to be saved. They go first, so that no crash leaves such a file unmarked. */
  async #report(coming: UnsavedFile[] = []): Promise<void> {
    const { notes, folder, gateway } = this.#parts;
    for (const path of notes.conflicts.keys()) if (!folder.stateOf(path)) notes.conflicts.delete(path);
    const early = this.#saver.reviewMarks();
    const report = forReport([...notes.all(), ...coming, ...early], gateway.isCurrent);
    if (JSON.stringify(report) === this.#reported) return;
    await gateway.report(report);
    this.#reported = JSON.stringify(report);
  }
}
