import { describe, expect, test } from "vitest";
import { expectAccessible, signedInPage } from "../support/browser.ts";
import { newOrganization, ownGateway } from "../support/gateway.ts";
import { authorize, connectProvider, consoleSession, PROVIDERS, useProviders } from "../support/providers.ts";

const world = useProviders();
const connections = async ({ owner }) => (await owner.call("providers.list")).connections;

test("a person connects, declines and disconnects in a browser", async () => {
  const organization = await newOrganization(world.gateway.origin);
  const page = await signedInPage(organization);
  const click = (role, name) => page.getByRole(role, { name, exact: true }).click();
  const status = (text) => page.getByRole("status").getByText(text).waitFor();
  await click("link", "Git");

  for (const provider of PROVIDERS) world[provider].visitor = world[provider].newAccount();
  await click("button", "Connect GitLab");
  await click("link", "Cancel");
  await status("You declined");

  // A company's GitHub sends a visitor on to its sign-in, on another origin.
  const { origin } = organization;
  const mend = world.github.fail("authorize", () => ({
    status: 302,
    headers: { location: `${world.gitlab.url}/sso` },
  }));
  await click("button", "Connect GitHub");
  await page.waitForURL(`${world.gitlab.url}/sso`);
  mend();
  await page.goto(`${origin}/console/providers`);

  for (const label of ["GitHub", "GitLab"]) {
    await click("button", `Connect ${label}`);
    await click("link", "Authorize");
    await status("Connected.");
  }
  expect(await page.getByRole("table").innerText()).toContain(world.github.visitor.login);
  expect(await page.getByRole("link", { name: "Install the app" }).getAttribute("href")).toBe(
    `${world.github.url}/github-apps/bondpad/installations/new`,
  );
  await expectAccessible(page);

  await click("button", "Disconnect GitHub");
  await status("Disconnected.");
  expect(await connections(organization)).toMatchObject([{ provider: "gitlab" }]);
});

describe.each(PROVIDERS)("%s", (provider) => {
  const live = (account) =>
    world[provider].grants.filter((grant) => grant.account === account && !grant.ended);

  test("a return counts only in the session that left, unaltered, and once", async () => {
    const organization = await newOrganization(world.gateway.origin);
    const [session, other] = [await consoleSession(organization), await consoleSession(organization)];
    const account = world[provider].newAccount();
    const back = await authorize(session, world[provider], account);
    const elsewhere = back.replace(`/${provider}/`, `/${PROVIDERS.find((name) => name !== provider)}/`);
    const refused = [
      await other.get(back),
      await session.get(elsewhere),
      await session.get(back.replace(/state=.*/, "state=x")),
      await session.get(back.replace("state=", "state=AAAA")),
      await session.get(back.replace(/&state=.*/, "")),
    ];
    expect(refused.map(({ status }) => status)).toEqual([403, 403, 403, 403, 403]);
    expect(live(account)).toEqual([]);

    expect((await session.get(back)).headers.get("location")).toBe("/console/providers?done=connected");
    expect(await (await session.get(back)).text()).toContain("did not accept the authorization");
    expect(await connections(organization)).toMatchObject([{ provider, account: account.login }]);
  });

  test("a code from another attempt fails PKCE", async () => {
    const organization = await newOrganization(world.gateway.origin);
    const session = await consoleSession(organization);
    const attempt = async () =>
      new URL(await authorize(session, world[provider], world[provider].newAccount()));
    const [mine, other] = [await attempt(), await attempt()];
    mine.searchParams.set("code", other.searchParams.get("code"));
    expect((await session.get(mine)).status).toBe(502);
    expect(await connections(organization)).toEqual([]);
  });

  test("disconnecting revokes the tokens, and works while the provider is down", async () => {
    const organization = await newOrganization(world.gateway.origin);
    const disconnect = async ({ session }) =>
      (await session.submit("/console/providers", "providers.disconnect")).headers.get("location");
    const account = await connectProvider(organization, world[provider]);
    expect(await disconnect(account)).toContain("done=disconnected");
    expect(live(account)).toEqual([]);

    const next = await connectProvider(organization, world[provider]);
    world[provider].fail("api", "server error");
    expect((await next.session.get("/console/providers")).status).toBe(200);
    expect(await disconnect(next)).toContain("done=forgotten");
    expect(await organization.sql("SELECT * FROM provider_accounts")).toEqual([]);
  });
});

test("another site's form neither connects nor disconnects", async () => {
  const organization = await newOrganization(world.gateway.origin);
  const { session } = await connectProvider(organization, world.github);
  for (const form of ["connect", "disconnect"]) {
    expect((await session.submit("/console/providers", `providers.${form}`, { formToken: "x" })).status).toBe(
      403,
    );
  }
  expect(await connections(organization)).toHaveLength(1);
});

test("a wrong client secret is named as the operator's to mend", async () => {
  const wrong = { BONDPAD_GITHUB_CLIENT_SECRET: "old", BONDPAD_GITLAB_CLIENT_SECRET: "old" };
  const organization = await newOrganization((await ownGateway({ ...world.variables, ...wrong })).origin);
  for (const provider of PROVIDERS) {
    await expect(connectProvider(organization, world[provider])).rejects.toThrow("Its operator must check");
  }
});

test("without an app, the page and the tools say what the operator must set", async () => {
  const organization = await newOrganization();
  const session = await consoleSession(organization);
  const html = await (await session.get("/console/providers")).text();
  expect(html).toContain("BONDPAD_GITLAB_CLIENT_SECRET");
  expect(html).toContain(`${organization.origin}/console/providers/github/callback`);
  expect(await connections(organization)).toEqual([]);
  expect((await organization.owner.call("providers.installations")).error).toMatchObject({
    message: expect.stringContaining("BONDPAD_GITHUB_CLIENT_ID"),
    details: { reason: "not_configured" },
  });
});
