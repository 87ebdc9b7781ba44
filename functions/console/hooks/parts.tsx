// What the pages of hooks share.
import type { z } from "zod";
import { formatCount } from "../../../shared/base/text.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import type { Signature } from "../../../shared/hooks/inbound/settings.ts";
import { jobKind } from "../../../shared/jobs/kinds/index.ts";
import type { listHooks } from "../../admin/hooks.ts";
import type { listSubscriptions } from "../../admin/subscriptions.ts";
import { Badge, Button, Form } from "../ui/components.tsx";
import type { Refusal } from "../ui/forms.tsx";
import type { Project } from "../ui/project.tsx";

export type Hook = z.output<typeof listHooks.output>["hooks"][number];
export type Subscription = z.output<typeof listSubscriptions.output>["subscriptions"][number];

export interface View {
  c: EdgeContext;
  project: Project;
  refusal?: Refusal;
}

export const SIGNATURE_LABELS: Record<Signature, string> = {
  github: "GitHub",
  gitlab: "GitLab secret token",
  standard: "Standard Webhooks",
};

export const presetOf = ({ operation, top, branch }: Hook) =>
  [jobKind(operation).title, top, "on", branch ?? "any branch"].filter(Boolean).join(" ");

export const creditsOf = ({ creditsUsed, creditsPerDay }: Hook) =>
  `${formatCount(creditsUsed)} of ${formatCount(creditsPerDay)} credits`;

export function StateBadge({ state }: Pick<Hook, "state">) {
  return state === "active" ? <Badge tone="success">Active</Badge> : <Badge>Ended</Badge>;
}

export function DeleteButton(props: { c: EdgeContext; action: string; id: string; of: string }) {
  return (
    <Form c={props.c} action={props.action}>
      <Button variant="danger" name="id" value={props.id} aria-label={`Delete ${props.of}`}>
        Delete
      </Button>
    </Form>
  );
}
