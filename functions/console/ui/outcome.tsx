// What a person sees after sending a form.
import type { Child } from "hono/jsx";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import type { Callable } from "../../internal/calls.ts";
import { Card, Notice, Secret } from "./components.tsx";
import { filled } from "./fields.ts";
import { page } from "./layout.tsx";
import { readForm, run } from "./session.ts";

/** The address carries only a key, so that a link cannot put words on a page. */
const OUTCOMES = {
  saved: "Saved.",
  "turned-on": "The new tools are on. Other tokens and apps get them when they connect again.",
  "partly-on":
    "An administrator has switched some of those tools off meanwhile. They stay off, and any others are on.",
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

export const redirectWith = (c: EdgeContext, path: string, outcome: keyof typeof OUTCOMES) =>
  c.redirect(`${path}?done=${outcome}`, 303);

/** Handles a form by running one action with the named fields, and returning to `path`. */
export const runsAction =
  (action: Callable<unknown>, fields: string[], path: string, outcome: keyof typeof OUTCOMES = "saved") =>
  async (c: EdgeContext) => {
    await run(c, action, filled(await readForm(c), ...fields));
    return redirectWith(c, path, outcome);
  };

export function SuccessNotice({ c }: { c: EdgeContext }) {
  const [, message] = Object.entries(OUTCOMES).find(([key]) => key === c.req.query("done")) ?? [];
  return message ? <Notice tone="success">{message}</Notice> : null;
}

export interface ReturnPage {
  /** The navigation's current item. */
  section: string;
  /** The page to return to. */
  path: string;
}

interface ShownSecret {
  title: string;
  name: string;
  secret: string;
  advice: Child;
}

export function showOnce(
  c: EdgeContext,
  { section, path }: ReturnPage,
  { title, name, secret, advice }: ShownSecret,
) {
  return page(
    c,
    { title, section },
    <Card title={name} description={advice}>
      <Secret>{secret}</Secret>
      <Notice tone="warning">Copy it now. Bondpad keeps only its hash, and cannot show it again.</Notice>
      <a class="button primary" href={path}>
        Done
      </a>
    </Card>,
  );
}

export const signInLinkFor = (email: string, signInUrl: string) => ({
  name: `Sign-in link for ${email}`,
  secret: signInUrl,
  advice: "It works once, within a day. Whoever opens it is signed in as this account, so send it privately.",
});
