// The hook that started a job or a test run.
import { z } from "zod";
import { defineAdminAction } from "../../../shared/edge/actions/admin.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { hookIdOf } from "../../../shared/hooks/inbound/settings.ts";
import { Fact } from "../ui/components.tsx";
import { type Project, projectUrl, runIn } from "../ui/project.tsx";

export const findHookRun = defineAdminAction({
  path: "hooks/started",
  description: "Find the inbound hook that started a job or a test run.",
  home: "project",
  doors: ["console"],
  role: "runtime",
  effect: "read",
  input: { startedId: z.string().max(100) },
  output: {
    hook: z.object({ hookId: z.string(), name: z.string(), branch: z.string().optional() }).nullable(),
  },
  run({ startedId }, { organization: { hooks, hookRuns }, project }) {
    const run = hookRuns.thatStarted(project.projectId, startedId);
    if (!run) return { hook: null };
    const hook = hooks.get(run.hookId);
    return {
      hook: {
        hookId: hookIdOf(hook.organizationId, hook.id),
        name: hook.name,
        branch: run.branch ?? hook.preset.branch,
      },
    };
  },
});

/** `startedId` is a job's or a test run's. Only an owner may open a hook's page. */
export async function hookFacts(c: EdgeContext, project: Project, startedId: string) {
  const { hook } = await runIn(c, project, findHookRun, { startedId });
  if (!hook) return null;
  const url = projectUrl(project, `hooks/inbound/${hook.hookId}`);
  return (
    <>
      <Fact label="Hook">{project.role === "owner" ? <a href={url}>{hook.name}</a> : hook.name}</Fact>
      <Fact label="Branch">{hook.branch ? <code>{hook.branch}</code> : "The one that was current"}</Fact>
    </>
  );
}
