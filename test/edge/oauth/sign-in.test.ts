import { createServer } from "node:http";
import { Provider } from "oidc-provider";
import { beforeAll, describe, expect, inject, test } from "vitest";
import { verifiedEmailIn } from "../../../shared/access/email-claims.ts";
import { expectAccessible, newPage, signedInPage } from "../../support/browser.ts";
import { newOrganization, succeeded } from "../../support/gateway.ts";
import { launch } from "../../support/launch.ts";
import { listen } from "../../support/listen.ts";
import { newApp } from "./app.ts";
import { hostedProvider } from "./hosted-providers.ts";

const pathOf = (page) => new URL(page.url()).pathname;

describe("a sign-in link", () => {
  test("works once", async () => {
    const { admin } = await newOrganization();
    const { signInUrl } = succeeded(
      await admin("users/create", { email: "new@example.com", name: "New", role: "member" }),
    );
    const [first, second] = [await newPage(), await newPage({ colorScheme: "dark" })];
    await first.goto(signInUrl);
    expect(pathOf(first)).toBe("/console");
    expect((await first.context().cookies())[0]).toMatchObject({ httpOnly: true, sameSite: "Lax" });

    expect((await second.goto(signInUrl)).status()).toBe(401);
    expect(await second.locator("main").innerText()).toContain("already used");
    await expectAccessible(second);
  });

  test("is not used up by a preview, and asks first when another site leads to it", async () => {
    const { signInUrl } = succeeded(await (await newOrganization()).admin("users/sign-in-link"));
    expect((await fetch(signInUrl)).headers.getSetCookie()).toEqual([]);
    const port = await listen(
      createServer((_, response) =>
        response.setHeader("content-type", "text/html").end(`<a href="${signInUrl}">Open</a>`),
      ),
    );
    const page = await newPage();
    await page.goto(`http://localhost:${port}`);
    await page.getByRole("link").click();
    await page.getByRole("button", { name: "Sign in" }).click();
    await page.waitForURL("**/console");
    expect(pathOf(page)).toBe("/console");
  });

  test.each([
    ["after a day", ({ sql }) => sql("UPDATE connections SET expires_at = expires_at - 86400000")],
    [
      "when its user signs out everywhere",
      ({ admin, owner }) => admin("users/sign-out", { userId: owner.userId }),
    ],
  ])("stops working %s", async (_, change) => {
    const organization = await newOrganization();
    const { signInUrl } = succeeded(await organization.admin("users/sign-in-link"));
    await change(organization);
    expect(
      (await fetch(signInUrl, { redirect: "manual", headers: { "sec-fetch-site": "none" } })).status,
    ).toBe(401);
  });
});

test("signing out ends the session on the server", async () => {
  const organization = await newOrganization();
  const page = await signedInPage(organization);
  await page.getByRole("button", { name: "Sign out", exact: true }).click();
  await page.waitForURL("**/console/sign-in");
  expect(await organization.sql("SELECT 1 FROM connections WHERE kind = 'session'")).toEqual([]);
});

test("a form that another site posts is refused with a clear page", async () => {
  const organization = await newOrganization();
  const page = await signedInPage(organization);
  // Another port is the same site, so the browser does send the session's cookie.
  const form = `<form method="post" action="${organization.origin}/console/sign-out"><button>Go</button></form>`;
  await page.goto(
    `http://127.0.0.1:${await listen(createServer((_, response) => response.setHeader("content-type", "text/html").end(form)))}`,
  );
  await page.getByRole("button").click();
  await page.getByText("came from another site").waitFor();
  expect(await organization.sql("SELECT 1 FROM connections WHERE kind = 'session'")).toHaveLength(1);
});

test("every page forbids framing, scripts and other hosts", async () => {
  for (const path of ["/console/sign-in", "/console/absent", "/oauth/authorize"]) {
    const { headers } = await fetch(inject("origin") + path, { redirect: "manual" });
    expect(headers.get("content-security-policy")).toMatch(/^default-src 'none'; .*frame-ancestors 'none'/);
  }
});

