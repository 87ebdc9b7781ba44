// A draft's changes as a patch to read: with renames, and without the content of binary files.
import { isUtf8 } from "node:buffer";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { MiB, MINUTE } from "../../base/limits.ts";
import type { Work } from "../../base/pacer.ts";
import { decodeLeniently, isBinary } from "../../base/text.ts";
import { unifiedHunks } from "../../diff/hunks.ts";
import type { Files } from "../../files/files.ts";
import { MAX_TEXT_BYTES } from "../../files/size-rules.ts";
import { OCTAL_MODES } from "../../git/objects/formats.ts";
import { quoted } from "../../git/patch-format.ts";
import { type ChangedFile, fileStatus, statusOf } from "./changed-files.ts";

/** The most that one call compares, counting both sides of each file. */
const MAX_COMPARED_BYTES = 24 * MiB;
const MAX_PATCH_LENGTH = 4 * MiB;
const MAX_COMPARISONS = 2e8;

const TOO_MANY = "Not shown: the draft is too large to compare at once.";

export const reviewedFile = z.object({
  path: z.string(),
  status: fileStatus,
  from: z.string().optional(),
  added: z.int().optional(),
  removed: z.int().optional(),
  /** Why the patch lacks its lines, or does not give them exactly. */
  note: z.string().optional(),
  /** Set if a change to it can change what a pass means. */
  affects: z.enum(["tests", "targets"]).optional(),
});
export type ReviewedFile = z.output<typeof reviewedFile>;

type Hunks = Pick<ReviewedFile, "added" | "removed" | "note"> & { text: string };

/** By the versions that were compared, for the next page. */
const recent = new LRUCache<string, Hunks>({
  maxSize: 4 * MiB,
  sizeCalculation: ({ text }) => text.length + 300,
  ttl: MINUTE,
});

/** Compares files until one call's limits are reached. The files after that get a note. */
export class PatchWriter {
  readonly #files: Files;
  readonly #budget = { left: MAX_COMPARISONS };
  #bytes = 0;
  #length = 0;

  constructor(files: Files) {
    this.#files = files;
  }

  /** `context` is how many unchanged lines stand around a change. */
  *write(change: ChangedFile, context = 3): Work<{ file: ReviewedFile; patch: string }> {
    const { path, from, before, after } = change;
    const { text, ...counts } = yield* this.#hunks(change, context);
    this.#length += text.length;
    const [oldName, newName] = [quoted(`a/${from ?? path}`), quoted(`b/${path}`)];
    const [oldMode, newMode] = [before, after].map((side) => side && OCTAL_MODES[side.mode]);
    const header = [
      `diff --git ${oldName} ${newName}`,
      !before && `new file mode ${newMode}`,
      !after && `deleted file mode ${oldMode}`,
      before && after && oldMode !== newMode && `old mode ${oldMode}\nnew mode ${newMode}`,
      from !== undefined && `rename from ${quoted(from)}\nrename to ${quoted(path)}`,
      text && `--- ${before ? oldName : "/dev/null"}\n+++ ${after ? newName : "/dev/null"}`,
    ];
    return {
      file: { path, status: statusOf(change), from, ...counts },
      patch: `${header.filter(Boolean).join("\n")}\n${text}`,
    };
  }

  *#hunks({ before, after }: ChangedFile, context: number): Work<Hunks> {
    if (before?.version === after?.version) return { text: "", added: 0, removed: 0 };
    const sizes = [before, after].map((side) => side?.byteLength ?? 0);
    if (Math.max(...sizes) > MAX_TEXT_BYTES) return { text: "", note: "Not shown: it is over 1 MiB." };
    for (const size of sizes) this.#bytes += size;
    if (this.#bytes > MAX_COMPARED_BYTES || this.#length > MAX_PATCH_LENGTH)
      return {
        text: "",
        note: TOO_MANY,
      };
    const key = `${before?.version} ${after?.version} ${context}`;
    const known = recent.get(key);
    if (known) return known;

    const read = (side: typeof before) => (side ? this.#files.bytes(side) : new Uint8Array());
    const [old, next] = [read(before), read(after)];
    if (isBinary(old) || isBinary(next)) return { text: "", note: "Not shown: it is binary or UTF-16." };
    const { bytes, isCoarse } = yield* unifiedHunks(old, next, { budget: this.#budget, context });
    const text = decodeLeniently(bytes);
    const notes = [
      isCoarse &&
        "Too many lines moved to trace, so all between the first and last change shows as replaced.",
      !isUtf8(bytes) && "Bytes that are not UTF-8 are shown as Latin-1.",
    ];
    const [added, removed] = [text.split("\n+").length - 1, text.split("\n-").length - 1];
    const hunks = { text, added, removed, note: notes.filter(Boolean).join(" ") || undefined };
    recent.set(key, hunks);
    return hunks;
  }
}

export const shownFile = reviewedFile.extend({ patch: z.string(), isCut: z.boolean() });

/** A page renders without a pause, and each line costs the same however short it is. */
const PAGE = { files: 100, lines: 5000, linesOfFile: 1500, lengthOfFile: MiB / 4, length: MiB };
const ALONE = { ...PAGE, linesOfFile: 10_000, lengthOfFile: 2 * MiB };
/** What a reader can unfold around a change. */
const FOLDED_CONTEXT = 25;

/** The files of one page: those `from` a position, or the one at `path`, whole. Context gives way to changes. */
export function* filesToShow(
  store: Files,
  changes: ChangedFile[],
  affects: (change: ChangedFile) => ReviewedFile["affects"],
  { from, path }: { from: number; path?: string },
) {
  const [limits, contexts] =
    path === undefined ? [PAGE, [FOLDED_CONTEXT, 3]] : [ALONE, [MAX_TEXT_BYTES, FOLDED_CONTEXT, 3]];
  const wanted =
    path === undefined
      ? changes.slice(from, from + PAGE.files)
      : changes.filter((each) => each.path === path);
  const files: z.output<typeof shownFile>[] = [];
  const [writer, used] = [new PatchWriter(store), { lines: 0, length: 0 }];
  for (const change of wanted) {
    if (used.lines >= limits.lines || used.length >= limits.length) break;
    for (const context of contexts) {
      const { file, patch: whole } = yield* writer.write(change, context);
      const fitting = whole.slice(0, whole.lastIndexOf("\n", limits.lengthOfFile) + 1);
      const lines = fitting.split(/(?<=\n)/, limits.linesOfFile);
      const patch = lines.join("");
      if (patch !== whole && context !== contexts.at(-1)) continue;
      files.push({
        ...file,
        affects: affects(change),
        patch,
        isCut: patch !== whole || file.note === TOO_MANY,
      });
      used.lines += lines.length;
      used.length += patch.length;
      break;
    }
  }
  const next = from + files.length;
  return {
    files,
    totalFiles: changes.length,
    nextFrom: path === undefined && next < changes.length ? next : null,
  };
}
