// Sources over the size that is read whole, such as netlists. The choice reads each one condensed, and the job gets it whole.
import { Buffer } from "node:buffer";
import { anyPathMatcher } from "../../base/glob.ts";
import { type CacheSection, isolateCache } from "../../base/isolate-cache.ts";
import { formatBytes, MiB } from "../../base/limits.ts";
import { filter, type Work } from "../../base/pacer.ts";
import type { FileEntry, Files } from "../../files/files.ts";
import { MAX_TEXT_BYTES } from "../../files/size-rules.ts";
import { MAX_OBJECT_BYTES } from "../../git/wire/pack.ts";
import { condense } from "../../rtl/condense.ts";
import type { Sources } from "../../sources/design-files.ts";
import type { Outlines } from "../../sources/outlines.ts";
import { isListableFile, sourceText } from "../../sources/source-text.ts";

/** The most bytes that are read of all large sources together. */
const MAX_READ_BYTES = 64 * MiB;
const MAX_CONDENSED_LENGTH = 2 * MiB;
const MAX_HELD_BYTES = 8 * MiB;
/** The caches of outlines and mentions go by version, and must not take one text for the other. */
const MARK = " condensed";

interface Condensed {
  bytes: Buffer | undefined;
}

const cacheSection = isolateCache<Condensed>({
  maxSize: MAX_HELD_BYTES,
  sizeCalculation: ({ bytes }) => 1000 + (bytes?.length ?? 0),
});
const caches = new WeakMap<Outlines, CacheSection<Condensed>>();

export const isCondensed = ({ version }: FileEntry): boolean => version.endsWith(MARK);

/** The sources with each large file condensed. `whole` gives back the saved file, and `whyUnread` explains one that stays too large. */
export function* withLargeSources(sources: Sources, isPreferred: (path: string) => boolean) {
  const { files } = sources;
  const rtl = sources.settings.rtl();
  const isExcluded = anyPathMatcher(rtl.exclude ?? []);
  const isInSources = anyPathMatcher(rtl.sources ?? []);
  const large = yield* filter(
    files.scan(""),
    ({ path, byteLength }) => byteLength > MAX_TEXT_BYTES && isListableFile(path) && !isExcluded(path),
  );
  const priority = ({ path }: FileEntry) => 2 * Number(isPreferred(path)) + Number(isInSources(path));
  large.sort((a, b) => priority(b) - priority(a) || a.byteLength - b.byteLength);

  const read = new Map<string, { file: FileEntry; entry: FileEntry; bytes: Buffer }>();
  const unread = new Map<string, string>();
  let [spent, held] = [0, 0];
  for (const file of large) {
    const { path, byteLength } = file;
    if (byteLength > MAX_OBJECT_BYTES) {
      unread.set(path, `is over ${formatBytes(MAX_OBJECT_BYTES)}`);
    } else if ((spent += byteLength) > MAX_READ_BYTES || held > MAX_HELD_BYTES) {
      unread.set(path, `is one large source too many, unless paths names it`);
    } else {
      const { bytes } = yield* condensed(sources, file);
      if (!bytes) {
        unread.set(
          path,
          `has over ${formatBytes(MAX_CONDENSED_LENGTH)} of code besides cells, wires and assignments`,
        );
        continue;
      }
      held += bytes.length;
      const entry = {
        ...file,
        version: file.version + MARK,
        byteLength: Math.min(bytes.length, MAX_TEXT_BYTES),
      };
      read.set(path, { file, entry, bytes });
    }
  }

  const shown = (file: FileEntry) => read.get(file.path)?.entry ?? file;
  const view: Files = {
    find: (path) => read.get(path)?.entry ?? files.find(path),
    scan: (from) => Iterator.from(files.scan(from)).map(shown),
    bytes: (file, start, end) =>
      read.get(file.path)?.bytes.subarray(start, end) ?? files.bytes(file, start, end),
    text: (file, start, end) =>
      read.get(file.path)?.bytes.toString().slice(start, end) ?? files.text(file, start, end),
    manifestVersion: () => files.manifestVersion(),
    usage: () => files.usage(),
    countIn: (folder) => files.countIn(folder),
    namesakes: (path) => files.namesakes(path),
    isIgnored: files.isIgnored?.bind(files),
    commit() {
      throw new TypeError("Condensed files cannot change");
    },
  };
  return {
    sources: read.size === 0 ? sources : { ...sources, files: view, outlines: sources.outlines.over(view) },
    whole: (file: FileEntry) => read.get(file.path)?.file ?? file,
    whyUnread: (path: string) => unread.get(path),
  };
}

function* condensed({ files, outlines }: Sources, file: FileEntry): Work<Condensed> {
  const cache = caches.get(outlines) ?? cacheSection();
  caches.set(outlines, cache);
  const known = cache.get(file.version);
  if (known) return known;
  const source = sourceText(files.bytes(file));
  yield;
  const text = yield* condense(source, MAX_CONDENSED_LENGTH);
  return cache.keep(file.version, { bytes: text === undefined ? undefined : Buffer.from(text) });
}