describe("OpenID Connect", () => {
  const SECRET = "the client's secret at the provider";
  let origin;
  beforeAll(async () => {
    const gateway = await launch(inject("scratch"), {
      BONDPAD_ALLOWED_HOSTS: "localhost",
      BONDPAD_CLIENT_METADATA: "off",
    });
    origin = gateway.origin;
    return () => gateway.stop();
  });

  /** A real provider, at which the next browser is whoever `atProvider.person` says. */
  async function withProvider(name) {
    const organization = await newOrganization(origin);
    const { redirectUri } = succeeded(await organization.admin("sso/get"));
    const server = createServer();
    const issuer = `http://localhost:${await listen(server)}`;
    const atProvider = {};
    const provider = new Provider(issuer, {
      clients: [{ client_id: "bondpad", client_secret: SECRET, redirect_uris: [redirectUri] }],
      claims: { email: ["email", "email_verified"] },
      features: { devInteractions: { enabled: false } },
      findAccount: (_, accountId) => ({ accountId, claims: () => atProvider.person }),
    });
    async function logIn(request, response) {
      const accountId = atProvider.person.sub;
      const grant = new provider.Grant({ accountId, clientId: "bondpad" });
      grant.addOIDCScope("openid email");
      await provider.interactionFinished(request, response, {
        login: { accountId },
        consent: { grantId: await grant.save() },
      });
    }
    const serveProvider = provider.callback();
    server.on(
      "request",
      (request, response) =>
        void (request.url.startsWith("/interaction") ? logIn : serveProvider)(request, response),
    );
    const settings = { name, issuer, clientId: "bondpad", clientSecret: SECRET };
    succeeded(await organization.admin("sso/set", settings));

    async function signIn(person) {
      atProvider.person = { sub: "one", email: "Owner@example.com", email_verified: true, ...person };
      const page = await newPage();
      await page.goto(`${origin}/console/devices`);
      await page.getByLabel("Organization").fill(name.toUpperCase());
      await page.getByRole("button", { name: "single sign-on" }).click();
      await page.waitForURL(/\/console\/(?:devices|sign-in\/provider\/callback)/);
      return pathOf(page) === "/console/devices" ? "signed in" : page.locator("main").innerText();
    }
    return { organization, settings, signIn };
  }

  test("signs in the account with the verified address, and from then on only that person", async () => {
    const { organization, signIn } = await withProvider("first");
    expect(await signIn({ email_verified: false })).toContain("did not confirm your email");
    expect(await signIn({ email: "stranger@example.com" })).toContain("No active account");
    expect((await organization.admin("audit/list", { tool: "sessions.start" })).records[0]).toMatchObject({
      outcome: "UNAUTHENTICATED",
      detail: { method: "single sign-on", email: "stranger@example.com" },
    });
    expect(await signIn()).toBe("signed in");
    expect(await signIn({ sub: "two" })).toContain("No active account");
    expect(await signIn({ email: "renamed@example.com" })).toBe("signed in");
  });

  test("says so when the provider refuses the client's secret", async () => {
    const { organization, settings, signIn } = await withProvider("second");
    succeeded(await organization.admin("sso/set", { ...settings, clientSecret: "wrong" }));
    expect(await signIn()).toContain("did not complete the sign-in");
  });

  test("is set by owners alone, under a name of its own, with its secret encrypted", async () => {
    const { organization, settings } = await withProvider("third");
    expect((await (await organization.newPerson("admin")).admin("sso/set", settings)).error.code).toBe(
      "ROLE_REQUIRED",
    );
    expect((await (await newOrganization(origin)).admin("sso/set", settings)).error.code).toBe("SLUG_TAKEN");
    expect(
      (await organization.admin("sso/set", { ...settings, issuer: `${settings.issuer}/other` })).error.code,
    ).toBe("PROVIDER_ERROR");
    expect(
      JSON.stringify([
        await organization.sql("SELECT * FROM single_sign_on"),
        await organization.admin("sso/get"),
      ]),
    ).not.toContain(SECRET);
  });

  const hosted = async (dialect) => hostedProvider(await newOrganization(origin), dialect);

  test.each(["okta", "google"])("takes only a verified address from %s", async (dialect) => {
    const { signIn, set } = await hosted(dialect);
    succeeded(await set({ trustEmails: true }));
    expect(await signIn({ verified: false })).toContain("did not confirm");
    succeeded(await set({ trustEmails: false }));
    expect(await signIn({ verified: true })).toBe("signed in");
  });

  test("needs userinfo only for a first sign-in, and never takes its failure for silence", async () => {
    const { signIn, set } = await hosted("okta");
    succeeded(await set({ trustEmails: true }));
    expect(await signIn({ verified: true, userInfoIsDown: true })).toContain("did not complete");
    expect(await signIn({ verified: true })).toBe("signed in");
    expect(await signIn({ verified: true, userInfoIsDown: true })).toBe("signed in");
  });

  test("takes Entra ID's xms_edov, or without it an owner's trust, which passes to no other client", async () => {
    expect(await (await hosted("entra")).signIn({ verified: true })).toBe("signed in");
    const { signIn, set } = await hosted("entra");
    expect(await signIn({})).toContain("did not confirm");
    succeeded(await set({ trustEmails: true }));
    expect((await set({})).provider.trustEmails).toBe(true);
    expect(await signIn({ verified: false })).toContain("did not confirm");
    expect(await signIn({})).toBe("signed in");
    expect((await set({ clientId: "other" })).provider.trustEmails).toBe(false);
  });

  test.each([
    [[{ email: "a" }, { email: "b", email_verified: true }], false, "b"],
    [[{ email: "a" }, { email_verified: true }], false, undefined],
    [[{ email_verified: true }, { email: "a" }], false, undefined],
    [[{ email_verified: false }, { email: "a", email_verified: true }], true, undefined],
    [[{ email: "a", email_verified: false, xms_edov: true }], true, undefined],
    [[{ email: "a", email_verified: "false" }], true, undefined],
    [[{ email: "a", email_verified: null }], true, undefined],
    [[{ preferred_username: "a", xms_edov: true }], true, undefined],
  ])("of the claims %j (trusted: %s), the address %s counts", (sources, trusted, email) => {
    expect(verifiedEmailIn(sources, trusted)).toBe(email);
  });

  test("with metadata documents off, clients are told to register, and can", async () => {
    const metadata = await (await fetch(`${origin}/.well-known/oauth-authorization-server`)).json();
    expect(metadata.client_id_metadata_document_supported).toBe(false);
    succeeded(await (await (await newApp(await newOrganization(origin))).connect()).call("projects.list"));
  });

  test("refuses an answer that this browser did not ask for", async () => {
    const response = await fetch(`${origin}/console/sign-in/provider/callback?code=a&state=b`);
    expect([response.status, await response.text()]).toEqual([
      401,
      expect.stringContaining("another browser"),
    ]);
  });
});
