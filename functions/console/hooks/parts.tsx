// What the pages of hooks share.
import type { Child } from "hono/jsx";
import type { z } from "zod";
import { formatCount, listSome } from "../../../shared/base/text.ts";
import type { Signature } from "../../../shared/hooks/inbound/settings.ts";
import { kindTitle } from "../../../shared/jobs/kinds/index.ts";
import type { listHooks } from "../../admin/hooks.ts";
import type { listSubscriptions } from "../../admin/subscriptions.ts";
import { Badge } from "../ui/components.tsx";

export type Hook = z.output<typeof listHooks.output>["hooks"][number];
export type Subscription = z.output<typeof listSubscriptions.output>["subscriptions"][number];

export const SIGNATURE_LABELS: Record<Signature, string> = {
  github: "GitHub",
  gitlab: "GitLab secret token",
  standard: "Standard Webhooks",
};

export function presetOf({ operation, top, targets = [], branch }: Hook): string {
  const work =
    operation === "test" ? ["Test", listSome(targets, 5, 120) || "all targets"] : [kindTitle(operation), top];
  return [...work, "on", branch ?? "any branch"].filter(Boolean).join(" ");
}

export const creditsOf = ({ creditsUsed, creditsPerDay }: Hook) =>
  `${formatCount(creditsUsed)} of ${formatCount(creditsPerDay)} credits`;

const StateCell = ({ state }: Pick<Hook, "state">) => (
  <td>{state === "active" ? <Badge tone="success">Active</Badge> : <Badge>Ended</Badge>}</td>
);

interface RowProps {
  /** The page that the row's name links to, if the reader may open it. */
  href?: string;
  /** The cell that names the project, in a list of several projects. */
  projectCell?: Child;
  /** The form that deletes what the row shows. */
  deleteForm?: Child;
}

const Name = ({ href, text }: { href?: string; text: string }) =>
  href ? <a href={href}>{text}</a> : <strong>{text}</strong>;

export const HookRow = ({ hook, href, projectCell, deleteForm }: RowProps & { hook: Hook }) => (
  <tr>
    <td class="prose">
      <Name href={href} text={hook.name} /> <Badge>{SIGNATURE_LABELS[hook.signature]}</Badge>
      <p class="hint">
        {presetOf(hook)}, as {hook.ownerEmail}
      </p>
    </td>
    {projectCell}
    <StateCell state={hook.state} />
    <td class="nowrap">{creditsOf(hook)}</td>
    {deleteForm && <td>{deleteForm}</td>}
  </tr>
);

export function SubscriptionRow({ href, projectCell, deleteForm, ...row }: RowProps & Subscription) {
  return (
    <tr>
      <td class="prose">
        <Name href={href} text={row.url} />
        <p class="hint">{row.events.join(", ")}</p>
      </td>
      {projectCell}
      <StateCell state={row.state} />
      <td class="nowrap">{formatCount(row.pending)} waiting</td>
      {deleteForm && <td>{deleteForm}</td>}
    </tr>
  );
}
