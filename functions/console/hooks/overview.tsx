import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { listAllHooks } from "../../admin/hooks.ts";
import { listSubscriptions } from "../../admin/subscriptions.ts";
import { listProjects } from "../../tools/browse.ts";
import { consoleHandler } from "../ui/app.tsx";
import { queryOf } from "../ui/fields.ts";
import { page } from "../ui/layout.tsx";
import { projectUrl } from "../ui/project.tsx";
import { run } from "../ui/session.ts";
import { NextPage, Records } from "../ui/table.tsx";
import { HookRow, SubscriptionRow } from "./parts.tsx";

const PATH = "/console/admin/hooks";

/** Subscriptions lie in their workspaces, so they are gathered for a page of projects at a time. */
async function subscriptionsOnPage(c: EdgeContext) {
  const { projects, nextCursor } = await run(c, listProjects, { ...queryOf(c, "after"), limit: 50 });
  const found = await Promise.all(
    projects
      .filter(({ state }) => state === "active")
      .map(async ({ projectId, name }) => {
        const { subscriptions } = await run(c, listSubscriptions, { projectId });
        return subscriptions.map((subscription) => ({ ...subscription, projectId, projectName: name }));
      }),
  );
  return { subscriptions: found.flat(), nextProjects: nextCursor };
}

function ProjectCell({ projectId, projectName }: { projectId: string; projectName: string }) {
  return (
    <td>
      <a href={projectUrl({ projectId }, "hooks")}>{projectName}</a>
    </td>
  );
}

export const hooksOverview = consoleHandler().get(PATH, async (c) => {
  const { hooks, nextCursor } = await run(c, listAllHooks, queryOf(c, "cursor"));
  const { subscriptions, nextProjects } = await subscriptionsOnPage(c);
  const paged = nextProjects ?? c.req.query("after");
  return page(
    c,
    { title: "Hooks", section: PATH },
    <>
      <p class="muted">What starts jobs from outside, and where events go. Open a project to delete one.</p>
      <h2>Inbound</h2>
      <Records
        caption="Inbound hooks"
        headings={["Hook", "Project", "State", "Last 24 hours"]}
        empty="No project has an inbound hook."
      >
        {hooks.map((hook) => (
          <HookRow hook={hook} projectCell={<ProjectCell {...hook} />} />
        ))}
      </Records>
      <NextPage c={c} cursor={nextCursor} />
      <h2>Outbound</h2>
      <Records
        caption="Subscriptions"
        headings={["Receiver", "Project", "State", "Events"]}
        empty={paged ? "This page's projects have no subscription." : "No project has a subscription."}
      >
        {subscriptions.map((subscription) => (
          <SubscriptionRow {...subscription} projectCell={<ProjectCell {...subscription} />} />
        ))}
      </Records>
      <NextPage c={c} cursor={nextProjects} name="after" />
    </>,
  );
});
