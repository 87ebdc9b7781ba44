// A file that one side added to a folder which the other moved. Git moves it along, and has the user confirm.
import type { Work } from "../../base/pacer.ts";
import { ancestors, isInside, pathProblem } from "../../base/paths.ts";
import type { Objects } from "../objects/formats.ts";
import { entryAt } from "../objects/trees.ts";
import type { Moves } from "./compare-trees.ts";
import type { Renames } from "./renames.ts";
import { BRANCH_SIDES, NO_FILES, otherSide, type Resolutions, type Side } from "./terms.ts";

interface Merged {
  objects: Objects;
  /** Our tree, which holds every path that has no resolution. */
  tree: string | undefined;
  resolutions: Resolutions;
  /** The folders that hold a resolved file. */
  folders: Set<string>;
}

export function* followFolders(
  merged: Merged,
  moves: Record<Side, Moves>,
  renames: Record<Side, Renames>,
): Work<void> {
  for (const side of BRANCH_SIDES) {
    const [own, other] = [renames[side].folders, renames[otherSide(side)].folders];
    if (other.size === 0) continue;
    // A folder that both sides moved takes nothing along.
    const targetOf = (folder: string) => (own.get(folder) === undefined ? other.get(folder) : undefined);
    const { added } = moves[side];

    for (const [folder, target] of other) {
      if (target !== undefined) continue;
      // A tie is a conflict even where the new files lie only in a folder further up.
      const around = ["", ...ancestors(`${folder}/`)].toReversed();
      const nearest = around.find((each) => added.some(({ path }) => isInside(path, each)));
      const paths = added.map(({ path }) => path).filter((path) => isInside(path, nearest ?? ""));
      for (const path of paths.length > 0 ? paths : [folder]) mark(merged, path);
      yield;
    }
    for (const { path } of added) {
      const folder = ancestors(path).findLast((each) => targetOf(each) !== undefined);
      const target = folder && targetOf(folder);
      if (folder === undefined || target === undefined) continue;
      // A folder takes nothing along if this side has moved the folder's new place in turn.
      if (own.get(target) !== undefined && other.get(target) === undefined) continue;
      mark(merged, path);
      move(merged, path, (target + path.slice(folder.length)).replace(/^\//, ""));
      yield;
    }
  }
}

function mark({ resolutions }: Merged, path: string): void {
  const resolution = resolutions.get(path) ?? { before: undefined, entry: undefined, sides: NO_FILES };
  resolutions.set(path, { ...resolution, conflict: resolution.conflict ?? "folder_renamed" });
}

function move({ objects, tree, resolutions, folders }: Merged, from: string, to: string): void {
  const resolution = resolutions.get(from);
  const isFileAt = (path: string) =>
    resolutions.has(path)
      ? resolutions.get(path)?.entry
      : (entryAt(objects, tree, path)?.mode ?? "tree") !== "tree";
  const isTaken =
    resolutions.has(to) || folders.has(to) || entryAt(objects, tree, to) || ancestors(to).some(isFileAt);
  if (!resolution?.entry || isTaken || pathProblem(to)) return;
  resolutions.set(from, { before: resolution.before, entry: undefined, sides: NO_FILES });
  resolutions.set(to, { ...resolution, before: undefined });
  for (const folder of ancestors(to)) folders.add(folder);
}
