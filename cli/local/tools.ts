// The tools of `bondpad mcp`. They are the gateway's own, but those that need an Organization get a local `run`.
import { hostname } from "node:os";
import * as browse from "../../functions/tools/browse.ts";
import * as files from "../../functions/tools/files.ts";
import * as git from "../../functions/tools/git.ts";
import * as jobs from "../../functions/tools/jobs.ts";
import * as sources from "../../functions/tools/sources.ts";
import * as tests from "../../functions/tools/tests.ts";
import * as waves from "../../functions/tools/waves.ts";
import type { Project } from "../../shared/access/projects.ts";
import { anyContains } from "../../shared/base/text.ts";
import type { Action } from "../../shared/call/action.ts";
import type { Tool, UngroupedTool } from "../../shared/call/tool.ts";
import type { PortableContext } from "../../shared/edge/actions/portable.ts";
import { notSupportedHere } from "../base/unsupported.ts";
import { LOCAL_IDS } from "./project.ts";

export interface LocalTool {
  definition: Tool;
  action: Action<PortableContext>;
}

const GROUPS = [browse, files, sources, git, jobs, tests, waves];

function withLocalRun(tool: UngroupedTool, run: LocalTool["action"]["run"]): LocalTool["action"] {
  const { name, home, role, effect, doors, opensWith } = tool;
  return { name, home, role, effect, doors, opensWith, arguments: tool.arguments, run };
}

export function localTools(project: Project, scopes: () => string[]): LocalTool[] {
  const actions = [
    withLocalRun(browse.getIdentity, () => ({
      user: { id: LOCAL_IDS.userId, email: "", name: process.env.USER ?? "local" },
      organization: { id: LOCAL_IDS.organizationId, name: hostname(), role: "owner" },
      scopes: scopes(),
      reauthorizationRequired: false,
    })),
    withLocalRun(browse.listProjects, ({ query }) => ({
      projects:
        typeof query !== "string" || anyContains([project.name, project.slug], query) ? [project] : [],
      nextCursor: null,
    })),
    withLocalRun(browse.getProject, () => ({ ...project, generation: 1, ndaProtected: false })),
    withLocalRun(git.transferBranch, () => {
      throw notSupportedHere("bondpad mcp reaches no network. Run `git fetch` or `git push` in the folder.");
    }),
    ...GROUPS.flatMap<LocalTool["action"]>((group) => group.portable),
  ];
  return GROUPS.flatMap((group) => group.default.tools).flatMap((tool) =>
    actions.filter(({ name }) => name === tool.name).map((action) => ({ definition: tool, action })),
  );
}
