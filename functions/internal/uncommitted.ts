// What the console's Changes page needs beyond the Git tools.
import { z } from "zod";
import { filePath, offset, text } from "../../shared/base/fields.ts";
import { CHOICES } from "../../shared/diff/conflict-markers.ts";
import { defineInternalAction } from "../../shared/edge/actions/internal.ts";
import { conflictedFile, MAX_CHOICES, resolveConflict, showConflict } from "../../shared/git/conflicts.ts";
import { BRANCH_SIDES } from "../../shared/git/merge/terms.ts";
import { discard } from "../../shared/git/restore.ts";
import { listUncommitted, uncommitted } from "../../shared/git/uncommitted.ts";

const restores = { opensWith: "git.restore", role: "editor", effect: "destructive" } as const;
const generation = z.int().optional();

export const showUncommitted = defineInternalAction({
  name: "git.uncommitted",
  opensWith: "git.status",
  input: { offset: offset.default(0) },
  output: uncommitted,
  *run(args, { workspace }) {
    return yield* listUncommitted(workspace.git, args.offset);
  },
});

export const discardFile = defineInternalAction({
  name: "git.discard",
  ...restores,
  input: { generation, path: filePath, staged: z.boolean().default(false) },
  output: z.object({ changeId: z.string().nullable() }),
  *run({ path, staged }, { workspace: { git, recorder }, quota }) {
    yield* discard(git, path, staged, quota);
    return { changeId: recorder.currentId() };
  },
});

export const showConflictedFile = defineInternalAction({
  name: "git.conflict.show",
  opensWith: "git.diff",
  input: { path: filePath },
  output: z.object({ file: conflictedFile.nullable() }),
  run: ({ path }, { workspace }) => ({ file: showConflict(workspace.git, path) }),
});

export const resolveFile = defineInternalAction({
  name: "git.conflict.resolve",
  ...restores,
  input: {
    generation,
    path: filePath,
    side: z.enum(BRANCH_SIDES).optional(),
    choices: z.array(z.enum(CHOICES)).max(MAX_CHOICES).optional(),
    text: text().optional(),
  },
  output: z.object({}),
  *run({ path, ...resolution }, { workspace: { git }, quota }) {
    yield* git.limiting(quota, resolveConflict(git, path, resolution, quota));
    return {};
  },
});

export const uncommittedActions = [showUncommitted, discardFile, showConflictedFile, resolveFile];
