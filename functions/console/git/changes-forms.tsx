// What the buttons of the Changes page do.
import type { Repository } from "../../../shared/git/objects/repository.ts";
import { unstagedChanges } from "../../../shared/git/status.ts";
import { fileFacts, stagedFacts, unstagedFacts } from "../../../shared/git/uncommitted.ts";
import { discardFile } from "../../internal/uncommitted.ts";
import { undoChange } from "../../tools/files.ts";
import { commitStaged, mergeRef, stagePaths, unstagePaths } from "../../tools/git.ts";
import { defineForm, ownAddress } from "../ui/define-form.tsx";
import { projectUrl } from "../ui/project.tsx";

type About = Record<string, string>;
type WithGit = { workspace: { git: Repository } };

export const fileNow = ({ path = "" }: About, { workspace }: WithGit) => fileFacts(workspace.git, path);
const stagedNow = (_: About, { workspace }: WithGit) => stagedFacts(workspace.git);

export const stage = defineForm({
  name: "changes.stage",
  action: stagePaths,
  args: ({ fields }) => ({ paths: [fields.path] }),
  current: fileNow,
});

export const unstage = defineForm({
  name: "changes.unstage",
  action: unstagePaths,
  args: ({ fields }) => ({ paths: [fields.path] }),
  current: fileNow,
});

export const stageAll = defineForm({
  name: "changes.stage-all",
  action: stagePaths,
  args: () => ({ paths: ["."] }),
  *current(_, { workspace: { git } }) {
    return unstagedFacts(git, yield* unstagedChanges(git, ""));
  },
});

export const unstageAll = defineForm({
  name: "changes.unstage-all",
  action: unstagePaths,
  args: () => ({ paths: ["."] }),
  current: stagedNow,
});

export const discard = defineForm({
  name: "changes.discard",
  action: discardFile,
  current: fileNow,
  // Undo keeps saved files, and so not a staged version that differs from the saved one.
  asks: ({ fields: { path, staged, editedSince } }) =>
    staged && editedSince
      ? {
          title: "Discard both changes?",
          consequences: `${path} was changed again after it was staged. It goes back to the last commit. Undo can bring back the file as it is saved now, but not its staged version.`,
          button: "Discard both",
        }
      : undefined,
  done({ changeId }, { c }) {
    const url = new URL(ownAddress(c), c.req.url);
    if (changeId) url.searchParams.set("done", changeId);
    return url.href;
  },
});

export const undoDiscard = defineForm({
  name: "changes.undo-discard",
  action: undoChange,
  undoable: true,
  wording: {
    FILE_VERSION_CONFLICT:
      "The file has changed since, so the discard was not undone. Activity shows what it held.",
  },
});

export const commit = defineForm({
  name: "changes.commit",
  action: commitStaged,
  args: ({ fields: { message = "" } }) => ({ message }),
  current: stagedNow,
  wording: {
    nothing_staged: "Nothing is staged. Stage a change, then commit.",
    unresolved_conflicts: "Some files have conflicts. Resolve each, then commit.",
  },
  done: (made, sent) => projectUrl(sent, `history/commits/${made.commit}`),
});

export const abortMerge = defineForm({
  name: "changes.abort-merge",
  action: mergeRef,
  args: () => ({ abort: true }),
  current: stagedNow,
  asks: () => ({
    title: "Abort the merge?",
    consequences:
      "Every staged file and every file with a conflict goes back to the last commit, and the resolutions so far go with them. Other uncommitted changes stay, and so does the branch that was being merged.",
    button: "Abort the merge",
  }),
});
