// The commit that a draft's branch at the source is to get. It always descends from the one that is there.
import { sha256 } from "../../base/hash.ts";
import { collect, forEach, type Work } from "../../base/pacer.ts";
import { attributesIn } from "../../git/merge/attributes.ts";
import { basesOf } from "../../git/merge/bases.ts";
import { mergeCommits } from "../../git/merge/merge-trees.ts";
import { encodeCommit } from "../../git/objects/formats.ts";
import { conflictOver, gitConflict, type Repository } from "../../git/objects/repository.ts";
import { writeTree } from "../../git/objects/trees.ts";
import { messageOf } from "../merge/committing.ts";
import type { Draft } from "../store/draft.ts";
import type { Publications } from "./feature.ts";

/** The suffix keeps it apart from an earlier draft of the same name, and from one in another project. */
export const branchOf = (projectId: string, { id, name, createdAt }: Draft): string =>
  `bondpad/${name}-${sha256(`${projectId} ${id} ${createdAt}`).slice(0, 8)}`;

interface Wanted {
  draft: Draft;
  tree: string;
  baseCommit: string;
  branch: string;
  /** Where the branch is now, if the source has it. */
  tip: string | undefined;
}

/** It builds only on commits that have arrived, so what a refused push held never leaves with a later one. */
export function* nextCommit(git: Repository, publications: Publications, wanted: Wanted): Work<string> {
  const { draft, tree, baseCommit, branch, tip } = wanted;
  const { commits, objects } = git;
  const arrived = new Set(yield* collect(commits.walk(tip ? [tip] : [])));
  const last = publications.commitsOf(draft).findLast((commit) => arrived.has(commit));
  if (tip && !last) {
    const message = `The source's branch ${branch} holds no commit of this draft, so someone has rebased or replaced it, and a push never forces. Go on with that branch in Git, or make the changes in a new draft.`;
    throw gitConflict("branch_exists", message);
  }
  const hasBase = last !== undefined && (yield* commits.contains([last], baseCommit));
  if (tip && hasBase && commits.treeOf(last) === tree) return tip;

  const parents = [...(last ? [last] : []), ...(hasBase ? [] : [baseCommit])];
  const own = objects.write("commit", encodeCommit(tree, parents, draft.author.user, messageOf(draft)));
  publications.addCommit(draft, own);
  return !tip || tip === last ? own : yield* withOthers(git, wanted, tip, own);
}

/** Merges the draft's commit into what others have pushed. */
function* withOthers(git: Repository, { draft, branch }: Wanted, tip: string, own: string): Work<string> {
  const { commits, objects } = git;
  const { changes, conflicts } = yield* mergeCommits(git, {
    ours: tip,
    theirs: own,
    bases: yield* basesOf((id) => commits.node(id), tip, own),
    names: { ours: branch, theirs: draft.name },
    attributes: attributesIn(git),
  });
  if (conflicts.length > 0) {
    throw conflictOver(
      "unresolved_conflicts",
      conflicts.map(({ path }) => path),
      (named) =>
        `Others have pushed changes to ${named} that conflict with the draft's, so nothing was pushed. Fetch ${branch} with git.transfer, read them with ref origin/${branch}, and make those lines the same in the draft.`,
    );
  }
  yield* forEach(changes, ({ after }) => after?.bytes && objects.write("blob", after.bytes()));
  const tree = yield* writeTree(objects, commits.treeOf(tip), changes);
  const message = `Merge the draft ${draft.name} into ${branch}`;
  return objects.write("commit", encodeCommit(tree, [tip, own], draft.author.user, message));
}
