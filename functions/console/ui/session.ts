// The signed-in person behind a console request, and how pages act as them.
import { createHmac } from "node:crypto";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { CallError } from "../../../shared/base/errors.ts";
import type { JsonObject } from "../../../shared/base/json.ts";
import { KiB, SECOND } from "../../../shared/base/limits.ts";
import { decode } from "../../../shared/base/text.ts";
import { deploymentSecret } from "../../../shared/base/variables.ts";
import { sameSecret } from "../../../shared/call/tokens.ts";
import { readBody } from "../../../shared/edge/http/body.ts";
import { callerWith, type EdgeContext, originOf } from "../../../shared/edge/http/edge.ts";
import { type Callable, callAction } from "../../internal/calls.ts";

type CookieName = "session" | "next" | "attempt" | "ended" | "seen";

const isSecure = (c: EdgeContext) => originOf(c).startsWith("https:");

/** Over HTTPS, `__Host-` keeps other subdomains from setting it. Cookies ignore ports, so the name holds the port. */
const cookieName = (c: EdgeContext, name: CookieName) =>
  `${isSecure(c) ? "__Host-" : ""}bondpad_${name}${new URL(originOf(c)).port}`;

export const cookies = {
  get: (c: EdgeContext, name: CookieName) => getCookie(c, cookieName(c, name)),
  set(c: EdgeContext, name: CookieName, value: string, life: number) {
    setCookie(c, cookieName(c, name), value, {
      httpOnly: true,
      sameSite: "Lax",
      secure: isSecure(c),
      maxAge: life / SECOND,
    });
  },
  take: (c: EdgeContext, name: CookieName) => deleteCookie(c, cookieName(c, name), { secure: isSecure(c) }),
};

export const consoleCaller = (c: EdgeContext) => callerWith(c, cookies.get(c, "session"), "console");

/**
 * Runs a tool, admin action or internal action as the signed-in person, under their role but without the
 * availability gates or the NDA guard. Throws the refusal. Arguments may be a form's strings.
 */
export async function run<Result>(c: EdgeContext, action: Callable<Result>, args: JsonObject = {}) {
  return callAction(consoleCaller(c), action, args);
}

/** Runs a listing action to its end, and returns every page. */
export async function allPages<Page extends { nextCursor: string | null }>(
  c: EdgeContext,
  action: Callable<Page>,
) {
  const pages = [await run(c, action, { limit: 50 })];
  for (let cursor; (cursor = pages.at(-1)?.nextCursor);)
    pages.push(await run(c, action, { limit: 50, cursor }));
  return pages;
}

export const FORM_TOKEN_FIELD = "formToken";

/** The CSRF token, which every form holds in a hidden field. Another site can neither read nor make it. */
export function formToken(c: EdgeContext): string {
  return createHmac("sha256", deploymentSecret(c.env))
    .update(`form ${cookies.get(c, "session") ?? ""}`)
    .digest("base64url");
}

/** A posted form's fields, without its token. Refuses a form that another site sent. */
export async function readForm(c: EdgeContext): Promise<URLSearchParams> {
  const form = new URLSearchParams(decode(await readBody(c.req.raw, 512 * KiB)));
  const site = c.req.header("sec-fetch-site") ?? "same-origin";
  const origin = c.req.header("origin") ?? originOf(c);
  if (
    site !== "same-origin" ||
    origin !== originOf(c) ||
    !sameSecret(form.get(FORM_TOKEN_FIELD) ?? "", formToken(c))
  ) {
    const message =
      "This form came from another site, or from before you last signed in. Nothing was changed. Open the page again.";
    throw new CallError("ORIGIN_NOT_ALLOWED", message);
  }
  form.delete(FORM_TOKEN_FIELD);
  return form;
}
