// What each form of the settings page does, by the form's name.
import { CallError } from "../../../shared/base/errors.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { resetProject, setNda, setReview } from "../../admin/projects.ts";
import { deleteProject, removeSource, setSource, updateProject } from "../../tools/projects.ts";
import type { Fields } from "../ui/forms.tsx";
import { type Project, runIn } from "../ui/project.tsx";

function requireSlug(project: Project, typed: string | undefined): void {
  if (typed?.trim() === project.slug) return;
  throw new CallError(
    "INVALID_ARGUMENT",
    `That is not this project's slug, ${project.slug}. Nothing was changed.`,
  );
}

type Change = (c: EdgeContext, project: Project, fields: Fields) => Promise<unknown>;

export const changes: Record<string, Change> = {
  details: (c, project, { name, slug, description }) =>
    runIn(c, project, updateProject, { name, slug, description: description || null }),

  source: (c, project, { remove, ...source }) =>
    remove ? runIn(c, project, removeSource) : runIn(c, project, setSource, source),

  nda: (c, project, fields) => runIn(c, project, setNda, { protected: fields.protected }),

  review: (c, project, { required }) => runIn(c, project, setReview, { required }),

  async reset(c, project, { confirm }) {
    requireSlug(project, confirm);
    await runIn(c, project, resetProject, { confirm: project.slug });
  },

  async delete(c, project, { confirm }) {
    requireSlug(project, confirm);
    await runIn(c, project, deleteProject);
  },
};
