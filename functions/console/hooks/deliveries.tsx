import type { z } from "zod";
import { counted } from "../../../shared/base/text.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { listDeliveries, listSubscriptions, redeliver } from "../../admin/subscriptions.ts";
import { Badge, Button, Notice, Time, type Tone } from "../ui/components.tsx";
import { defineForm } from "../ui/define-form.tsx";
import { queryOf } from "../ui/fields.ts";
import { pageWithForms } from "../ui/form-page.tsx";
import { projectOf, projectPage, runIn } from "../ui/project.tsx";
import { NextPage, Records } from "../ui/table.tsx";

type Delivery = z.output<typeof listDeliveries.output>["deliveries"][number];

const STATES: Record<Delivery["state"], [string, Tone]> = {
  pending: ["Waiting", "info"],
  delivered: ["Delivered", "success"],
  failed: ["Given up", "danger"],
  dropped: ["Dropped", "neutral"],
};

const FAILED_SO_FAR: [string, Tone] = ["Failed", "warning"];

const resend = defineForm({
  name: "hooks.redeliver",
  action: redeliver,
  args: ({ c, fields: { deliveryId } }) => ({ subscriptionId: c.req.param("subscriptionId"), deliveryId }),
  done: (_, { c }) => `${c.req.path}?done=redeliver`,
});

function DeliveryRow({ c, delivery, mayResend }: { c: EdgeContext; delivery: Delivery; mayResend: boolean }) {
  const { deliveryId, eventId, type, timestamp, state, attempts, outcome, nextAttemptAt } = delivery;
  // An event that is being sent again still has the outcome of its success.
  const hasFailed = state === "pending" && !/^(?:2\d\d|ok)$/.test(outcome ?? "ok");
  const [label, tone] = hasFailed ? FAILED_SO_FAR : STATES[state];
  return (
    <tr>
      <td class="prose">
        <strong>{type}</strong>
        <p class="hint">
          <Time value={timestamp} /> · <code>{eventId}</code>
        </p>
      </td>
      <td>
        <Badge tone={tone}>{label}</Badge>
      </td>
      <td>
        {counted(attempts, "attempt")}
        {outcome && `, last: ${outcome}`}
        {nextAttemptAt && (
          <p class="hint">
            {hasFailed ? "It is tried again at" : "Next at"} <Time value={nextAttemptAt} />
          </p>
        )}
      </td>
      <td>
        {mayResend && (
          <resend.Form c={c} about={{ deliveryId: String(deliveryId) }}>
            <Button variant="plain" aria-label={`Redeliver ${eventId}`}>
              Redeliver
            </Button>
          </resend.Form>
        )}
      </td>
    </tr>
  );
}

async function showDeliveries(c: EdgeContext) {
  const [project, subscriptionId] = [await projectOf(c), c.req.param("subscriptionId")];
  const [{ subscriptions }, { deliveries, nextCursor }] = await Promise.all([
    runIn(c, project, listSubscriptions),
    runIn(c, project, listDeliveries, { subscriptionId, ...queryOf(c, "cursor") }),
  ]);
  const { url, state } = subscriptions.find((each) => each.subscriptionId === subscriptionId) ?? {};
  const mayResend = project.role === "owner" && state === "active" && !project.ndaProtected;
  return projectPage(
    c,
    project,
    { tab: "Hooks", title: "Deliveries" },
    <>
      <h2 class="prose">Deliveries to {url}</h2>
      {state === "ended" && <Notice tone="warning">This subscription has ended. Add a new one.</Notice>}
      {c.req.query("done") && <Notice tone="success">The event is being sent again.</Notice>}
      <Records caption="Deliveries" headings={["Event", "State", "Attempts", ""]} empty="No events yet.">
        {deliveries.map((delivery) => (
          <DeliveryRow c={c} delivery={delivery} mayResend={mayResend} />
        ))}
      </Records>
      <NextPage c={c} cursor={nextCursor} />
    </>,
  );
}

export const deliveriesPage = pageWithForms("/hooks/outbound/:subscriptionId", showDeliveries, [resend]);
