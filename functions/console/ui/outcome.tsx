// What a person sees after sending a form.
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { Notice } from "./components.tsx";

/** The address carries only a key, so that a link cannot put words on a page. */
const OUTCOMES = {
  saved: "Saved.",
  deleted: "Deleted.",
  "turned-on": "The new tools are on. Other tokens and apps get them when they connect again.",
  revoked: "Revoked. It no longer works.",
  "signed-out": "Signed out everywhere. Every session, token and connection has ended.",
  deactivated: "Deactivated. Every session, token and connection has ended.",
  activated: "Activated. The account can sign in and connect again.",
  "sso-removed": "Single sign-on is off.",
  connected: "Connected.",
  declined: "You declined, so nothing was connected.",
  disconnected: "Disconnected.",
  forgotten:
    "Disconnected here, but the provider did not confirm it. Revoke Bondpad in your account's settings there.",
};

type Outcome = keyof typeof OUTCOMES;

export const withOutcome = (path: string, outcome: Outcome) => `${path}?done=${outcome}`;

export const redirectWith = (c: EdgeContext, path: string, outcome: Outcome) =>
  c.redirect(withOutcome(path, outcome), 303);

/** A form's `done` that returns to its page. */
export const backWith =
  (outcome: Outcome) =>
  (_: unknown, { c }: { c: EdgeContext }) =>
    withOutcome(c.req.path, outcome);

export function SuccessNotice({ c }: { c: EdgeContext }) {
  const [, message] = Object.entries(OUTCOMES).find(([key]) => key === c.req.query("done")) ?? [];
  return message ? <Notice tone="success">{message}</Notice> : null;
}
