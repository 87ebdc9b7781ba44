// What the forms of the settings page do.
import type { z } from "zod";
import type { Project } from "../../../shared/access/projects.ts";
import { invalidArgument } from "../../../shared/base/errors.ts";
import type { Facts } from "../../../shared/call/forms.ts";
import type { ProjectContext } from "../../../shared/edge/actions/contexts.ts";
import { resetProject, setReview } from "../../admin/projects.ts";
import { deleteProject, getSource, removeSource, setSource, updateProject } from "../../tools/projects.ts";
import { defineForm, readNow, type Sent } from "../ui/define-form.tsx";
import { projectUrl } from "../ui/project.tsx";

const backTo = (card: string) => (_: unknown, sent: Sent) =>
  projectUrl(sent, `settings?done=${card}#${card}`);

export const detailFacts = ({ name, slug, description }: Project): Facts => ({
  Name: name,
  Slug: slug,
  Description: description ?? "empty",
});

export const detailsForm = defineForm({
  name: "settings.details",
  action: updateProject,
  undoable: true,
  args: ({ fields: { name, slug, description } }) => ({ name, slug, description: description || null }),
  current: (_, { project }) => detailFacts(project),
  done: backTo("details"),
});

export const reviewFacts = ({ reviewRequired }: Project): Facts => ({
  "Required review": reviewRequired ? "on" : "off",
});

export const reviewForm = defineForm({
  name: "settings.review",
  action: setReview,
  undoable: true,
  current: (_, { project }) => reviewFacts(project),
  done: backTo("review"),
});

export const sourceFacts = ({ source, executionMode }: z.output<typeof getSource.output>): Facts => ({
  ...(source && {
    Repository: source.remoteUrl,
    Provider: source.provider,
    Branch: source.branch ?? "not set",
  }),
  "Jobs run in": executionMode,
});

const ofSource = {
  undoable: true,
  current: (_: unknown, context: ProjectContext) => sourceFacts(readNow(getSource, context)),
  done: backTo("source"),
} as const;

export const sourceForm = defineForm({ name: "settings.source", action: setSource, ...ofSource });
export const forgetSource = defineForm({ name: "settings.forget-source", action: removeSource, ...ofSource });

function typedSlug({ fields: { confirm, slug = "" } }: Sent): string {
  if (confirm?.trim() === slug) return slug;
  throw invalidArgument("confirm", `That is not this project's slug, ${slug}. Nothing was changed.`);
}

export const resetFacts = (slug: string, generation: number): Facts => ({
  Slug: slug,
  "Resets and restores": String(generation - 1),
});

export const resetForm = defineForm({
  name: "settings.reset",
  action: resetProject,
  confirmedByTyping: true,
  args: (sent) => ({ confirm: typedSlug(sent) }),
  current: (_, { workspace, principal }) =>
    resetFacts(principal.projectSlug, workspace.guard.state().generation),
  done: backTo("reset"),
});

export const deleteForm = defineForm({
  name: "settings.delete",
  action: deleteProject,
  confirmedByTyping: true,
  args(sent) {
    typedSlug(sent);
    return {};
  },
  current: (_, { project }) => detailFacts(project),
  done: () => "/console?done=delete",
});

export const settingsForms = [detailsForm, reviewForm, sourceForm, forgetSource, resetForm, deleteForm];
