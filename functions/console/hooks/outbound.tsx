import { eventType } from "../../../shared/call/events.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { Button, Field } from "../ui/components.tsx";
import { Checkbox, Choices, FormCard } from "../ui/forms.tsx";
import { type PageProps, projectUrl } from "../ui/project.tsx";
import { Records, RemoveButton } from "../ui/table.tsx";
import { subscribe, unsubscribe } from "./hook-forms.ts";
import { type Subscription, SubscriptionRow } from "./parts.tsx";

export function OutboundList({ c, project, subscriptions }: PageProps & { subscriptions: Subscription[] }) {
  const urlOf = ({ subscriptionId }: Subscription) => projectUrl(project, `hooks/outbound/${subscriptionId}`);
  return (
    <Records caption="Subscriptions" headings={["Receiver", "State", "Events", ""]} empty="No subscriptions.">
      {subscriptions.map((each) => (
        <SubscriptionRow
          {...each}
          href={urlOf(each)}
          deleteForm={
            <unsubscribe.Form c={c} about={{ subscriptionId: each.subscriptionId, url: each.url }}>
              <RemoveButton verb="Delete" of={each.url} />
            </unsubscribe.Form>
          }
        />
      ))}
    </Records>
  );
}

export function OutboundForm({ c }: { c: EdgeContext }) {
  const description = "Events are signed to Standard Webhooks. They hold IDs and counts, and no content.";
  return (
    <FormCard name="subscribe" title="Add a subscription" description={description}>
      <subscribe.Form c={c}>
        <Field label="URL" name="url" type="url" required placeholder="https://" />
        <Choices label="Events" name="events">
          {eventType.options.map((type) => (
            <Checkbox label={type} name="events" value={type} checked />
          ))}
        </Choices>
        <Button>Add subscription</Button>
      </subscribe.Form>
    </FormCard>
  );
}
