import { type CacheSection, isolateCache } from "../../base/isolate-cache.ts";
import { MiB } from "../../base/limits.ts";
import type { FileEntry } from "../../files/files.ts";
import type { Sources } from "../../sources/design-files.ts";
import type { Outlines } from "../../sources/outlines.ts";
import { sourceText } from "../../sources/source-text.ts";

/** Gives a reader whose results, which must be plain data, are kept by file version as outlines are. */
export function cachedReader<Facts extends object>(read: (text: string) => Facts) {
  const cacheSection = isolateCache<Facts>({
    maxSize: MiB,
    sizeCalculation: (facts) => 100 + JSON.stringify(facts).length,
  });
  const caches = new WeakMap<Outlines, CacheSection<Facts>>();
  return ({ files, outlines }: Sources, file: FileEntry): Facts => {
    const cache = caches.get(outlines) ?? cacheSection();
    caches.set(outlines, cache);
    // It is copied, since a slice of the text would keep all of that in memory.
    return (
      cache.get(file.version) ??
      cache.keep(file.version, structuredClone(read(sourceText(files.bytes(file)))))
    );
  };
}

/** The first group of each match. */
export const captures = (text: string, pattern: RegExp): string[] => [
  ...new Set(Array.from(text.matchAll(pattern), ([, name = ""]) => name)),
];
