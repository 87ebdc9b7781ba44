// Where three hosted identity providers differ from `oidc-provider`, and a person's browser by plain HTTP.
import { randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";
import { succeeded } from "../../support/http.ts";
import { serveHttp } from "../../support/listen.ts";
import { formOf } from "./app.ts";

/** Form encoding changes both of these. */
const CLIENT = { clientId: "1-a.apps.example", clientSecret: "SECRET-a_b" };
const email = "owner@example.com";

const basicOf = ({ authorization = "" }) => atob(authorization.replace("Basic ", ""));
const both = `${CLIENT.clientId}:${CLIENT.clientSecret}`;
const inBody = (form) => form.get("client_secret") === CLIENT.clientSecret;

const DIALECTS = {
  // This client is registered for Basic, though the provider offers both ways.
  okta: {
    accepts: (headers) => decodeURIComponent(basicOf(headers)) === both,
    idToken: () => ({ email }),
    userInfo: (verified) => ({ email, email_verified: verified }),
  },
  google: {
    accepts: (headers, form) => basicOf(headers) === both || inBody(form),
    idToken: (verified) => ({ email, email_verified: verified }),
    userInfo: (verified) => ({ email, email_verified: verified }),
  },
  entra: {
    accepts: (_, form) => inBody(form),
    idToken: (verified) => ({ email, xms_edov: verified }),
    userInfo: () => ({ email }),
  },
};

const encoded = (part) => Buffer.from(JSON.stringify(part)).toString("base64url");

export async function hostedProvider({ origin, admin }, dialect) {
  const { accepts, idToken, userInfo } = DIALECTS[dialect];
  let visit;

  function answer({ url, headers }, form) {
    if (url === "/userinfo")
      return visit.userInfoIsDown ? [503, {}] : [200, { sub: "one", ...userInfo(visit.verified) }];
    if (url !== "/token") return [200, metadata];
    if (!accepts(headers, form)) return [401, { error: "invalid_client" }];
    const iat = Math.floor(Date.now() / 1000);
    const claims = { iss: issuer, aud: CLIENT.clientId, sub: "one", iat, exp: iat + 600, nonce: visit.nonce };
    // A token that comes straight from its issuer is trusted by that connection, and its signature is not read.
    const id_token = [{ alg: "RS256" }, { ...claims, ...idToken(visit.verified) }, ""].map(encoded).join(".");
    return [200, { access_token: "access", token_type: "Bearer", id_token }];
  }
  const server = await serveHttp((request, response) => {
    void text(request).then((body) => {
      const [status, reply] = answer(request, new URLSearchParams(body));
      return response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(reply));
    });
  });
  const issuer = server.replace("127.0.0.1", "localhost");
  const metadata = {
    issuer,
    authorization_endpoint: `${issuer}/authorize`,
    token_endpoint: `${issuer}/token`,
    userinfo_endpoint: `${issuer}/userinfo`,
    token_endpoint_auth_methods_supported: ["client_secret_basic", "client_secret_post"],
  };
  const name = randomUUID();
  const set = (more) => admin("sso/set", { name, issuer, ...CLIENT, ...more });
  succeeded(await set());

  async function signIn(person) {
    const cookiesOf = ({ headers }) =>
      headers
        .getSetCookie()
        .map((cookie) => cookie.split(";")[0])
        .join("; ");
    const page = await fetch(`${origin}/console/sign-in`);
    const body = formOf(await page.text());
    body.set("name", name);
    const begun = await fetch(`${origin}/console/sign-in/provider`, {
      method: "POST",
      body,
      headers: { cookie: cookiesOf(page) },
    });
    const asked = new URL(begun.headers.get("refresh").replace("0; url=", "")).searchParams;
    visit = { ...person, nonce: asked.get("nonce") };
    const back = await fetch(`${asked.get("redirect_uri")}?code=code&state=${asked.get("state")}`, {
      redirect: "manual",
      headers: { cookie: cookiesOf(begun) },
    });
    return back.status === 303 ? "signed in" : back.text();
  }
  return { set, signIn };
}
