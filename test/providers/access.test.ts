import { expect, test } from "vitest";
import { newApp } from "../edge/oauth/app.ts";
import { connection, newOrganization, ownGateway, post, succeeded } from "../support/gateway.ts";
import { connectProvider, consoleSession, useProviders } from "../support/providers.ts";

const world = useProviders();
const list = (who) => who.call("providers.repositories", { provider: "gitlab", installationId: null });
const reasonFor = async (who) => (await list(who)).error?.details.reason;

test("a connection is its user's alone", async () => {
  const organization = await newOrganization(world.gateway.origin);
  const { userId } = await organization.newPerson();
  const account = await connectProvider(organization, world.gitlab, userId);
  const own = await account.session.newToken();
  succeeded(await list(own));
  succeeded(await list(await (await newApp(organization, { person: { userId } })).connect()));
  expect(await own.call("providers.list")).toEqual({
    connections: [
      {
        provider: "gitlab",
        url: world.gitlab.url,
        account: account.login,
        connectedAt: expect.any(String),
        reconnectRequired: false,
      },
    ],
    delegated: false,
    connectUrl: `${organization.origin}/console/providers`,
  });
  expect(await reasonFor(organization.owner)).toBe("not_connected");
  expect((await organization.owner.call("providers.list")).connections).toEqual([]);
});

test("neither a token made for someone else nor anything that it makes can use their providers", async () => {
  const organization = await newOrganization(world.gateway.origin);
  const { origin } = organization;
  const person = await organization.newPerson("owner");
  const account = await connectProvider(organization, world.gitlab, person.userId);
  await connectProvider(organization, world.gitlab);
  const mint = async (admin, more) =>
    succeeded(await admin("tokens/create", { name: "minted", ...more })).token;
  const adminToken = await mint(person.admin, { admin: true });
  const secondAdmin = (path, body) => post(`${origin}/admin/${path}`, adminToken, body);
  const session = await consoleSession(person);

  for (const who of [
    person,
    connection(origin, await mint(person.admin, { profile: "full" })),
    connection(origin, await mint(secondAdmin, { profile: "full" })),
    connection(origin, await mint(person.admin, { profile: "full", userId: organization.owner.userId })),
    await session.newToken(),
    await (await newApp({ origin, admin: person.admin })).connect(),
  ]) {
    expect((await list(who)).error).toMatchObject({
      code: "ROLE_REQUIRED",
      details: { reason: "delegated" },
    });
    expect(await who.call("providers.list")).toMatchObject({ connections: [], delegated: true });
  }

  expect(await (await session.get("/console/providers")).text()).not.toContain(account.login);
  for (const form of ["connect", "disconnect"]) {
    const ticket = {
      id: crypto.randomUUID(),
      name: `providers.${form}`,
      about: { provider: "gitlab" },
      shown: {},
    };
    const reply = await session.post("/console/providers", { formTicket: JSON.stringify(ticket) });
    expect(reply.status).toBe(403);
  }
  succeeded(await list(await account.session.newToken()));
});

test("tokens are stored encrypted, and reach no page, audit record or log", async () => {
  const organization = await newOrganization(world.gateway.origin);
  const account = await connectProvider(organization, world.github);
  account.expire();
  const shown = JSON.stringify([
    succeeded(await organization.owner.call("providers.installations")),
    await (await account.session.get("/console/providers")).text(),
    await organization.sql("SELECT * FROM provider_accounts"),
    await organization.sql("SELECT * FROM audit"),
    world.gateway.log,
  ]);
  expect(shown).toContain("admin.providers.connect");
  const grants = world.github.grants.filter((grant) => grant.account === account);
  expect(grants).toHaveLength(2);
  for (const secret of [
    world.github.clientSecret,
    ...grants.flatMap((grant) => [grant.accessToken, grant.refreshToken]),
  ]) {
    expect(shown).not.toContain(secret);
  }
});

test("tokens outlast a restart, but not a change of host or of deployment secret", async () => {
  const first = await ownGateway(world.variables);
  const organization = await newOrganization(first.origin);
  await connectProvider(organization, world.gitlab);
  await first.stop();

  async function reasonWith(variables) {
    const gateway = await ownGateway({ ...world.variables, ...variables }, first.stateFolder);
    return reasonFor(connection(gateway.origin, organization.owner.token)).finally(gateway.stop);
  }
  expect(await reasonWith({ BONDPAD_GITLAB_URL: world.github.url })).toBe("not_connected");
  expect(await reasonWith({ BONDPAD_SECRET: "another secret of at least 32 characters" })).toBe(
    "token_unreadable",
  );
  expect(await reasonWith({ BONDPAD_GITLAB_URL: `${world.gitlab.url}/` })).toBeUndefined();
});

test("plain HTTP needs an allowed host", async () => {
  const { origin } = await ownGateway({ ...world.variables, BONDPAD_ALLOWED_HOSTS: "" });
  const { error } = await list((await newOrganization(origin)).owner);
  expect(error).toMatchObject({
    code: "UNAVAILABLE",
    message: expect.stringContaining("BONDPAD_GITLAB_URL"),
  });
});
