import { z } from "zod";
import type { Cursor } from "../continuation.ts";
import { globMatcher, globPrefix } from "../glob.ts";
import { pastFolder } from "../paths.ts";
import { type FileEntry, type Files, filesStartingWith, justAfter } from "./files.ts";

type ListedFile = Pick<FileEntry, "path" | "byteLength" | "version" | "mode">;
type ListedFolder = { path: string; fileCount: number };
type Listed = ListedFile | ListedFolder;

interface ListRequest {
  limit: number;
  glob?: string;
  folder?: string;
}

const isFolder = (entry: Listed) => "fileCount" in entry;
const isFile = (entry: Listed) => "version" in entry;

/** Where the listing goes on after an entry. A cursor holds this, so writes between pages shift nothing. */
const following = (entry: Listed) => (isFolder(entry) ? pastFolder(entry.path) : justAfter(entry.path));

export function listFiles(files: Files, { limit, glob, folder }: ListRequest, cursor: Cursor) {
  const from = cursor.position(z.string());
  const matches = glob === undefined ? () => true : globMatcher(glob);
  const all =
    folder === undefined ? everyLevel(files, globPrefix(glob ?? ""), from) : oneLevel(files, folder, from);
  const { entries, nextCursor } = cursor.page(
    all.filter((entry) => isFolder(entry) || matches(entry.path)),
    limit,
    following,
  );
  return {
    files: entries.filter(isFile),
    ...(folder !== undefined && { folders: entries.filter(isFolder) }),
    manifestVersion: files.manifestVersion(),
    nextCursor,
  };
}

const listed = ({ path, byteLength, version, mode }: FileEntry): ListedFile => ({
  path,
  byteLength,
  version,
  mode,
});

function* everyLevel(files: Files, prefix: string, from: string | undefined): Generator<Listed> {
  for (const file of filesStartingWith(files, prefix, from)) yield listed(file);
}

function* oneLevel(files: Files, folder: string, from: string | undefined): Generator<Listed> {
  const prefix = folder === "" ? "" : `${folder}/`;
  for (let next: string | undefined = from ?? prefix; next !== undefined;) {
    const scan: Iterable<FileEntry> = filesStartingWith(files, prefix, next);
    next = undefined;
    for (const file of scan) {
      const slash = file.path.indexOf("/", prefix.length);
      if (slash === -1) {
        yield listed(file);
        continue;
      }
      const path = file.path.slice(0, slash);
      yield { path, fileCount: files.countIn(path) };
      // The scan starts anew past the subfolder, without visiting what it holds.
      next = pastFolder(path);
      break;
    }
  }
}
