// Decides each path of one three-way merge.
import type { Work } from "../../base/pacer.ts";
import { ancestors } from "../../base/paths.ts";
import type { Sides } from "../../diff/merge-text.ts";
import { conflictOver, sameEntry } from "../objects/repository.ts";
import { mergeFile, type Setting } from "./file.ts";
import { followFolders } from "./folders.ts";
import { findRenames, type Renames } from "./renames.ts";
import { Similarity } from "./similarity.ts";
import { type Slot, Survey } from "./survey.ts";
import {
  BRANCH_SIDES,
  type ConflictKind,
  isFile,
  NO_FILES,
  otherSide,
  type Outcome,
  type Outcomes,
  sameKind,
  type Side,
} from "./terms.ts";

/** A slot, after renames have brought together the versions that belong together. */
interface Plan extends Slot {
  paths?: Sides<string>;
  conflict?: ConflictKind;
  /** Both sides had the same here before any rename was applied. */
  agreed: boolean;
}

export function* mergeThreeTrees(setting: Setting, trees: Sides<string | undefined>): Work<Outcomes> {
  const { objects, attributes, dialect, depth } = setting;
  const { slots, moves } = yield* new Survey(objects).of(trees);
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
  yield* applyRenames(setting, plans, renames);

  const outcomes: Outcomes = new Map();
  const [folders, clashes]: [Set<string>, string[]] = [new Set(), []];
  // Backwards, so that it is known whether a folder stays by the time a file wants its name.
  for (const { path, files } of slots.toReversed()) {
    const plan = plans.get(path);
    if (!plan) continue;
    const place = folders.has(path) && depth > 0 ? asideName(setting, plan, plans) : path;
    const outcome = yield* resolve(setting, { ...plan, path: place });
    if (place !== path) outcomes.set(path, { before: files.ours, entry: undefined, sides: files });
    outcomes.set(place, { ...outcome, before: place === path ? files.ours : undefined, sides: plan.files });
    if (outcome.entry && folders.has(place)) clashes.push(path);
    if (outcome.entry) for (const folder of ancestors(path)) folders.add(folder);
    if (outcomes.size % 256 === 0) yield;
  }
  if (clashes.length > 0) throw fileAndFolder(clashes.toReversed());
  if (depth === 0) yield* followFolders({ objects, tree: trees.ours, outcomes, folders }, moves, renames);
  return outcomes;
}

const fileAndFolder = (paths: string[]) =>
  conflictOver(
    "path_conflict",
    paths,
    (named) =>
      `${named} is a file on one side and a folder on the other. Rename it on one, then merge again.`,
  );

/** In a merged base, a file makes way for a folder, and may later count as the source of a rename. */
function asideName({ names }: Setting, { path, folderOn }: Plan, plans: Map<string, Plan>): string {
  const name = `${path}~${names[otherSide(folderOn ?? "theirs")]}`;
  for (let suffix = -1; ; suffix++) {
    const candidate = suffix < 0 ? name : `${name}_${suffix}`;
    if (!plans.has(candidate)) return candidate;
  }
}

function* applyRenames(
  setting: Setting,
  plans: Map<string, Plan>,
  renames: Record<Side, Renames>,
): Work<void> {
  let count = 0;
  for (const old of new Set([...renames.ours.files.keys(), ...renames.theirs.files.keys()])) {
    const source = plans.get(old);
    const [ours, theirs] = BRANCH_SIDES.map((side) => plans.get(renames[side].files.get(old) ?? ""));
    if (!source) continue;
    if (ours && ours === theirs) ours.files.base = source.files.base;
    else if (ours && theirs) yield* renamedTwice(setting, source, ours, theirs);
    else if (ours) yield* renamedOnce(setting, source, ours, "ours");
    else if (theirs) yield* renamedOnce(setting, source, theirs, "theirs");
    if (++count % 256 === 0) yield;
  }
}

/** Each new name gets both sides' changes, if they can be merged at all. */
function* renamedTwice(setting: Setting, source: Plan, mine: Plan, other: Plan): Work<void> {
  const [{ base }, { ours }, { theirs }] = [source.files, mine.files, other.files];
  source.conflict = mine.conflict = other.conflict = "rename_rename";
  if (!ours || !theirs) return;
  const paths = { base: source.path, ours: mine.path, theirs: other.path };
  const merge = { path: source.path, files: { base, ours, theirs }, paths, nested: true };
  const { entry, conflict } = yield* mergeFile(setting, merge);
  mine.files.ours = entry;
  if (!conflict || !sameEntry(entry, ours)) other.files.theirs = entry;
}

function* renamedOnce(setting: Setting, source: Plan, target: Plan, side: Side): Work<void> {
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
    const { entry, conflict } = yield* mergeFile(setting, { path: source.path, files, paths, nested: true });
    target.files[side] = entry;
    // Where both sides had the same at the new name, Git can drop a change to the old one in silence.
    if (conflict || !sameEntry(entry, moved)) target.conflict ??= "rename_add";
  }
}

function* resolve(setting: Setting, plan: Plan): Work<Outcome> {
  const { entry, conflict } = yield* resolveContent(setting, plan);
  // Markers must be known of, whatever else is wrong.
  return { entry, conflict: conflict === "content" ? conflict : (plan.conflict ?? conflict) };
}

function* resolveContent(setting: Setting, { path, paths, files, agreed, conflict }: Plan): Work<Outcome> {
  const { base, ours, theirs } = files;
  const isBase = setting.depth > 0;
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
  return yield* mergeFile(setting, { path, paths, files: { base, ours, theirs } });
}
