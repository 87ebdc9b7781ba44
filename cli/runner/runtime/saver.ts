// Takes what the shells have changed to the workspace, each file once it is whole.
import { clip, formatCount } from "../../../shared/base/text.ts";
import {
  BATCH_BYTES,
  BATCH_FILES,
  type ShellChange,
  type UnsavedFile,
} from "../../../shared/runtime/protocol.ts";
import type { Shell } from "./activity.ts";
import type { AgreedFile } from "./agreed.ts";
import { isOld, isUnderWay, likeliestWriter, type PendingChange } from "./changes.ts";
import type { FileContent } from "./folder.ts";
import { MESSAGES, problemAt } from "./notes.ts";
import { ChangeScan, type ScanResult } from "./scan.ts";
import type { SyncParts } from "./sync-parts.ts";

interface Outgoing {
  path: string;
  file: FileContent | undefined;
  change: PendingChange;
  /** Set when a partly saved file is taken back: the version to restore, or null for no file. */
  backTo?: AgreedFile | null;
}

/** No saved file has this version, so a change that starts from it is a conflict. */
const UNSEEN = { version: "unseen", mode: "file" } as const;

const nameOf = (file: AgreedFile | undefined) => (file ? { version: file.version, mode: file.mode } : null);

export class Saver {
  readonly #parts: SyncParts;
  readonly #announce: (marks: UnsavedFile[]) => Promise<void>;
  /** When the processes were polled, before the last round that was finished. */
  #since = 0;
  #lastRoundAt = Date.now();
  /** Whether the folder must be brought up to date, and looked at again. */
  #again = false;

  constructor(parts: SyncParts, announce: (marks: UnsavedFile[]) => Promise<void>) {
    this.#parts = parts;
    this.#announce = announce;
  }

