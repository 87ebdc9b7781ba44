// Finding what the shell has changed.
import { posix } from "node:path";
import { formatBytes } from "../../../shared/base/limits.ts";
import {
  ancestors,
  fileName,
  MAX_PATH_BYTES,
  normalizePath,
  pathProblem,
} from "../../../shared/base/paths.ts";
import { formatCount } from "../../../shared/base/text.ts";
import { sameFile } from "../../../shared/files/files.ts";
import { maxFileBytes } from "../../../shared/files/size-rules.ts";
import { ignoreMatcher, MAX_IGNORE_BYTES } from "../../../shared/git/objects/ignore.ts";
import { MAX_OBJECT_BYTES } from "../../../shared/git/wire/pack.ts";
import type { UnsavedFile } from "../../../shared/runtime/protocol.ts";
import { errorCode } from "../../base/errors.ts";
import type { FileContent } from "./folder.ts";
import { problemAt } from "./notes.ts";
import type { SyncParts } from "./sync-parts.ts";

/** Twice as many files as a workspace can hold. */
const MAX_SCANNED = 100_000;

export type ScanResult = { path: string } & (
  | { file: FileContent | undefined }
  | { problem: UnsavedFile }
  | { unchanged: true }
);

export class ChangeScan {
  readonly #parts: SyncParts;
  readonly #isIgnored: (path: string) => boolean;
  /** The paths to read, each with its stamp if it was listed. */
  readonly #candidates = new Map<string, string | undefined>();
  readonly #problems: UnsavedFile[] = [];

  /** `copies` are the shell's sides of conflicts, which no `.gitignore` keeps from being saved. */
  constructor(parts: SyncParts, touched: string[], copies: string[]) {
    this.#parts = parts;
    const isCovered = ignoreMatcher((path) => {
      const found = this.#tryRead(path, () => parts.folder.read(path, MAX_IGNORE_BYTES));
      return typeof found === "object" && found.mode !== "symlink" ? found.bytes.toString() : undefined;
    });
    this.#isIgnored = (path) => !copies.includes(path) && isCovered(path);
    for (const path of copies) this.#candidates.set(path, undefined);
    const scopes = new Set(touched);
    for (const scope of scopes.has("") ? [""] : scopes)
      if (!ancestors(scope).some((above) => scopes.has(above))) this.#gather(scope);
  }

  /** Each file is read only as it is asked for. What is gone comes first, since that frees room and paths. */
  *results(): Generator<ScanResult> {
    for (const problem of this.#problems) yield { path: problem.path, problem };
    const later = [];
    for (const [path, stamp] of this.#candidates) {
      const agreed = this.#parts.agreed.get(path);
      if (stamp !== undefined && stamp === agreed?.stamp) continue;
      // With a limit of nothing, this reads no content.
      const found = agreed && this.#tryRead(path, () => this.#parts.folder.read(path, 0));
      if (agreed && agreed.mode !== "submodule" && (found === "absent" || found === "folder"))
        yield { path, file: undefined };
      else later.push(path);
    }
    for (const path of later) yield this.#examine(path);
  }

  #gather(scope: string): void {
    if (this.#parts.watcher.watches(scope)) this.#parts.watcher.unwatch(scope);
    // A file's absence from a listing proves nothing, so each that is agreed on is looked for by name.
    for (const path of this.#parts.agreed.within(scope)) this.#candidates.set(path, undefined);
    if (scope !== "") this.#candidates.set(scope, undefined);
    this.#walk(scope);
  }

  #walk(folder: string): void {
    const isSkipped = !this.#parts.agreed.hasFolder(folder) && this.#isSkipped(`${folder}/`);
    // A path that was touched is walked whatever it is.
    if (!isSkipped || this.#parts.folder.stateOf(folder)?.isFolder)
      this.#parts.leftOut.set(folder, isSkipped);
    if (isSkipped) return;
    if (this.#candidates.size > MAX_SCANNED || folder.length > MAX_PATH_BYTES) {
      const message = `It is too deep, or the folder holds over ${formatCount(MAX_SCANNED)} files. Cover build output in .gitignore.`;
      this.#problems.push(problemAt(folder, "refused", message));
      return;
    }
    const entries = this.#tryRead(folder, () =>
      this.#parts.folder.within(folder, (place) => {
        this.#parts.watcher.watch(folder, place);
        return this.#parts.folder.list(place);
      }),
    );
    for (const { name, isFolder, stamp } of entries ?? []) {
      const path = folder ? `${folder}/${name}` : name;
      if (isFolder) this.#walk(path);
      else this.#candidates.set(path, stamp);
    }
  }

  #isSkipped(path: string): boolean {
    const inSubmodule = ancestors(path).some((above) => this.#parts.agreed.get(above)?.mode === "submodule");
    return inSubmodule || /(?:^|\/)\.git(?:\/|$)/i.test(path) || this.#isIgnored(path);
  }

  #examine(path: string): ScanResult {
    const agreed = this.#parts.agreed.get(path);
    const unchanged = { path, unchanged: true } as const;
    const problem = (reason: UnsavedFile["reason"], message: string) => ({
      path,
      problem: problemAt(path, reason, message),
    });
    if (agreed?.mode === "submodule") return unchanged;
    if (!agreed && this.#isSkipped(path)) {
      if (this.#parts.folder.stateOf(path)?.isFolder === false) this.#parts.leftOut.set(path, true);
      return unchanged;
    }
    const isGarbled = !agreed && path.includes("\ufffd");
    const found = this.#tryRead(path, () =>
      this.#parts.folder.read(path, agreed ? MAX_OBJECT_BYTES : maxFileBytes(path)),
    );
    if (found === undefined)
      return problem("unreadable", "The runner may not read it. Give it back its permissions.");
    if (found === "folder" || (found === "absent" && !isGarbled))
      return agreed ? { path, file: undefined } : unchanged;
    this.#parts.leftOut.set(path, false);
    if (found === "absent" || pathProblem(path) || normalizePath(path) !== path)
      return problem("invalid_path", "No saved file can have this name. Rename it.");
    if (found === "special") return problem("unreadable", "It is a pipe, a socket or a device, not a file.");
    if (agreed && found !== "too large" && sameFile(found, agreed)) {
      agreed.stamp = this.#candidates.get(path);
      agreed.state = found.state;
      return unchanged;
    }
    if (found === "too large" || found.bytes.length > maxFileBytes(path))
      return problem(
        "too_large",
        `It is over this path's limit of ${formatBytes(maxFileBytes(path))}, and stays in the runtime's folder only. Make it smaller, or cover it in .gitignore.`,
      );
    if (found.mode === "symlink" && pointsOut(path, found.bytes.toString()))
      return problem(
        "link_outside",
        "It is a link that points out of the workspace, and is not saved. Copy what it points to, or make it relative.",
      );
    return { path, file: found };
  }

  #tryRead<T>(path: string, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (!errorCode(error)) throw error;
      if (!this.#candidates.has(path) && fileName(path) !== ".gitignore")
        this.#problems.push(
          problemAt(path, "unreadable", "The runner may not read this folder. Give it back its permissions."),
        );
      return undefined;
    }
  }
}

const pointsOut = (path: string, target: string) =>
  target.startsWith("/") || /^\.\.(?:\/|$)/.test(posix.join(posix.dirname(path), target));
