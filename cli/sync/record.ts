import { existsSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import * as z from "zod/mini";
import { sha256 } from "../../shared/base/hash.ts";
import { FILE_MODES, sameFile } from "../../shared/files/files.ts";
import { jsonFilesByAge, makePrivateFolder, readJson, stateFolder, writeJson } from "../base/storage.ts";
import type { Project } from "../client/projects.ts";
import type { FileState, FileStates } from "../git/file-state.ts";

const CheckoutPosition = z.object({
  /** The checkout's commit at the last push or pull. Null where there was none. */
  head: z.nullable(z.string()),
  /** The furthest commit of the project's branch that the checkout has held. */
  reached: z.optional(z.string()),
});
export type CheckoutPosition = z.infer<typeof CheckoutPosition>;

const StoredRecord = z.object({
  generation: z.number(),
  folderIdentity: z.string(),
  files: z.array(z.tuple([z.string(), z.object({ mode: z.enum(FILE_MODES), version: z.string() })])),
  // The first release wrote none of these.
  position: z.optional(CheckoutPosition),
  moved: z.optional(z.array(z.string())),
  pulled: z.optional(z.array(z.string())),
  hasUnsent: z.optional(z.boolean()),
});

const Sent = z.object({ commit: z.string() });

const recordsOf = (root: string): string => join(stateFolder(), "sync", sha256(root));

/** The IDs of the projects that a folder has been synced with, the latest first. */
export function syncedProjectIds(root: string): string[] {
  return jsonFilesByAge(recordsOf(root)).map((file) => basename(file, ".json"));
}

/**
 * The state of each file when a folder and a project last agreed on it, which tells whose change a
 * difference is. A project's ID is unique across organizations, so the server's address plays no part.
 */
export class SyncRecord {
  readonly files: FileStates;
  /** The paths that the checkout's `HEAD` has changed since they were agreed on. */
  readonly moved: Set<string>;
  /** The paths whose agreed state a pull wrote, in the project's form and not in Git's. */
  readonly pulled: Set<string>;
  position: CheckoutPosition | undefined;
  /** Whether the project was told of files that were too large to push. */
  hasUnsent: boolean;
  /** Undefined if this is the first push or pull. */
  readonly savedAt: number | undefined;
  readonly #file: string;
  readonly #subject: { generation: number; folderIdentity: string };

  /** A draft has a record of its own, which begins as a copy of the project's. */
  constructor(root: string, { projectId, generation }: Project, draft?: { name: string; isNew: boolean }) {
    const { ino, birthtimeMs } = statSync(root);
    const folderIdentity = `${ino}:${birthtimeMs}`;
    const ofProject = join(recordsOf(root), `${encodeURIComponent(projectId)}.json`);
    this.#file = draft ? `${ofProject}.draft-${encodeURIComponent(draft.name)}` : ofProject;
    const source = !draft?.isNew && existsSync(this.#file) ? this.#file : ofProject;
    this.#subject = { generation, folderIdentity };

    // A project that was reset, or a new folder in an old one's place, did not delete the files it lacks.
    const stored = readJson(source, StoredRecord);
    const isCurrent = stored?.generation === generation && stored.folderIdentity === folderIdentity;
    const current = isCurrent ? stored : undefined;
    this.files = new Map(current?.files);
    this.moved = new Set(current?.moved);
    this.pulled = new Set(current?.pulled);
    this.position = current ? current.position : { head: null };
    this.hasUnsent = stored?.hasUnsent ?? false;
    this.savedAt = current && statSync(source).mtimeMs;
  }

  agree(path: string, state: FileState | undefined): void {
    this.moved.delete(path);
    this.assume(path, state);
  }

  /** Records an agreement that came about through Git, at a time that is not known. */
  assume(path: string, state: FileState | undefined): void {
    if (!sameFile(state, this.files.get(path))) this.pulled.delete(path);
    if (state) this.files.set(path, { mode: state.mode, version: state.version });
    else this.files.delete(path);
  }

  /** The last commit that a push set out to send. It lies beside the record, since that push may never save one. */
  lastSent(): string | undefined {
    return readJson(`${this.#file}.sent`, Sent)?.commit;
  }

  noteSending(commit: string): void {
    if (commit === this.lastSent()) return;
    makePrivateFolder(stateFolder());
    writeJson(`${this.#file}.sent`, { commit });
  }

  save(): void {
    makePrivateFolder(stateFolder());
    const { position, files, moved, pulled, hasUnsent } = this;
    writeJson(this.#file, {
      ...this.#subject,
      files: [...files],
      position,
      moved: [...moved],
      pulled: [...pulled],
      hasUnsent,
    });
  }
}
