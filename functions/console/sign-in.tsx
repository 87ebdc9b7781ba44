import { z } from "zod";
import { beginSingleSignOn, finishSingleSignOn } from "../../shared/access/procedures.ts";
import { SESSION_LIFE } from "../../shared/access/sign-in.ts";
import { noSingleSignOn, signInNameKey } from "../../shared/access/single-sign-on.ts";
import { CallError, errorStatuses, type Failure, settle, unwrap } from "../../shared/base/errors.ts";
import { parseJson } from "../../shared/base/json.ts";
import { DAY, MINUTE } from "../../shared/base/limits.ts";
import { directoryOf, organizationOf } from "../../shared/call/env.ts";
import { organizationExists } from "../../shared/call/organizations.ts";
import { ask } from "../../shared/call/procedure.ts";
import { callerWith, type EdgeContext, originOf, requestIdOf } from "../../shared/edge/http/edge.ts";
import { limitPublicRate } from "../../shared/edge/http/public-rate.ts";
import { OAUTH_ROUTES } from "../../shared/edge/oauth/server.ts";
import { endSession, redeemLink } from "../admin/sessions.ts";
import { callAction } from "../internal/calls.ts";
import { consoleHandler } from "./ui/app.tsx";
import { BareForm } from "./ui/bare-form.tsx";
import { Button, Field, Notice } from "./ui/components.tsx";
import { problemOf } from "./ui/form-problem.tsx";
import { returnedForms } from "./ui/form-state.ts";
import { continueTo, plainPage } from "./ui/layout.tsx";
import { cookies, readForm, run } from "./ui/session.ts";

const SIGN_IN = "/console/sign-in";

export const signInPages = consoleHandler();

signInPages.get(SIGN_IN, (c) => signInPage(c));

signInPages.post(SIGN_IN, (c) => tryForm(c, "link", (link) => redeem(c, /bondpad_[\w-]+/.exec(link)?.[0])));

signInPages.post(`${SIGN_IN}/provider`, (c) =>
  tryForm(c, "name", async (typed) => {
    const name = typed.trim().toLowerCase().slice(0, 100);
    const organizationId = await directoryOf(c.env).getRecord(signInNameKey(name));
    if (!organizationId) throw noSingleSignOn();
    const [organization, request] = [organizationOf(c.env, organizationId), { name, origin: originOf(c) }];
    const { url, pending: secrets } = await ask(organization, beginSingleSignOn, request, requestIdOf(c));
    cookies.set(c, "attempt", JSON.stringify({ organizationId, ...secrets }), 10 * MINUTE);
    return continueTo(c, url, "Signing in", "your identity provider");
  }),
);

const pendingSignIn = z.object({
  organizationId: z.guid(),
  state: z.string(),
  nonce: z.string(),
  verifier: z.string(),
});

signInPages.get(`${SIGN_IN}/provider/callback`, (c) =>
  trySignIn(c, async () => {
    const stored = pendingSignIn.safeParse(
      parseJson(cookies.take(c, "attempt") ?? "null", "The sign-in cookie"),
    ).data;
    if (!stored || !(await organizationExists(c.env, stored.organizationId)))
      throw new CallError(
        "UNAUTHENTICATED",
        "This sign-in took too long, or began in another browser. Start again.",
      );
    const { organizationId, ...secrets } = stored;
    const answer = {
      query: new URL(c.req.url).search,
      pending: secrets,
      browser: browserOf(c),
      origin: originOf(c),
      requestId: requestIdOf(c),
    };
    return finishSignIn(
      c,
      await ask(organizationOf(c.env, organizationId), finishSingleSignOn, answer, answer.requestId),
    );
  }),
);

signInPages.get(`${SIGN_IN}/:token`, (c) => {
  // A link that its owner opened directly is used at once. A chat's preview or another site must not use it up.
  const openedByHand =
    c.req.method === "GET" && c.req.header("sec-fetch-site") === "none" && !c.req.header("sec-purpose");
  if (openedByHand) return trySignIn(c, () => redeem(c, c.req.param("token")));
  return plainPage(
    c,
    "Sign in",
    <BareForm c={c} action={SIGN_IN}>
      <p>
        This link signs you in to Bondpad, once. Go on only if you asked for it, or your administrator sent
        it.
      </p>
      <input type="hidden" name="link" value={c.req.param("token")} />
      <Button>Sign in</Button>
    </BareForm>,
  );
});

