// Reading a folder without following a link.
import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import {
  constants,
  existsSync,
  fstatSync,
  lstatSync,
  readFileSync,
  readlinkSync,
  readSync,
  realpathSync,
  type Stats,
} from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../../shared/base/hash.ts";
import { MiB, SECOND } from "../../../shared/base/limits.ts";
import { pathProblem } from "../../../shared/base/paths.ts";
import type { FileEntry, FileMode } from "../../../shared/files/files.ts";
import { ifPossible, withOpenFile } from "../../base/files.ts";
import { PRIVATE_MARKER } from "../../base/storage.ts";

/** No tool reads a larger file, so its hash can wait until someone asks. */
const MAX_HASHED_AT_ONCE = 8 * MiB;
/** The coarsest resolution of any file system's clock. Two changes within it may leave the same times. */
const CLOCK_RESOLUTION = 2 * SECOND;

export interface DiskFile {
  entry: FileEntry;
  stamp: string;
  /** Whether the same stamp proves the same content. */
  settled: boolean;
  /** The text that stands for this file in the manifest's hash. */
  identity: string;
}

export const stampOf = (stats: Stats | undefined): string =>
  stats ? `${stats.ino} ${stats.size} ${stats.mode} ${stats.mtimeMs} ${stats.ctimeMs}` : "";

export const statsOf = (place: string): Stats | undefined =>
  ifPossible(() => lstatSync(place, { throwIfNoEntry: false }));

export const isUsablePath = (path: string): boolean =>
  !path.includes("\\") && !path.endsWith(PRIVATE_MARKER) && !pathProblem(path);

/** Whether a folder is reached through no link and no other spelling, and is not Bondpad's own. */
export function isPlainFolder(place: string): boolean {
  return (
    ifPossible(() => realpathSync.native(`${place}/`)) === place && !existsSync(join(place, PRIVATE_MARKER))
  );
}

/** A link's content is its target. */
export function readContent(place: string, mode: FileMode): { bytes: Buffer; stamp: string } {
  if (mode === "symlink") return { bytes: readlinkSync(place, "buffer"), stamp: stampOf(statsOf(place)) };
  return withOpenFile(place, (descriptor) => ({
    bytes: readFileSync(descriptor),
    stamp: stampOf(fstatSync(descriptor)),
  }));
}

/** The file or link at a path. `known` is what was there before, and is kept if it still holds. */
export function examine(root: string, path: string, known?: DiskFile): DiskFile | undefined {
  const place = join(root, path);
  const stats = statsOf(place);
  if (!stats || !(stats.isFile() || stats.isSymbolicLink())) return undefined;
  const stamp = stampOf(stats);
  if (known?.settled && known.stamp === stamp) return known;

  const kind = stats.mode & constants.S_IXUSR ? "executable" : "file";
  const mode: FileMode = stats.isSymbolicLink() ? "symlink" : kind;
  const facts = { path, mode, updatedAt: Math.floor(stats.mtimeMs) };
  if (stats.size > MAX_HASHED_AT_ONCE) {
    let version: string | undefined;
    const entry = {
      ...facts,
      byteLength: stats.size,
      isUtf8: false,
      get version() {
        return (version ??= ifPossible(() => hashInPieces(place)) ?? sha256(stamp));
      },
    };
    return { entry, stamp, settled: true, identity: `${stamp} ${path}` };
  }
  const settled = Date.now() - stats.ctimeMs > CLOCK_RESOLUTION;
  const bytes = ifPossible(() => readContent(place, mode).bytes);
  if (!bytes) return undefined;
  const entry = { ...facts, byteLength: bytes.length, isUtf8: isUtf8(bytes), version: sha256(bytes) };
  return { entry, stamp, settled, identity: `${entry.version} ${mode} ${path}` };
}

function hashInPieces(place: string): string {
  return withOpenFile(place, (descriptor) => {
    const [hash, piece] = [createHash("sha256"), Buffer.allocUnsafe(MiB)];
    for (let length; (length = readSync(descriptor, piece)) > 0;) hash.update(piece.subarray(0, length));
    return hash.digest("hex");
  });
}
