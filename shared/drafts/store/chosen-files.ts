// The arguments `draft` and `ref`, which choose the files that a tool works on.
import { z } from "zod";
import { invalidArgument } from "../../base/errors.ts";
import type { Work } from "../../base/pacer.ts";
import type { InWorkspace } from "../../call/action.ts";
import type { Files } from "../../files/files.ts";
import { CommitFiles } from "../../git/commit-files.ts";
import { revision } from "../../git/objects/names.ts";
import type { Repository } from "../../git/objects/repository.ts";
import type { Sources } from "../../sources/design-files.ts";
import { type Draft, draftName, type RanIn } from "./draft.ts";
import type { Drafts } from "./drafts.ts";

/** In a draft, this ref is its starting point. */
export const BASE = "base";

export const inDraft = { draft: draftName.optional() };
export const inDraftOrRef = { ...inDraft, ref: revision.optional() };

export interface DraftOrRef {
  draft?: string;
  ref?: string;
}

export interface WithDrafts {
  files: Files;
  git: Repository;
  drafts: Pick<Drafts, "getOpen" | "filesOf" | "filesToChange" | "byteLength">;
}

export interface ChosenFiles {
  files: Files;
  /** Set if they are a commit's. */
  commit?: string;
  /** Set if they are a draft's, or with `isBase` those of its starting point. */
  draft?: Draft;
  isBase?: boolean;
}

export type ChosenSources = ChosenFiles & Sources;

export const draftOrigin = ({ draft, isBase = false }: ChosenFiles): RanIn | undefined =>
  draft && { id: draft.id, name: draft.name, isBase };

/** How a result says that it is of a draft, or with `ref` of its base. `draftId` is in its page's address. */
export const ranInFields = {
  draft: z.string().optional(),
  draftId: z.int().optional(),
  ref: z.string().optional(),
};

export const showRanIn = (origin: RanIn | undefined) =>
  origin && { draft: origin.name, draftId: origin.id, ...(origin.isBase && { ref: BASE }) };

/** The saved files, a commit's, a draft's or its base's. */
export function chosenFiles(
  { files, git, drafts }: WithDrafts,
  { draft: name, ref }: DraftOrRef,
): ChosenFiles {
  if (name === undefined) {
    if (ref === undefined) return { files };
    const commit = new CommitFiles(git, ref);
    return { files: commit, commit: commit.id };
  }
  if (ref !== undefined && ref !== BASE)
    throw invalidArgument(
      "ref",
      `With draft, ref can only be ${BASE}, its starting point. Leave out one of the two.`,
    );
  const draft = drafts.getOpen(name);
  const own = drafts.filesOf(draft);
  return { files: ref === BASE ? own.base : own, draft, isBase: ref === BASE };
}

/** Like `chosenFiles`, for a tool that will go through all of them. */
export function* chosenSources(workspace: WithDrafts & Sources, choice: DraftOrRef): Work<ChosenSources> {
  const chosen = chosenFiles(workspace, choice);
  if (chosen.files instanceof CommitFiles) yield* chosen.files.list();
  return { ...chosen, outlines: workspace.outlines.over(chosen.files), settings: workspace.settings };
}

/** What `against` means. In a draft it is the base, unless another ref is named. */
export function comparedWith(draft: string | undefined, against: string | undefined): DraftOrRef | undefined {
  if (draft !== undefined && (against ?? BASE) === BASE) return { draft, ref: BASE };
  return against === undefined ? undefined : { ref: against };
}

export function filesToChange(
  { workspace, principal, quota }: InWorkspace<WithDrafts>,
  { draft, dryRun }: { draft?: string; dryRun?: boolean },
): Files {
  return draft === undefined
    ? workspace.files
    : workspace.drafts.filesToChange(draft, principal, quota, dryRun);
}
