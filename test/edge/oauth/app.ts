// An OAuth client and a person's browser, both by plain HTTP, for testing the protocol's rules one by one.
import { createHash, randomBytes } from "node:crypto";
import { connection, succeeded } from "../../support/http.ts";

export const REDIRECT = "https://app.example/callback";

export async function sessionCookie(organization, person) {
  const { signInUrl } = succeeded(await organization.admin("users/sign-in-link", { userId: person?.userId }));
  const response = await fetch(organization.origin + new URL(signInUrl).pathname, {
    redirect: "manual",
    headers: { "sec-fetch-site": "none" },
  });
  return response.headers.getSetCookie()[0].split(";")[0];
}

/** The fields that a page's form would send untouched. */
export function formOf(html) {
  const inputs = [...html.matchAll(/<input [^>]*>/g)]
    .map(([tag]) => tag)
    .filter((tag) => /type="hidden"| checked/.test(tag));
  return new URLSearchParams(
    inputs.map((tag) => [/name="([^"]*)"/.exec(tag)[1], /value="([^"]*)"/.exec(tag)[1]]),
  );
}

/** Where the answer to the consent form sends the browser. */
export const destinationOf = ({ headers }) =>
  headers.get("refresh")?.replace("0; url=", "") ?? headers.get("location");

export async function newApp(organization, { person, metadata } = {}) {
  const { origin } = organization;
  const registration = {
    client_name: "Test app",
    redirect_uris: [REDIRECT],
    token_endpoint_auth_method: "none",
    ...metadata,
  };
  const headers = { "content-type": "application/json" };
  const { client_id } = await (
    await fetch(`${origin}/oauth/register`, { method: "POST", headers, body: JSON.stringify(registration) })
  ).json();
  const cookie = await sessionCookie(organization, person);
  const verifier = randomBytes(32).toString("base64url");
  const given = (fields) =>
    new URLSearchParams(Object.entries(fields).filter(([, value]) => value !== undefined));

  function authorizeUrl(parameters) {
    const challenge = {
      code_challenge: createHash("sha256").update(verifier).digest("base64url"),
      code_challenge_method: "S256",
    };
    const request = {
      response_type: "code",
      client_id,
      redirect_uri: REDIRECT,
      state: "s",
      resource: `${origin}/mcp`,
      ...challenge,
      ...parameters,
    };
    return `${origin}/oauth/authorize?${given(request).toString()}`;
  }

  const open = (parameters, init) =>
    fetch(authorizeUrl(parameters), { redirect: "manual", ...init, headers: { cookie, ...init?.headers } });

  /** Submits the consent page, after `edit` has changed its form. */
  async function submit(parameters, edit, moreHeaders) {
    const body = formOf(await (await open(parameters)).text());
    body.set("decision", "allow");
    edit?.(body);
    return open(parameters, { method: "POST", body, headers: moreHeaders });
  }

  const code = async (parameters, edit) =>
    new URL(destinationOf(await submit(parameters, edit))).searchParams.get("code");
  const token = async (fields) => {
    const text = await (
      await fetch(`${origin}/oauth/token`, { method: "POST", body: given({ client_id, ...fields }) })
    ).text();
    return text === "" ? {} : JSON.parse(text);
  };
  const exchange = (fields) =>
    token({ grant_type: "authorization_code", code_verifier: verifier, redirect_uri: REDIRECT, ...fields });
  const using = (tokens) => ({ ...tokens, ...connection(origin, tokens.access_token) });

  return {
    cookie,
    authorizeUrl,
    open,
    submit,
    code,
    exchange,
    revoke: (revoked) => token({ token: revoked }),
    refresh: async ({ refresh_token }, fields) =>
      using(await token({ grant_type: "refresh_token", refresh_token, ...fields })),
    connect: async (parameters, edit) => using(await exchange({ code: await code(parameters, edit) })),
  };
}
