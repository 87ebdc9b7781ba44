import { formatCount } from "../../../shared/base/text.ts";
import { eventType } from "../../../shared/call/events.ts";
import { Button, Empty, Field, Form, Table } from "../ui/components.tsx";
import { Checkbox, FormCard, typedIn } from "../ui/forms.tsx";
import { projectUrl } from "../ui/project.tsx";
import { DeleteButton, StateBadge, type Subscription, type View } from "./parts.tsx";

export function OutboundList({ c, project, subscriptions }: View & { subscriptions: Subscription[] }) {
  if (subscriptions.length === 0) return <Empty>No subscriptions.</Empty>;
  return (
    <div class="records">
      <Table caption="Subscriptions" headings={["Receiver", "State", "Events", ""]}>
        {subscriptions.map(({ subscriptionId, url, events, state, pending }) => (
          <tr>
            <td class="prose">
              <a href={projectUrl(project, `hooks/outbound/${subscriptionId}`)}>{url}</a>
              <p class="hint">{events.join(", ")}</p>
            </td>
            <td>
              <StateBadge state={state} />
            </td>
            <td class="nowrap">{formatCount(pending)} waiting</td>
            <td>
              <DeleteButton
                c={c}
                action={projectUrl(project, "hooks/unsubscribe")}
                id={subscriptionId}
                of={url}
              />
            </td>
          </tr>
        ))}
      </Table>
    </div>
  );
}

export function OutboundForm({ c, project, refusal }: View) {
  const typed = typedIn("subscribe", refusal);
  const description = "Events are signed to Standard Webhooks. They hold IDs and counts, and no content.";
  return (
    <FormCard name="subscribe" title="Add a subscription" description={description} refusal={refusal}>
      <Form c={c} action={projectUrl(project, "hooks/subscribe#subscribe")}>
        <Field label="URL" name="url" type="url" value={typed?.url} required placeholder="https://" />
        <fieldset>
          <legend>Events</legend>
          {eventType.options.map((type) => (
            <Checkbox label={type} name={type} checked={!typed || typed[type] === "true"} />
          ))}
        </fieldset>
        <Button>Add subscription</Button>
      </Form>
    </FormCard>
  );
}
