// What the parts of a merge share.
import { CallError } from "../../base/errors.ts";
import type { Sides } from "../../diff/merge-text.ts";
import type { Entry } from "../objects/repository.ts";

export const BRANCH_SIDES = ["ours", "theirs"] as const;
export type Side = (typeof BRANCH_SIDES)[number];

export const otherSide = (side: Side): Side => (side === "ours" ? "theirs" : "ours");

export const mapSides = <A, B>({ base, ours, theirs }: Sides<A>, map: (value: A) => B): Sides<B> => ({
  base: map(base),
  ours: map(ours),
  theirs: map(theirs),
});

export const isFile = ({ mode }: Entry): boolean => mode === "file" || mode === "executable";

export const sameKind = (a: Entry, b: Entry): boolean => a.mode === b.mode || (isFile(a) && isFile(b));

export const folderOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));

export const mergeTooComplex = (cause: string): CallError =>
  new CallError("COMPLEXITY_LIMIT_EXCEEDED", `${cause} Merge in a clone, and push the result.`);

/** What each kind of conflict means, and what the saved files then hold. */
export const CONFLICT_KINDS = {
  content: "Both sides changed the same lines. The file has markers.",
  binary:
    "Both sides changed a binary file, or one that .gitattributes keeps from being merged. Ours is kept.",
  merge_driver: "Both sides changed a file whose merge driver cannot run here. Ours is kept.",
  too_large: "Both sides changed a file that is too large to merge here. Ours is kept.",
  link: "Both sides changed a link or a submodule. Ours is kept.",
  type: "The sides have different kinds here: a file, a link or a submodule. Ours is kept.",
  mode: "Both sides added this file, and only one made it executable. Our mode is kept.",
  modify_delete: "One side changed this file and the other deleted it. The changed one is kept.",
  rename_delete: "One side renamed a file to this and the other deleted it. The renamed one is kept.",
  rename_rename: "The sides gave one file different names. It is kept under both.",
  rename_add:
    "One side renamed a file to this, where the other added one. Check that it has both sides' changes.",
  folder_renamed:
    "One side added this to a folder that the other moved. Check its place: it has followed, if the new place was clear and free.",
  git_versions_differ: "Versions of Git merge this differently. Check the result, which has no markers.",
};

export type ConflictKind = keyof typeof CONFLICT_KINDS;

export const NO_FILES: Sides<undefined> = { base: undefined, ours: undefined, theirs: undefined };

/** The resolution at each path that may differ from ours, with what ours has there and the versions that met. */
export type Resolutions = Map<
  string,
  Resolution & { before: Entry | undefined; sides: Sides<Entry | undefined> }
>;

export interface Resolution {
  entry: Entry | undefined;
  conflict?: ConflictKind;
}
