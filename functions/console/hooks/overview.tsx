import { formatCount } from "../../../shared/base/text.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { listAllHooks } from "../../admin/hooks.ts";
import { listSubscriptions } from "../../admin/subscriptions.ts";
import { listProjects } from "../../tools/browse.ts";
import { consoleHandler } from "../ui/app.tsx";
import { Badge, Empty, NextPage, Table } from "../ui/components.tsx";
import { queryOf } from "../ui/fields.ts";
import { page } from "../ui/layout.tsx";
import { projectUrl } from "../ui/project.tsx";
import { run } from "../ui/session.ts";
import { creditsOf, presetOf, SIGNATURE_LABELS, StateBadge } from "./parts.tsx";

const PATH = "/console/admin/hooks";

/** Subscriptions lie in their workspaces, so they are gathered for a page of projects at a time. */
async function subscriptionsOnPage(c: EdgeContext) {
  const { projects, nextCursor } = await run(c, listProjects, { ...queryOf(c.req.url, "after"), limit: 50 });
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
  const { hooks, nextCursor } = await run(c, listAllHooks, queryOf(c.req.url, "cursor"));
  const { subscriptions, nextProjects } = await subscriptionsOnPage(c);
  const paged = nextProjects ?? c.req.query("after");
  return page(
    c,
    { title: "Hooks", section: PATH },
    <>
      <p>
        The <a href="/console/admin/slack">Slack</a> app has a page of its own.
      </p>
      <p class="muted">What starts jobs from outside, and where events go. Open a project to delete one.</p>
      <h2>Inbound</h2>
      {hooks.length === 0 ? (
        <Empty>No project has an inbound hook.</Empty>
      ) : (
        <div class="records">
          <Table caption="Inbound hooks" headings={["Hook", "Project", "State", "Last 24 hours"]}>
            {hooks.map((hook) => (
              <tr>
                <td class="prose">
                  <strong>{hook.name}</strong> <Badge>{SIGNATURE_LABELS[hook.signature]}</Badge>
                  <p class="hint">
                    {presetOf(hook)}, as {hook.ownerEmail}
                  </p>
                </td>
                <ProjectCell {...hook} />
                <td>
                  <StateBadge state={hook.state} />
                </td>
                <td class="nowrap">{creditsOf(hook)}</td>
              </tr>
            ))}
          </Table>
        </div>
      )}
      <NextPage c={c} cursor={nextCursor} />
      <h2>Outbound</h2>
      {subscriptions.length === 0 ? (
        <Empty>
          {paged ? "This page's projects have no subscription." : "No project has a subscription."}
        </Empty>
      ) : (
        <div class="records">
          <Table caption="Subscriptions" headings={["Receiver", "Project", "State", "Events"]}>
            {subscriptions.map((subscription) => (
              <tr>
                <td class="prose">
                  <strong>{subscription.url}</strong>
                  <p class="hint">{subscription.events.join(", ")}</p>
                </td>
                <ProjectCell {...subscription} />
                <td>
                  <StateBadge state={subscription.state} />
                </td>
                <td class="nowrap">{formatCount(subscription.pending)} waiting</td>
              </tr>
            ))}
          </Table>
        </div>
      )}
      <NextPage c={c} cursor={nextProjects} name="after" />
    </>,
  );
});