signInPages.post("/console/sign-out", async (c) => {
  await readForm(c);
  await run(c, endSession);
  cookies.take(c, "session");
  return c.redirect(SIGN_IN, 303);
});

/** If signing in fails, shows the sign-in page again with the cause. */
async function trySignIn(c: EdgeContext, signIn: () => Promise<Response>): Promise<Response> {
  await limitPublicRate(c, "sign-in");
  const outcome = await settle(requestIdOf(c), signIn);
  return outcome.error ? signInPage(c, outcome.error) : outcome.value;
}

/** The same for a form, with the cause beside its one field. A link is a secret, so it does not come back. */
const tryForm = (c: EdgeContext, field: "link" | "name", signIn: (typed: string) => Promise<Response>) =>
  trySignIn(c, async () => {
    const value = (await readForm(c)).get(field) ?? "";
    const outcome = await settle(requestIdOf(c), () => signIn(value));
    if (!outcome.error) return outcome.value;
    const typed = new URLSearchParams(field === "name" ? { name: value } : {});
    const problem = { ...problemOf(outcome.error), field };
    returnedForms.set(c, { key: c.req.path, typed, initial: new URLSearchParams(), problem });
    return signInPage(c);
  });

async function redeem(c: EdgeContext, link: string | undefined): Promise<Response> {
  const outcome = await settle(requestIdOf(c), async () =>
    callAction(callerWith(c, link, "sign-in"), redeemLink, { browser: browserOf(c) }),
  );
  if (outcome.error && errorStatuses[outcome.error.code] === 401) {
    throw new CallError(
      "UNAUTHENTICATED",
      "This link was already used, has expired or is not whole. Ask an administrator for a new one.",
    );
  }
  return finishSignIn(c, unwrap(outcome).token);
}

function finishSignIn(c: EdgeContext, sessionToken: string): Response {
  // The cookie outlives its session, so that the sign-in page can tell a person why they are there.
  cookies.set(c, "session", sessionToken, SESSION_LIFE + 90 * DAY);
  if (cookies.get(c, "ended")) cookies.take(c, "ended");
  const next = cookies.take(c, "next") ?? "";
  return c.redirect(/^\/(?:console|oauth)\//.test(next) ? next : "/console", 303);
}

/** Names a session in the list of devices. Browsers claim each other's names, so the order matters. */
function browserOf(c: EdgeContext): string {
  const agent = c.req.header("user-agent") ?? "";
  const browser = ["Firefox", "Edg", "Chrome", "Safari"]
    .find((name) => agent.includes(name))
    ?.replace("Edg", "Edge");
  const system = ["Android", "iPhone", "iPad", "Windows", "Mac", "Linux"].find((name) =>
    agent.includes(name),
  );
  return [browser ?? "A browser", system].filter(Boolean).join(" on ");
}

function signInPage(c: EdgeContext, failure?: Failure) {
  // The method of the request that found its session ended.
  const ended = cookies.get(c, "ended");
  return plainPage(
    c,
    "Sign in",
    <>
      {cookies.get(c, "next")?.startsWith(OAUTH_ROUTES.authorize) && (
        <p>An app asks to connect. Sign in first, then choose what it may do.</p>
      )}
      {ended && !failure && (
        <Notice tone="warning">
          Your session has ended: it was over {SESSION_LIFE / DAY} days old, or was signed out.{" "}
          {ended === "POST" && "What you just sent was not saved. "}Sign in again.
        </Notice>
      )}
      {failure && <Notice tone="danger">{failure.message}</Notice>}
      <BareForm c={c} action={SIGN_IN}>
        <Field
          label="Sign-in link"
          name="link"
          required
          autocomplete="off"
          hint="An administrator can send you one. A server that you run prints one when it starts."
        />
        <Button>Sign in with the link</Button>
      </BareForm>
      <p class="divider">or</p>
      <BareForm c={c} action={`${SIGN_IN}/provider`}>
        <Field
          label="Organization"
          name="name"
          required
          autocapitalize="none"
          hint="Its sign-in name, if it has an identity provider."
        />
        <Button variant="plain">Continue with single sign-on</Button>
      </BareForm>
    </>,
    failure && errorStatuses[failure.code],
  );
}
