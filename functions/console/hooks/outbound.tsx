import { eventType } from "../../../shared/call/events.ts";
import { Button, Field, Form } from "../ui/components.tsx";
import { Checkbox, FormCard, typedIn } from "../ui/forms.tsx";
import { type PageProps, projectUrl } from "../ui/project.tsx";
import { Records } from "../ui/table.tsx";
import { type Subscription, SubscriptionRow } from "./parts.tsx";

export function OutboundList({ c, project, subscriptions }: PageProps & { subscriptions: Subscription[] }) {
  const deleteForm = { c, action: projectUrl(project, "hooks/unsubscribe") };
  const urlOf = ({ subscriptionId }: Subscription) => projectUrl(project, `hooks/outbound/${subscriptionId}`);
  return (
    <Records caption="Subscriptions" headings={["Receiver", "State", "Events", ""]} empty="No subscriptions.">
      {subscriptions.map((each) => (
        <SubscriptionRow {...each} href={urlOf(each)} deleteForm={deleteForm} />
      ))}
    </Records>
  );
}

export function OutboundForm({ c, project, refusal }: PageProps) {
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
