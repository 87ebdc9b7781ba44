// Decides each path of one three-way merge.
import type { Work } from "../../base/pacer.ts";
import { ancestors } from "../../base/paths.ts";
import type { Sides } from "../../diff/merge-text.ts";
import { conflictOver, sameEntry } from "../objects/repository.ts";
import { type DifferingPath, TreeComparison } from "./compare-trees.ts";
import { type MergeContext, mergeFile } from "./file.ts";
import { followFolders } from "./folders.ts";
import { findRenames, type Renames } from "./renames.ts";
import { Similarity } from "./similarity.ts";
import {
  BRANCH_SIDES,
  type ConflictKind,
  isFile,
  NO_FILES,
  otherSide,
  type Resolution,
  type Resolutions,
  sameKind,
  type Side,
} from "./terms.ts";

/** A differing path, after renames have brought together the versions that belong together. */
interface Plan extends DifferingPath {
  paths?: Sides<string>;
  conflict?: ConflictKind;
  /** Both sides had the same here before any rename was applied. */
  agreed: boolean;
}

export function* mergeThreeTrees(context: MergeContext, trees: Sides<string | undefined>): Work<Resolutions> {
  const { objects, attributes, dialect, depth } = context;
  const { slots, moves } = yield* new TreeComparison(objects).of(trees);
  const similarity = () => new Similarity(objects, attributes, dialect);
  const renames = {
    ours: yield* findRenames(moves.ours, similarity),
    theirs: yield* findRenames(moves.theirs, similarity),
  };
  const plans = new Map<string, Plan>();
  for (const slot of slots) {
    const { ours, theirs } = slot.files;
    plans.set(slot.path, { ...slot, files: { ...slot.files }, agreed: !!ours && sameEntry(ours, theirs) });
    if (plans.size % 1024 === 0) yield;
  }
  yield* applyRenames(context, plans, renames);

  const resolutions: Resolutions = new Map();
  const [folders, clashes]: [Set<string>, string[]] = [new Set(), []];
  // Backwards, so that it is known whether a folder stays by the time a file wants its name.
  for (const { path, files } of slots.toReversed()) {
    const plan = plans.get(path);
    if (!plan) continue;
    const place = folders.has(path) && depth > 0 ? asideName(context, plan, plans) : path;
    const resolution = yield* resolve(context, { ...plan, path: place });
    if (place !== path) resolutions.set(path, { before: files.ours, entry: undefined, sides: files });
    resolutions.set(place, {
      ...resolution,
      before: place === path ? files.ours : undefined,
      sides: plan.files,
    });
    if (resolution.entry && folders.has(place)) clashes.push(path);
    if (resolution.entry) for (const folder of ancestors(path)) folders.add(folder);
    if (resolutions.size % 256 === 0) yield;
  }
  if (clashes.length > 0) throw fileAndFolder(clashes.toReversed());
  if (depth === 0) yield* followFolders({ objects, tree: trees.ours, resolutions, folders }, moves, renames);
  return resolutions;
}

const fileAndFolder = (paths: string[]) =>
  conflictOver(
    "path_conflict",
    paths,
    (named) =>
      `${named} is a file on one side and a folder on the other. Rename it on one, then merge again.`,
  );

/** In a merged base, a file makes way for a folder, and may later count as the source of a rename. */
function asideName({ names }: MergeContext, { path, folderOn }: Plan, plans: Map<string, Plan>): string {
  const name = `${path}~${names[otherSide(folderOn ?? "theirs")]}`;
  for (let suffix = -1; ; suffix++) {
    const candidate = suffix < 0 ? name : `${name}_${suffix}`;
    if (!plans.has(candidate)) return candidate;
  }
}

function* applyRenames(
  context: MergeContext,
  plans: Map<string, Plan>,
  renames: Record<Side, Renames>,
): Work<void> {
  let count = 0;
  for (const old of new Set([...renames.ours.files.keys(), ...renames.theirs.files.keys()])) {
    const source = plans.get(old);
    const [ours, theirs] = BRANCH_SIDES.map((side) => plans.get(renames[side].files.get(old) ?? ""));
    if (!source) continue;
    if (ours && ours === theirs) ours.files.base = source.files.base;
    else if (ours && theirs) yield* renamedTwice(context, source, ours, theirs);
    else if (ours) yield* renamedOnce(context, source, ours, "ours");
    else if (theirs) yield* renamedOnce(context, source, theirs, "theirs");
    if (++count % 256 === 0) yield;
  }
}

/** Each new name gets both sides' changes, if they can be merged at all. */
function* renamedTwice(context: MergeContext, source: Plan, mine: Plan, other: Plan): Work<void> {
  const [{ base }, { ours }, { theirs }] = [source.files, mine.files, other.files];
  source.conflict = mine.conflict = other.conflict = "rename_rename";
  if (!ours || !theirs) return;
  const paths = { base: source.path, ours: mine.path, theirs: other.path };
  const merge = { path: source.path, files: { base, ours, theirs }, paths, nested: true };
  const { entry, conflict } = yield* mergeFile(context, merge);
  mine.files.ours = entry;
  if (!conflict || !sameEntry(entry, ours)) other.files.theirs = entry;
}

function* renamedOnce(context: MergeContext, source: Plan, target: Plan, side: Side): Work<void> {
  const other = otherSide(side);
  const [{ base, [other]: left }, { [side]: moved, [other]: rival }] = [source.files, target.files];
  if (!moved) return;
  const paths = { base: source.path, ours: source.path, theirs: source.path, [side]: target.path };

  if (left && isFile(left) !== isFile(moved)) {
    // The other side put something of another kind at the old name, which stays as a new entry.
    [target.files.base, source.files.base] = [base, undefined];
    target.paths = { base: source.path, ours: target.path, theirs: target.path };
    return;
  }
  source.files = NO_FILES;
  if (!left) {
    target.conflict = "rename_delete";
    if (!rival) target.files.base = base;
  } else if (!rival) {
    [target.files.base, target.files[other], target.paths] = [base, left, paths];
  } else {
    const files = side === "ours" ? { base, ours: moved, theirs: left } : { base, ours: left, theirs: moved };
    const { entry, conflict } = yield* mergeFile(context, { path: source.path, files, paths, nested: true });
    target.files[side] = entry;
    // Where both sides had the same at the new name, Git can drop a change to the old one in silence.
    if (conflict || !sameEntry(entry, moved)) target.conflict ??= "rename_add";
  }
}

function* resolve(context: MergeContext, plan: Plan): Work<Resolution> {
  const { entry, conflict } = yield* resolveContent(context, plan);
  // A content conflict is reported before any other, since the user must know that the file has markers.
  return { entry, conflict: conflict === "content" ? conflict : (plan.conflict ?? conflict) };
}

function* resolveContent(
  context: MergeContext,
  { path, paths, files, agreed, conflict }: Plan,
): Work<Resolution> {
  const { base, ours, theirs } = files;
  const isBase = context.depth > 0;
  if (agreed && (isBase || !conflict)) return { entry: ours };
  if (!ours || !theirs) {
    const entry = ours ?? theirs;
    if (!base || !entry) return { entry };
    if (sameEntry(base, entry) && !paths && !conflict) return { entry: undefined };
    return { entry: isBase ? base : entry, conflict: "modify_delete" };
  }
  if (!paths && sameEntry(base, ours)) return { entry: theirs };
  if (!paths && sameEntry(base, theirs)) return { entry: ours };
  if (!sameKind(ours, theirs)) return { entry: isBase ? base : ours, conflict: "type" };
  return yield* mergeFile(context, { path, paths, files: { base, ours, theirs } });
}
