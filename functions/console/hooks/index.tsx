import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { listHooks } from "../../admin/hooks.ts";
import { listSubscriptions } from "../../admin/subscriptions.ts";
import { getSource } from "../../tools/projects.ts";
import { Notice } from "../ui/components.tsx";
import { pageWithForms } from "../ui/form-page.tsx";
import { SuccessNotice } from "../ui/outcome.tsx";
import { projectOf, projectPage, runIn } from "../ui/project.tsx";
import { deliveriesPage } from "./deliveries.tsx";
import { addHook, dropHook, subscribe, unsubscribe } from "./hook-forms.ts";
import { InboundForm, InboundList } from "./inbound.tsx";
import { OutboundForm, OutboundList } from "./outbound.tsx";
import { runsPage } from "./runs.tsx";

async function showHooks(c: EdgeContext) {
  const project = await projectOf(c);
  const [{ hooks }, { subscriptions }, { source }] = await Promise.all([
    runIn(c, project, listHooks),
    runIn(c, project, listSubscriptions),
    runIn(c, project, getSource),
  ]);
  const view = { c, project };
  const owns = project.role === "owner";
  return projectPage(
    c,
    project,
    { tab: "Hooks" },
    <>
      {project.ndaProtected && (
        <Notice tone="warning">
          While this project is protected, its hooks run nothing and send nothing.
        </Notice>
      )}
      {!owns && (
        <Notice>As an administrator you can delete hooks. Only the project's owners add them.</Notice>
      )}
      <SuccessNotice c={c} />
      <h2>Inbound</h2>
      <InboundList {...view} hooks={hooks} />
      {owns && <InboundForm c={c} hasSource={source !== null} />}
      <h2>Outbound</h2>
      <OutboundList {...view} subscriptions={subscriptions} />
      {owns && <OutboundForm c={c} />}
    </>,
  );
}

export const hooksTab = pageWithForms("/hooks", showHooks, [addHook, dropHook, subscribe, unsubscribe])
  .route("/", runsPage)
  .route("/", deliveriesPage);