  /** Runs one round of saving. Returns true if a pull and another round are needed. */
  async save(polledAt: number): Promise<boolean> {
    const { folder, watcher, notes, changes, activity, agreed, toRefetch } = this.#parts;
    for (const path of changes.due((each) => notes.conflicts.has(each))) watcher.touch(path);
    const [startedAt, interrupted] = [Date.now(), new Set(activity.interrupted)];
    const touched = await watcher.take();
    folder.requireExists();
    this.#again = false;
    try {
      notes.forgetProblemsIn(touched);
      const copies = [...notes.conflicts.keys()].filter((path) => !agreed.get(path));
      let [batch, bytes]: [ScanResult[], number] = [[], 0];
      for (const result of new ChangeScan(this.#parts, touched, copies).results()) {
        if (toRefetch.has(result.path)) continue;
        const size = "file" in result ? (result.file?.bytes.length ?? 0) : 0;
        if (batch.length === BATCH_FILES || bytes + size > BATCH_BYTES) {
          await this.#take(batch);
          [batch, bytes] = [[], 0];
        }
        if ("unchanged" in result) changes.forget(result.path);
        else batch.push(result);
        bytes += size;
      }
      await this.#take(batch);
    } catch (error) {
      // What may have been saved is sent again, which the workspace takes as no change.
      watcher.touch("");
      throw error;
    }
    if (touched.length > 0) this.#noteMoves();
    // Each change that waits is a problem too. The others went with a folder that was moved.
    if (!this.#again) changes.keepOnly((path) => notes.problems.has(path));
    changes.remember(activity.ranSince(this.#since));
    for (const inode of interrupted) activity.interrupted.delete(inode);
    activity.forget(polledAt);
    [this.#since, this.#lastRoundAt] = [polledAt, startedAt];
    return this.#again;
  }

  /** Tries the refused files again, since the project may have room for them now. */
  retryRefused(): void {
    const { notes, watcher } = this.#parts;
    for (const [path, { reason }] of notes.problems) if (reason === "refused") watcher.touch(path);
  }

  /** Brings the lasting marks up to date, and gives those of the files whose writers still run. */
  reviewMarks(): UnsavedFile[] {
    const { notes, changes, folder } = this.#parts;
    const marks = [];
    for (const [path, early] of changes.early) {
      if (!early.isInDoubt || notes.conflicts.has(path)) continue;
      const { version, state } = early.saved;
      if (early.jobs.some(({ wasCutOff }) => wasCutOff) && !isOld(early)) {
        notes.mark(path, markOf(path, "doubtful", version), state?.stamp);
        if (state) changes.markDoubtful(state);
      } else if (isUnderWay(early)) marks.push(markOf(path, "early", version));
      if (!isUnderWay(early)) early.isInDoubt = false;
    }
    changes.expire();
    for (const [path, { stamp }] of notes.marks)
      if (!changes.get(path) && folder.stateOf(path)?.stamp !== stamp) notes.marks.delete(path);
    return marks;
  }

  /** The processes are polled after the files were read, so a file that is now closed and unchanged was read whole. */
  async #take(results: ScanResult[]): Promise<void> {
    if (results.length === 0) return;
    const { activity, changes, folder, notes, toRefetch } = this.#parts;
    folder.requireExists();
    activity.poll();
    const [ran, isFull] = [activity.ranSince(this.#since), folder.isFull()];
    const outgoing: Outgoing[] = [];
    for (const result of results) {
      const { path } = result;
      const file = "file" in result ? result.file : undefined;
      const found = folder.stateOf(path);
      const state = found?.isFolder ? undefined : found;
      const change = changes.note(path, state, ran);
      if (
        state &&
        (activity.interrupted.has(state.inode) || (isFull && state.writtenAt >= this.#lastRoundAt))
      )
        changes.markUnfinished(state);
      const hasMovedOn = "file" in result && file?.state?.stamp !== state?.stamp;
      const judged = changes.judge(change, notes.conflicts.has(path));
      const verdict = (change.verdict = hasMovedOn && judged !== "denied" ? "writing" : judged);
      if (state && verdict === "unfinished") changes.markUnfinished(state);
      if (state && verdict === "doubtful") changes.markDoubtful(state);

      let problem = "problem" in result ? result.problem : undefined;
      if (verdict === "denied" && (state || !problem)) {
        folder.remove(path);
        this.#parts.agreed.set(path, undefined);
        changes.forget(path);
        toRefetch.set(path, "denied");
        notes.takenBack.set(path, problemAt(path, "refused", MESSAGES.denied));
        this.#again = true;
        continue;
      }
      if (verdict === "writing") problem ??= problemAt(path, "writing", MESSAGES.writing);
      if (verdict === "unfinished") problem ??= problemAt(path, "incomplete", MESSAGES.unfinished);
      if (verdict === "tainted") problem ??= problemAt(path, "incomplete", MESSAGES.tainted);
      if (!problem) outgoing.push({ path, file, change });
      else {
        notes.add("problems", path, problem);
        change.isHeldBack = verdict !== "writing";
        if (problem.reason === "too_large" || verdict === "unfinished")
          outgoing.push(...this.#withdrawal(path, change));
      }
    }
    await this.#sendAll(outgoing);
  }

  async #sendAll(outgoing: Outgoing[]): Promise<void> {
    const marks = outgoing.flatMap(({ path, file, change: { verdict } }) =>
      file && (verdict === "early" || verdict === "doubtful") ? markOf(path, verdict, file.version) : [],
    );
    if (marks.length > 0) await this.#announce(marks);
    const groups = Map.groupBy(outgoing, ({ change }) => likeliestWriter(change)?.unit);
    for (const [unit, group] of groups) await this.#send(group, unit);
  }

  /** A saved version that turns out to be the start of a file that cannot be saved is taken back. */
  #withdrawal(path: string, change: PendingChange): Outgoing[] {
    const { gateway, changes } = this.#parts;
    const early = this.#startOf(path);
    if (!early || (change.verdict === "unfinished" && !early.jobs.some((job) => change.jobs.has(job))))
      return [];
    if (gateway.isCurrent || !early.before)
      return [{ path, file: undefined, change, backTo: early.before ?? null }];
    changes.early.delete(path);
    this.#parts.notes.mark(path, markOf(path, "early", early.saved.version), change.state?.stamp);
    return [];
  }

  /** The early save that the folder's file begins with. */
  #startOf(path: string) {
    const { changes, folder } = this.#parts;
    const early = changes.early.get(path);
    return early && folder.beginsWith(path, early.saved) ? early : undefined;
  }

  async #send(group: Outgoing[], unit: string | undefined): Promise<void> {
    const { agreed, toolEdits, gateway, notes, watcher } = this.#parts;
    const shells = new Set<Shell>(
      group.flatMap(({ change }) =>
        [likeliestWriter(change) ?? [], ...change.jobs].flat().map(({ shell }) => shell),
      ),
    );
    const lostUpdates = group.map(({ path, file, change, backTo }) =>
      backTo === undefined ? toolEdits.judge(path, file, change.jobs) : undefined,
    );
    const changes = group.map(({ path, file, backTo }, at): ShellChange => ({
      path,
      base: lostUpdates[at] === "unseen" ? UNSEEN : nameOf(agreed.get(path)),
      file: file ? { mode: file.mode, content: file.bytes.toString("base64") } : null,
      ...(backTo && { backTo: { version: backTo.version, mode: backTo.mode } }),
    }));
    const answer = await gateway.save(changes, [...shells], unit);
    if (!answer) {
      // Everything, since a program that was ended may have written without an event.
      watcher.touch("");
      this.#again = true;
      return;
    }
    const [conflicts, refused] = [
      new Set(answer.conflicts),
      new Map(answer.refused.map((each) => [each.path, each])),
    ];
    const withdrawals = [];
    for (const [at, each] of group.entries()) {
      const { path, change, backTo } = each;
      const refusal = refused.get(path);
      if (conflicts.has(path)) this.#again = true;
      else if (backTo !== undefined) this.#withdrawn(each, refusal === undefined);
      else if (refusal) {
        notes.add("problems", path, refusal);
        change.isHeldBack = true;
        withdrawals.push(...this.#withdrawal(path, change));
      } else this.#saved(each, lostUpdates[at] === "reverted");
    }
    if (withdrawals.length > 0) await this.#send(withdrawals, unit);
    if (group.some(({ file, backTo }) => !file && backTo === undefined)) this.retryRefused();
  }

  #withdrawn({ path, backTo }: Outgoing, isDone: boolean): void {
    const { agreed, changes, notes } = this.#parts;
    const part = agreed.get(path);
    changes.early.delete(path);
    notes.marks.delete(path);
    if (isDone) agreed.set(path, backTo ?? undefined);
    else if (part) notes.mark(path, markOf(path, "early", part.version), undefined);
  }

  #saved({ path, file, change }: Outgoing, hasReverted: boolean): void {
    const { agreed, changes, notes, watcher, toolEdits } = this.#parts;
    const old = agreed.get(path);
    const start = this.#startOf(path);
    if (!file && old?.state) this.#parts.leftOut.deleted(path, old.state);
    agreed.set(path, file);
    changes.saved(
      path,
      start?.jobs.some((job) => job.kind !== "command") ? start.before : old,
      agreed.get(path),
    );
    toolEdits.superseded(path);
    notes.takenBack.delete(path);
    notes.marks.delete(path);
    if (file && (hasReverted || change.verdict === "doubtful") && !notes.conflicts.has(path))
      notes.mark(path, markOf(path, hasReverted ? "reverted" : "doubtful", file.version), file.state?.stamp);
    if (notes.conflicts.has(path)) watcher.touchNearestWatched(path);
    for (const { saved } of notes.observers) saved.add(path);
  }

  #noteMoves(): void {
    const { leftOut, notes, agreed } = this.#parts;
    const moved = leftOut.moved((path) => agreed.get(path) !== undefined);
    for (const [place, paths] of moved) {
      const more = paths.length > 1 ? ` and ${formatCount(paths.length - 1)} more` : "";
      const message = `It is ignored, so it is not saved, and ${clip(paths[0] ?? "", 200)}${more} left the saved files by moving there. Move it back, or bring the saved files back with workspace.changes.undo.`;
      if (notes.moves.get(place)?.message !== message)
        notes.add("moves", place, problemAt(place, "ignored", message));
    }
    for (const place of notes.moves.keys()) if (!moved.has(place)) notes.moves.delete(place);
  }
}

const markOf = (path: string, kind: "early" | "doubtful" | "reverted", version: string): UnsavedFile => ({
  ...problemAt(path, kind === "reverted" ? "replaced" : "incomplete", MESSAGES[kind]),
  version,
});
