// A draft's ref is stored apart from the branches, so that no push or switch reaches it. Git sees it as one of them.
import { isWithin } from "../../base/paths.ts";
import { BRANCHES, DRAFT_REFS, draftBranch } from "../objects/names.ts";

type Ref = { name: string; id: string };

/** A branch that has the draft's name, or that a clone could not keep beside it. */
export function branchInTheWay(refs: Ref[], draft: string): string | undefined {
  const wanted = BRANCHES + draftBranch(draft);
  const rival = refs.find(({ name }) => isWithin(name, wanted) || isWithin(wanted, name));
  return rival?.name.slice(BRANCHES.length);
}

/** The refs as a Git client is told of them. A draft keeps its stored name where a branch is in its way. */
export function withDraftsAsBranches(refs: Ref[]): Ref[] {
  const rivals = refs.filter(({ name }) => isWithin(name, `${BRANCHES}drafts`));
  return refs.map(({ name, id }) => {
    const draft = name.startsWith(DRAFT_REFS) && name.slice(DRAFT_REFS.length);
    return { name: draft && !branchInTheWay(rivals, draft) ? BRANCHES + draftBranch(draft) : name, id };
  });
}
