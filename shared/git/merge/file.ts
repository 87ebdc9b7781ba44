// Merges the two sides' versions of one file, link or submodule.
import type { Work } from "../../base/pacer.ts";
import { clip, isBinary } from "../../base/text.ts";
import type { GitDialect } from "../../diff/dialect.ts";
import { mergeTextInSteps, type Sides } from "../../diff/merge-text.ts";
import { MAX_TEXT_BYTES } from "../../files/size-rules.ts";
import type { Objects } from "../objects/formats.ts";
import type { Entry } from "../objects/repository.ts";
import { MAX_OBJECT_BYTES } from "../wire/pack.ts";
import type { Attributes } from "./attributes.ts";
import { type ConflictKind, isFile, mapSides, mergeTooComplex, type Resolution, type Side } from "./terms.ts";

export interface MergeContext {
  objects: Objects;
  attributes: Attributes;
  dialect: GitDialect;
  names: Record<Side, string>;
  /** Above zero while several merge bases are merged into one. Conflicts are then kept as content. */
  depth: number;
}

export interface FileMerge {
  /** The path whose `.gitattributes` rules apply. */
  path: string;
  files: { base: Entry | undefined; ours: Entry; theirs: Entry };
  /** Where each version lies, if a rename is involved. */
  paths?: Sides<string>;
  /** The result will be merged once more, so its markers are longer. */
  nested?: boolean;
}

const MAX_MARKER_SIZE = 1000;

export function* mergeFile(context: MergeContext, merge: FileMerge): Work<Resolution> {
  const { base, ours, theirs } = merge.files;
  const mode = ours.mode === base?.mode ? theirs.mode : ours.mode;
  const modesAgree = [ours.mode, base?.mode].includes(theirs.mode) || ours.mode === base?.mode;
  const resolution = (id: string, conflict?: ConflictKind): Resolution => ({
    entry: { id, mode },
    conflict: conflict ?? (modesAgree ? undefined : "mode"),
  });
  if (ours.id === theirs.id || ours.id === base?.id) return resolution(theirs.id);
  if (theirs.id === base?.id) return resolution(ours.id);
  if (!isFile(ours) || !isFile(theirs)) return { entry: context.depth > 0 ? base : ours, conflict: "link" };

  const { objects, depth } = context;
  const ids = { base: base && isFile(base) ? base.id : undefined, ours: ours.id, theirs: theirs.id };
  const merged = yield* mergeContent(context, merge, ids);
  if (typeof merged !== "string")
    return resolution(objects.write("blob", merged.bytes), merged.clean ? undefined : "content");
  if (depth === 0) return resolution(ours.id, merged);
  // In a merged base, neither side of a binary file is the better guess. A text that Git would merge cannot be left out.
  if (merged === "binary") return resolution(ids.base ?? objects.write("blob", new Uint8Array()));
  throw mergeTooComplex(
    `The branches have several bases, in which ${clip(merge.path, 200)} is too large to merge.`,
  );
}

function* mergeContent(context: MergeContext, merge: FileMerge, ids: Sides<string | undefined>) {
  const { objects, attributes, dialect, names, depth } = context;
  const { merge: driver, "conflict-marker-size": markerSize } = yield* attributes(merge.path);
  if (driver === false || driver === "binary") return "binary";
  // Git runs what the user's configuration says, which is not known here.
  if (typeof driver === "string" && driver !== "text" && driver !== "union" && depth === 0)
    return "merge_driver";

  const read = (id: string | undefined) => (id ? objects.read(id).bytes : new Uint8Array());
  const sizes = mapSides(ids, (id) => (id && objects.describe(id)?.size) || 0);
  const largest = Math.max(sizes.base, sizes.ours, sizes.theirs);
  if (largest > MAX_OBJECT_BYTES) return "too_large";
  if (largest > MAX_TEXT_BYTES) {
    for (const id of [ids.base, ids.ours, ids.theirs]) {
      yield;
      if (isBinary(read(id))) return "binary";
    }
    return "too_large";
  }
  yield;
  const texts = mapSides(ids, read);
  if (Object.values(texts).some(isBinary)) return "binary";

  const { paths, nested } = merge;
  const label = (side: Side) => (paths ? `${names[side]}:${paths[side]}` : names[side]);
  const size = Math.min(Number.parseInt(String(markerSize), 10), MAX_MARKER_SIZE);
  const merged = yield* mergeTextInSteps(texts, label("theirs"), {
    ourName: label("ours"),
    markerSize: (size > 0 ? size : 7) + 2 * depth + (nested ? 1 : 0),
    union: driver === "union",
    dialect,
  });
  return merged.tooComplex ? "too_large" : merged;
}
