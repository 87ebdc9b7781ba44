// The uncommitted changes as a person reviews them, with the facts on which each of their decisions rests.
import { z } from "zod";
import { sha256 } from "../base/hash.ts";
import { map, type Work } from "../base/pacer.ts";
import { counted, listSome } from "../base/text.ts";
import { type Facts, facts } from "../call/forms.ts";
import { type Change, headOf, type Repository, savedEntry } from "./objects/repository.ts";
import { kindOf, status, statusEntry, unstagedChanges } from "./status.ts";

/** How many conflicts and how many ignored files are listed. */
const LISTED = 50;

const listedFile = z.object({ path: z.string(), shown: facts });
const someFiles = z.object({ files: z.array(listedFile), total: z.int() });

export const uncommitted = z.object({
  branch: z.string(),
  head: z.string().nullable(),
  upstream: z.string().nullable(),
  ahead: z.int(),
  behind: z.int(),
  merging: z.string().nullable(),
  entries: z.array(statusEntry.extend(listedFile.shape)),
  total: z.int(),
  nextOffset: z.int().nullable(),
  conflicts: someFiles,
  /** The newest first, so that one that was just made shows among thousands. */
  ignored: someFiles,
  staged: facts,
  unstaged: facts,
});
export type Uncommitted = z.output<typeof uncommitted>;

const versionOf = (content: unknown) => sha256(JSON.stringify(content));

function factOf(changes: Change[]) {
  const paths = changes.map(({ path }) => path);
  const text = paths.length === 0 ? "none" : `${counted(paths.length, "file")} (${listSome(paths, 10, 200)})`;
  return { text, version: versionOf(changes) };
}

/** What a commit would take, and where it would go. */
export function* stagedFacts(git: Repository): Work<Facts> {
  const [head, merging] = [headOf(git), git.refs.merging()];
  const conflicts = yield* map(git.index.conflicts(), (path) => ({
    path,
    before: undefined,
    after: savedEntry(git, path),
  }));
  return {
    Branch: git.refs.branch(),
    "Last commit": { text: head?.slice(0, 10) ?? "none", version: head ?? "" },
    Merge: { text: merging ? `under way with ${merging.slice(0, 10)}` : "none", version: merging ?? "" },
    Conflicts: factOf(conflicts),
    Staged: factOf(git.index.staged("")),
  };
}

/** What staging all would take. */
export const unstagedFacts = (git: Repository, changes: Change[]): Facts => ({
  Branch: git.refs.branch(),
  Conflicts: counted(git.index.conflicts().length, "file"),
  "Not staged": factOf(changes),
});

export function fileFacts(git: Repository, path: string, conflicts = git.index.conflicts()): Facts {
  const [staged, unstaged] = [git.index.staged(path), git.index.unstaged(path)];
  const states = [
    ...staged.slice(0, 1).map((change) => `${kindOf(change)} and staged`),
    ...unstaged.slice(0, 1).map((change) => `${kindOf(change)} and not staged`),
  ];
  const text = conflicts.includes(path) ? "in conflict" : states.join(", then ") || "unchanged";
  const version = versionOf([text, staged, unstaged, git.index.find(path), git.refs.merging()]);
  return { Branch: git.refs.branch(), [`File ${path}`]: { text, version } };
}

export function* listUncommitted(git: Repository, offset: number): Work<Uncommitted> {
  const [unstaged, conflicts] = [yield* unstagedChanges(git, ""), git.index.conflicts()];
  const known = new Set([...unstaged.map(({ path }) => path), ...conflicts]);
  const ignored = yield* map(
    git.index.unstaged("").filter(({ path }) => !known.has(path)),
    ({ path }) => ({ path, time: git.files.find(path)?.updatedAt ?? 0 }),
  );
  const listed = (path: string) => ({ path, shown: fileFacts(git, path, conflicts) });
  const some = (paths: string[]) => ({ files: paths.slice(0, LISTED).map(listed), total: paths.length });
  const total = known.union(new Set(git.index.staged("").map(({ path }) => path))).size;
  // The list may have shrunk since the page's address was made.
  const page = yield* status(git, offset < total ? offset : 0, unstaged);
  return {
    ...page,
    entries: yield* map(page.entries, (entry) => ({ ...entry, ...listed(entry.path) })),
    conflicts: some(conflicts),
    ignored: some(ignored.toSorted((a, b) => b.time - a.time).map(({ path }) => path)),
    staged: yield* stagedFacts(git),
    unstaged: unstagedFacts(git, unstaged),
  };
}
