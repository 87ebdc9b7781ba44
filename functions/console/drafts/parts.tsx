// What the pages of drafts share.
import type { z } from "zod";
import { draftUrl } from "../../../shared/base/console-urls.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import type { showDraft } from "../../internal/drafts.ts";
import type { Project } from "../ui/project.tsx";

export type Review = z.output<typeof showDraft.output>;

export interface ReviewProps {
  c: EdgeContext;
  project: Project;
  review: Review;
}

export const Person = ({ user, via }: { user: string; via: string }) => (
  <>
    <strong>{user}</strong>
    {via !== "console" && ` via ${via}`}
  </>
);

/** Whether this person can do anything with the draft. The actions make their own checks. */
export const mayAct = ({ project, review }: ReviewProps): boolean =>
  project.role !== "viewer" && (review.draft.state === "open" || review.draft.state === "submitted");

/** This page, with the same files in the same layout unless `changes` says otherwise. An empty value drops one. */
export function reviewUrl(
  { c, project, review }: ReviewProps,
  changes: Record<string, string>,
  fragment: string,
) {
  const { view = "", from = "", path = "" } = c.req.query();
  const query = Object.entries({ view, from, path, ...changes }).filter(([, value]) => value !== "");
  return `${draftUrl(project, review.draft)}${query.length > 0 ? "?" : ""}${new URLSearchParams(query).toString()}#${fragment}`;
}
