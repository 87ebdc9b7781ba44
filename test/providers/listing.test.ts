import { describe, expect, test } from "vitest";
import { newOrganization, ownGateway, succeeded } from "../support/gateway.ts";
import { connectProvider, PROVIDERS, useProviders } from "../support/providers.ts";
import { json } from "../support/providers/host.ts";

const world = useProviders();

async function connected(provider, origin = world.gateway.origin) {
  const organization = await newOrganization(origin);
  const account = await connectProvider(organization, world[provider]);
  const installationId = provider === "github" ? account.installations[0] : null;
  const list = (args) =>
    organization.owner.call("providers.repositories", { provider, installationId, ...args });
  const state = async () => (await organization.owner.call("providers.list")).connections[0];
  return { organization, account, list, state };
}

describe.each(PROVIDERS)("%s", (provider) => {
  const failure = (reason, more) => ({
    code: "PROVIDER_ERROR",
    applied: "no",
    details: { provider, reason, ...more },
  });
  const requests = (kind) => world[provider].requests.filter((request) => request.kind === kind).length;

  test("repositories come 30 a page", async () => {
    const { account, list } = await connected(provider);
    expect(await list()).toEqual({ repositories: [], nextPage: null });
    const made = Array.from({ length: 60 }, (_, index) => account.newRepository(`chip${index}`));
    const pages = [await list(), await list({ page: 2 }), await list({ page: 3 })];
    expect(pages.map(({ repositories, nextPage }) => [repositories.length, nextPage])).toEqual([
      [30, 2],
      [30, null],
      [0, null],
    ]);
    expect(pages.flatMap((page) => page.repositories)).toEqual(
      made.map(({ id, fullName, url }) => ({ repositoryId: id, fullName, url, defaultBranch: "main" })),
    );
  });

  test.each(
    [
      ["rate limit", "rate_limited", { retryAfterSeconds: expect.closeTo(600, -2) }],
      ["server error", "unavailable", { status: 500 }],
      ["redirect", "redirected"],
      ["web page", "malformed_reply"],
      ["huge reply", "reply_too_large"],
      ["drop", "unreachable"],
      ["broken midway", "unreachable"],
      [
        () => json({ message: "You have exceeded a secondary rate limit." }, 403),
        "rate_limited",
        { retryAfterSeconds: 60 },
      ],
      [() => json({ message: "secret_ words" }, 403), "forbidden"],
    ].map(([fault, reason, more]) => ({ fault, reason, more })),
  )("$fault is $reason, asked once, and ends nothing", async ({ fault, reason, more }) => {
    const { account, list } = await connected(provider);
    for (const kind of ["api", "token"]) {
      // That would spend the refresh token.
      if (kind === "token" && fault === "broken midway") continue;
      if (kind === "token") account.expire();
      const [before, mend] = [requests(kind), world[provider].fail(kind, fault)];
      const { error } = await list();
      expect(error).toMatchObject(failure(reason, more));
      expect(JSON.stringify(error)).not.toContain("secret_");
      // workerd itself repeats a GET whose kept connection was dropped.
      expect(requests(kind) - before).toBeOneOf(kind === "api" && fault === "drop" ? [1, 2] : [1]);
      mend();
      succeeded(await list());
    }
  });

  test("a name that would lead a URL elsewhere is refused", async () => {
    const { account, list } = await connected(provider);
    account.newRepository("../../other");
    expect((await list()).error).toMatchObject(failure("malformed_reply"));
  });

  test.each(["by the clock", "early"])(
    "parallel calls renew a token once when it expires %s",
    async (when) => {
      const host = world[provider];
      const { tokenLife } = host;
      if (when === "by the clock") host.tokenLife = 60;
      const { account, list } = await connected(provider);
      host.tokenLife = tokenLife;
      for (const round of [1, 2]) {
        if (when === "early" || round === 2) account.expire();
        const before = requests("token");
        (await Promise.all(Array.from({ length: 8 }, () => list()))).forEach(succeeded);
        expect(requests("token")).toBe(before + 1);
      }
    },
  );

  test.each([
    [7200, "token_revoked"],
    [60, "token_expired"],
    [null, "token_revoked"],
  ])("a dead token with a life of %s is %s until it is connected again", async (life, reason) => {
    const host = world[provider];
    const { tokenLife } = host;
    host.tokenLife = life;
    const { organization, account, list, state } = await connected(provider);
    host.tokenLife = tokenLife;
    account.revoke();
    expect((await list()).error).toMatchObject(failure(reason));
    const before = host.requests.length;
    expect((await list()).error).toMatchObject(failure(reason));
    expect(host.requests.length).toBe(before);
    expect(await state()).toMatchObject({ account: account.login, reconnectRequired: true });

    const next = await connectProvider(organization, host);
    expect(await state()).toMatchObject({ account: next.login, reconnectRequired: false });
  });

  test("connecting anew during a renewal is not undone by it", async () => {
    const { organization, account, list } = await connected(provider);
    account.expire();
    const held = world[provider].hold("token");
    const listing = list();
    await held.reached;
    const next = await connectProvider(organization, world[provider]);
    held.release();
    await listing;
    const { id } = next.newRepository();
    const { repositories } = await list({
      installationId: provider === "github" ? next.installations[0] : null,
    });
    expect(repositories).toMatchObject([{ repositoryId: id }]);
  });
});

test("a provider that does not answer times out", async () => {
  const { origin } = await ownGateway({ ...world.variables, BONDPAD_PROVIDER_TIMEOUT_SECONDS: "2" });
  const people = await Promise.all(PROVIDERS.map((provider) => connected(provider, origin)));
  world.github.fail("api", "hang");
  world.gitlab.fail("api", (_, response) => void response.writeHead(200).write("["));
  const replies = await Promise.all(people.map(({ list }) => list()));
  expect(replies.map(({ error }) => error.details.reason)).toEqual(["timeout", "timeout"]);
});

test("installations come 30 a page, and each has its own repositories", async () => {
  const { organization, account, list } = await connected("github");
  account.installations.push(...Array.from({ length: 30 }, (_, index) => String(index + 1)));
  const other = account.newRepository("other", "30");
  const first = await organization.owner.call("providers.installations");
  expect([first.installations.length, first.nextPage]).toEqual([30, 2]);
  expect(await organization.owner.call("providers.installations", { page: 2 })).toEqual({
    installations: [
      { installationId: "30", account: account.login, repositorySelection: "selected", suspended: false },
    ],
    nextPage: null,
    installUrl: `${world.github.url}/github-apps/bondpad/installations/new`,
  });
  expect((await list()).repositories).toEqual([]);
  expect((await list({ installationId: "30" })).repositories).toMatchObject([{ repositoryId: other.id }]);
  expect((await list({ installationId: "31" })).error.details.reason).toBe("not_found");
});

test.each([
  [{ provider: "github", installationId: null }, "installationId"],
  [{ provider: "github", installationId: "1/../2" }, "installationId"],
  [{ provider: "gitlab", installationId: "1" }, "installationId"],
  [{ provider: "gitlab", page: 0 }, "page"],
  [{ provider: "gitlab", page: 10_000 }, "page"],
])("%j is refused", async (args, argument) => {
  const { owner } = await newOrganization(world.gateway.origin);
  const { error } = await owner.call("providers.repositories", args);
  expect(error).toMatchObject({ code: "INVALID_ARGUMENT", message: expect.stringContaining(argument) });
});
