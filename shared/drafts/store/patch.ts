import { invalidArgument } from "../../base/errors.ts";
import { map } from "../../base/pacer.ts";
import type { InWorkspace } from "../../call/action.ts";
import { versionIn } from "../../git/objects/content.ts";
import { patch, type PatchRequest } from "../../git/patch.ts";
import type { WithDrafts } from "./chosen-files.ts";

/** A draft's changes from its base, as a patch that Git can apply. */
export function* patchOfDraft(
  { workspace: { drafts, git }, principal }: InWorkspace<WithDrafts>,
  name: string,
  request: PatchRequest,
) {
  const { commit, staged, from, to, mergeBase } = request;
  if ([commit, staged, from, to, mergeBase].some(Boolean))
    throw invalidArgument(
      "draft",
      "A draft is compared with its base. Leave out commit, staged, from, to and mergeBase, or draft.",
    );
  const files = drafts.filesOf(drafts.getOpen(name));
  const changes = yield* map(files.overrides(), ({ path, file }) => {
    const before = files.base.find(path);
    return {
      path,
      before: before && versionIn(files.base, before),
      after: file ? versionIn(files, file) : undefined,
    };
  });
  return yield* patch(git, request, principal.projectId, changes);
}
