import { CallError } from "../../../shared/base/errors.ts";
import { eventType } from "../../../shared/call/events.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { createHook, deleteHook, listHooks } from "../../admin/hooks.ts";
import { createSubscription, deleteSubscription, listSubscriptions } from "../../admin/subscriptions.ts";
import { consoleHandler } from "../ui/app.tsx";
import { Notice } from "../ui/components.tsx";
import { type Fields, type Refusal, refused } from "../ui/forms.tsx";
import { type Project, projectOf, projectPage, projectUrl, runIn } from "../ui/project.tsx";
import { readForm } from "../ui/session.ts";
import { deliveriesPage } from "./deliveries.tsx";
import { InboundForm, InboundList } from "./inbound.tsx";
import { OutboundForm, OutboundList } from "./outbound.tsx";
import { runsPage } from "./runs.tsx";
import { SENDER_ADVICE, showSecret } from "./secret.tsx";

async function showHooks(c: EdgeContext, project: Project, refusal?: Refusal) {
  const [{ hooks }, { subscriptions }] = await Promise.all([
    runIn(c, project, listHooks),
    runIn(c, project, listSubscriptions),
  ]);
  const view = { c, project, refusal };
  const owns = project.role === "owner";
  return projectPage(
    c,
    project,
    { tab: "Hooks", status: refusal?.status },
    <>
      {project.ndaProtected && (
        <Notice tone="warning">
          While this project is protected, its hooks run nothing and send nothing.
        </Notice>
      )}
      {!owns && (
        <Notice>As an administrator you can delete hooks. Only the project's owners add them.</Notice>
      )}
      {refusal && !["create", "subscribe"].includes(refusal.form ?? "") && (
        <Notice tone="danger">{refusal.failure.message}</Notice>
      )}
      {c.req.query("done") && <Notice tone="success">Deleted.</Notice>}
      <h2>Inbound</h2>
      <InboundList {...view} hooks={hooks} />
      {owns && <InboundForm {...view} />}
      <h2>Outbound</h2>
      <OutboundList {...view} subscriptions={subscriptions} />
      {owns && <OutboundForm {...view} />}
    </>,
  );
}

const deleted = (c: EdgeContext, project: Project) =>
  c.redirect(projectUrl(project, "hooks?done=delete"), 303);

/** A secret must not go into a redirect's address, so a form that makes one answers with a page. */
const FORMS: Record<string, (c: EdgeContext, project: Project, fields: Fields) => Promise<Response>> = {
  async create(c, project, fields) {
    const chosen = Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== ""));
    const { name, signature, url, secret } = await runIn(c, project, createHook, {
      fetch: false,
      commitStatus: false,
      ...chosen,
      targets: fields.targets?.match(/\S*[^\s,]/g) ?? undefined,
    });
    return showSecret(c, project, { title: name, advice: SENDER_ADVICE[signature], url, secret });
  },
  async delete(c, project, { id }) {
    await runIn(c, project, deleteHook, { hookId: id });
    return deleted(c, project);
  },
  async subscribe(c, project, fields) {
    const events = eventType.options.filter((type) => fields[type] === "true");
    if (events.length === 0)
      throw new CallError("INVALID_ARGUMENT", "No event is ticked. Tick at least one.");
    const { secret } = await runIn(c, project, createSubscription, { url: fields.url, events });
    const advice =
      "Give the receiver this secret, with which a Standard Webhooks library verifies each event.";
    return showSecret(c, project, { title: "Subscription added", advice, secret });
  },
  async unsubscribe(c, project, { id }) {
    await runIn(c, project, deleteSubscription, { subscriptionId: id });
    return deleted(c, project);
  },
};

export const hooksTab = consoleHandler()
  .get("/hooks", async (c) => showHooks(c, await projectOf(c)))
  // A form leaves its own address in the browser, from where it may be opened again.
  .get("/hooks/:form", (c) => c.redirect("../hooks"))
  .route("/", runsPage)
  .route("/", deliveriesPage);

for (const [form, handle] of Object.entries(FORMS)) {
  hooksTab.post(`/hooks/${form}`, async (c) => {
    const fields = Object.fromEntries(await readForm(c));
    const project = await projectOf(c);
    return handle(c, project, fields).catch((error: unknown) =>
      showHooks(c, project, refused(error, fields, form)),
    );
  });
}
