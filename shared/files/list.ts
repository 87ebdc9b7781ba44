import { z } from "zod";
import { CallError } from "../base/errors.ts";
import { globMatcher, globPrefix } from "../base/glob.ts";
import { filter } from "../base/pacer.ts";
import { pastFolder } from "../base/paths.ts";
import type { Cursor } from "../call/paging.ts";
import { type FileEntry, type Files, filesStartingWith, justAfter } from "./files.ts";
import { maxFileBytes } from "./size-rules.ts";
import { whyAbsent } from "./spelling.ts";

type ListedFile = Pick<FileEntry, "path" | "byteLength" | "version" | "mode"> & { oversize?: true };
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

export function* listFiles(files: Files, { limit, glob, folder }: ListRequest, cursor: Cursor) {
  const from = cursor.position(z.string());
  if (folder && from === undefined) requireFolder(files, folder);
  const matches = glob === undefined ? () => true : globMatcher(glob);
  const all =
    folder === undefined ? everyLevel(files, globPrefix(glob ?? ""), from) : oneLevel(files, folder, from);
  const { entries, nextCursor } = cursor.page(
    yield* filter(all, (entry) => isFolder(entry) || matches(entry.path), limit + 1),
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

/** A folder exists only while it holds a file, so an empty list would always be a mistake. */
function requireFolder(files: Files, folder: string): void {
  const [first] = filesStartingWith(files, `${folder}/`);
  if (first) return;
  const advice =
    whyAbsent(files, folder) ??
    (files.find(folder)
      ? "It is a file: read it instead."
      : 'Check its letter case, or list from the root, ".".');
  throw new CallError("FILE_NOT_FOUND", `There is no folder ${folder}. ${advice}`, {
    path: folder,
    nearPaths: [],
  });
}

const listed = ({ path, byteLength, version, mode }: FileEntry): ListedFile => ({
  path,
  byteLength,
  version,
  mode,
  ...(byteLength > maxFileBytes(path) && { oversize: true }),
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
      // The scan starts again after the subfolder, without reading what it holds.
      next = pastFolder(path);
      break;
    }
  }
}
