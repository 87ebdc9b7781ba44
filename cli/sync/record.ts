import { statSync } from "node:fs";
import { basename, join } from "node:path";
import * as z from "zod/mini";
import { sha256 } from "../../shared/hash.ts";
import type { Project } from "../client/projects.ts";
import { jsonFilesByAge, makePrivateFolder, readJson, stateFolder, writeJson } from "../storage.ts";
import { FILE_MODES, type FileState, type FileStates } from "./file-state.ts";

const StoredRecord = z.object({
  generation: z.number(),
  folderIdentity: z.string(),
  files: z.array(z.tuple([z.string(), z.object({ mode: z.enum(FILE_MODES), version: z.string() })])),
});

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
  readonly #file: string;
  readonly #subject: { generation: number; folderIdentity: string };

  constructor(root: string, { projectId, generation }: Project) {
    const { ino, birthtimeMs } = statSync(root);
    const folderIdentity = `${ino}:${birthtimeMs}`;
    this.#file = join(recordsOf(root), `${encodeURIComponent(projectId)}.json`);
    this.#subject = { generation, folderIdentity };

    // A project that was reset, or a new folder in an old one's place, did not delete the files it lacks.
    const stored = readJson(this.#file, StoredRecord);
    const applies = stored?.generation === generation && stored.folderIdentity === folderIdentity;
    this.files = new Map(applies ? stored.files : []);
  }

  agree(path: string, state: FileState | undefined): void {
    if (state) this.files.set(path, { mode: state.mode, version: state.version });
    else this.files.delete(path);
  }

  save(): void {
    makePrivateFolder(stateFolder());
    writeJson(this.#file, { ...this.#subject, files: [...this.files] });
  }
}
