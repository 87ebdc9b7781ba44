import { collect, type Work } from "../base/pacer.ts";
import { comparePaths } from "../base/paths.ts";
import type { FileEntry, Files } from "./files.ts";

/** The same files with their list in memory, for one call that goes through it often and changes nothing. */
export function* withCachedListing(files: Files): Work<Files> {
  const entries = yield* collect(files.scan(""));
  function position(path: string): number {
    let [low, high] = [0, entries.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (comparePaths(entries[middle]?.path ?? "", path) < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }
  function find(path: string): FileEntry | undefined {
    const entry = entries[position(path)];
    if (entry?.path === path) return entry;
    return files.isIgnored ? files.find(path) : undefined;
  }
  return {
    scan: (from) => entries.slice(position(from)),
    find,
    manifestVersion: () => files.manifestVersion(),
    usage: () => files.usage(),
    countIn: (folder) => files.countIn(folder),
    namesakes: (path) => files.namesakes(path),
    isIgnored: files.isIgnored?.bind(files),
    bytes: (file, start, end) => files.bytes(file, start, end),
    text: (file, start, end) => files.text(file, start, end),
    commit() {
      throw new TypeError("Listed files cannot change");
    },
  };
}
