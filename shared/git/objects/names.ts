// What refs, objects and files may be called.
import { Buffer } from "node:buffer";
import { z } from "zod";
import type { TreeEntry } from "./formats.ts";

export const BRANCHES = "refs/heads/";
/** Where a folder's baseline commit goes once the folder has a history of its own. */
export const BASELINE_BRANCH = "bondpad-baseline";
export const TAGS = "refs/tags/";
export const REMOTES = "refs/remotes/";
/** The branches of the project's source, as they were at the last fetch or push. */
export const ORIGIN = `${REMOTES}origin/`;
/** The commits of submitted drafts. */
export const DRAFT_REFS = "refs/drafts/";

export const draftBranch = (draft: string): string => `drafts/${draft}`;

const MAX_NAME_LENGTH = 255;
/** A clone stores each part of a ref's name as a file name, and adds `.lock` to it. A longer part would fail every clone. */
const MAX_PART_BYTES = 250;

/** The rules of `git check-ref-format --branch`. */
export const isRefName = (name: string): boolean =>
  name.length <= MAX_NAME_LENGTH &&
  name.split("/").every((part) => Buffer.byteLength(part) <= MAX_PART_BYTES) &&
  name.isWellFormed() &&
  !/^$|^(?:@|HEAD)$|^[-/.]|[/.]$|\/[/.]|\.\.|@\{|\.lock(?:\/|$)|[\p{Cc} ~^:?*[\\]/u.test(name);

export const branchName = z
  .string()
  .max(MAX_NAME_LENGTH, { abort: true })
  .refine(isRefName, `must be a valid Git branch name, with at most ${MAX_PART_BYTES} bytes between slashes`);

/** Linux takes no longer name between slashes, and no longer target of a link. */
export const [MAX_NAME_BYTES, MAX_LINK_BYTES] = [255, 4095];

const GIT_FOLDER = /(?:^|[/\\])(?:\.git|git~1)[. ]*(?:$|[/\\:])/i;
const GITMODULES = /(?:^|[/\\])(?:\.gitmodules\/|(?:\.gitmodules|gitmod~[1-4])[. ]*(?:$|:))/i;
/** Windows's other short names for `.gitmodules` have eight characters: the start of `gi7eba`, and a number. */
const HASHED_GITMODULES =
  /(?:^|[/\\])(?=[\w~]{8}[. ]*(?:$|:))(?:g|gi|gi7|gi7e|gi7eb|gi7eba)?~[1-9]\d*[. ]*(?:$|:)/i;

/** Git refuses to check out what Windows or macOS would take for `.git`, and a link that is named `.gitmodules`. */
export function harmsClone(path: string, mode: TreeEntry["mode"]): boolean {
  const seen = path.replaceAll(/[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g, "");
  return (
    GIT_FOLDER.test(seen) || (mode === "symlink" && (GITMODULES.test(seen) || HASHED_GITMODULES.test(seen)))
  );
}

export const isObjectId = (text: string): boolean => /^[0-9a-f]{40}$/.test(text);

export const commitId = z
  .string()
  .toLowerCase()
  .refine(isObjectId, "must be a commit's 40 hex digits, as git.history gives them")
  .meta({ kind: "token" });

/** A branch, a tag, `origin/<branch>`, `HEAD` or a commit's hash or its start, perhaps followed by `~n` or `^n`. */
export const revision = z.string().min(1).max(300);

/** A revision for an argument that mostly holds a hash, and so reads `"null"` and upper case as a hash does. */
export const commitName = revision
  .overwrite((name) => (isObjectId(name.toLowerCase()) ? name.toLowerCase() : name))
  .meta({ kind: "token" });
