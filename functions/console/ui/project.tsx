// What all of a project's pages share: finding it, its addresses, and the heading and tabs.
import type { Child } from "hono/jsx";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { z } from "zod";
import { projectUrl } from "../../../shared/base/console-urls.ts";
import { CallError } from "../../../shared/base/errors.ts";
import type { JsonObject } from "../../../shared/base/json.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { type Callable, projectArguments } from "../../internal/calls.ts";
import { countWaiting } from "../../internal/drafts.ts";
import { getProject } from "../../tools/browse.ts";
import { Badge } from "./components.tsx";
import { isAdminRole, page } from "./layout.tsx";
import { run } from "./session.ts";

export type Project = z.output<typeof getProject.output>;

/** What most parts of a project's page need. */
export interface PageProps {
  c: EdgeContext;
  project: Project;
}

export const projectOf = (c: EdgeContext): Promise<Project> =>
  run(c, getProject, { projectId: c.req.param("projectId") });

/** Runs an action on a project, with its generation if the action takes one. */
export function runIn<Result>(
  c: EdgeContext,
  project: Project,
  action: Callable<Result>,
  args: JsonObject = {},
) {
  return run(c, action, { ...args, ...projectArguments(action, project) });
}

/** Only an administrator sees a project without having a role in it. */
export const mayManage = (project: Project, organizationRole: string): boolean =>
  project.role === "owner" || isAdminRole(organizationRole);

export { encodePath, fileUrl, LINES_PER_PART, projectUrl } from "../../../shared/base/console-urls.ts";

/** Where a project opens. An administrator without a role cannot see its files. */
export const homeUrl = (project: Pick<Project, "projectId" | "role">) =>
  projectUrl(project, project.role ? "files" : "members");

const CONTENT_TABS = [
  "Files",
  "Drafts",
  "Activity",
  "Changes",
  "History",
  "Hierarchy",
  "Diagnostics",
  "Tests",
  "Jobs",
] as const;
const TABS = [...CONTENT_TABS, "Members", "Hooks", "Settings"] as const;

interface Frame {
  tab: (typeof TABS)[number];
  title?: string;
  status?: ContentfulStatusCode;
}

/** Hooks are for owners, and for administrators, who may come to them with any role or none. */
function tabsOf({ role }: Project, current: Frame["tab"]) {
  if (!role) return TABS.slice(CONTENT_TABS.length);
  return TABS.filter((tab) => tab !== "Hooks" || role === "owner" || tab === current);
}

/** A page does not fail for its tab's count. */
async function waitingDrafts(c: EdgeContext, project: Project): Promise<number> {
  if (!project.role || project.state === "deleting") return 0;
  try {
    return (await runIn(c, project, countWaiting)).count;
  } catch (error) {
    if (error instanceof CallError) return 0;
    throw error;
  }
}

export async function projectPage(
  c: EdgeContext,
  project: Project,
  { tab, title, status }: Frame,
  content: Child,
) {
  const waiting = await waitingDrafts(c, project);
  const heading = (
    <>
      <h1>{project.name}</h1>
      {project.ndaProtected && <Badge tone="warning">NDA protected</Badge>}
      {project.locked && <Badge tone="warning">Locked</Badge>}
      {project.ndaProtected && !project.locked && project.role === "owner" && tab !== "Settings" && (
        <a href={projectUrl(project, "settings#nda")}>Not locked yet</a>
      )}
      {project.reviewRequired && <Badge>Review required</Badge>}
      {project.state === "deleting" && <Badge tone="danger">Being deleted</Badge>}
      {!project.role && <Badge>No role</Badge>}
      {project.description && <p class="summary">{project.description}</p>}
    </>
  );
  const tabs = (
    <nav class="tabs" aria-label="Project">
      {tabsOf(project, tab).map((name) => (
        <a href={projectUrl(project, name.toLowerCase())} aria-current={name === tab ? "page" : undefined}>
          {name}
          {name === "Drafts" && waiting > 0 && (
            <span class="count">
              {waiting}
              <span class="visually-hidden"> waiting</span>
            </span>
          )}
        </a>
      ))}
    </nav>
  );
  return page(
    c,
    { title: `${title ?? tab} · ${project.name}`, section: "/console", status, heading, tabs },
    content,
  );
}
