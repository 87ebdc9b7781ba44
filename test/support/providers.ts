// A mock GitHub and a mock GitLab on loopback, and people who have connected them through the console.
import { afterAll, beforeAll, inject } from "vitest";
import { filledIn, formsOf } from "./forms.ts";
import { connection, succeeded } from "./http.ts";
import { launch } from "./launch.ts";
import { github } from "./providers/github.ts";
import { gitlab } from "./providers/gitlab.ts";
import { startHost } from "./providers/host.ts";

export const PROVIDERS = ["github", "gitlab"];

/** For a whole test file: the mocks by name, a `gateway` that knows them, and its `variables`. */
export function useProviders() {
  const world = {};
  beforeAll(async () => {
    world.variables = { BONDPAD_ALLOWED_HOSTS: "127.0.0.1", BONDPAD_GITHUB_APP_SLUG: "bondpad" };
    for (const dialect of [github, gitlab]) {
      const host = (world[dialect.name] = await startHost(dialect));
      const prefix = `BONDPAD_${dialect.name.toUpperCase()}`;
      world.variables[`${prefix}_URL`] = host.url;
      world.variables[`${prefix}_CLIENT_ID`] = host.clientId;
      world.variables[`${prefix}_CLIENT_SECRET`] = host.clientSecret;
    }
    world.gateway = await launch(inject("scratch"), world.variables);
  });
  afterAll(() => Promise.all([...PROVIDERS, "gateway"].map((part) => world[part]?.stop())));
  return world;
}

/** A console session without a browser. `maker` has the admin token that makes the sign-in link. */
export async function consoleSession(maker, userId) {
  const { signInUrl } = succeeded(await maker.admin("users/sign-in-link", { userId }));
  return sessionFrom(signInUrl);
}

export async function sessionFrom(signInUrl) {
  const { origin } = new URL(signInUrl);
  const entered = await fetch(signInUrl, { redirect: "manual", headers: { "sec-fetch-site": "none" } });
  const cookie = entered.headers
    .getSetCookie()
    .find((line) => line.includes("session"))
    .split(";")[0];
  const get = (path) => fetch(new URL(path, origin), { headers: { cookie }, redirect: "manual" });
  const formToken = /name="formToken" value="([^"]+)"/.exec(await (await get("/console/devices")).text())[1];
  const post = (path, fields) =>
    fetch(origin + path, {
      method: "POST",
      headers: { cookie },
      body: fields instanceof URLSearchParams ? fields : new URLSearchParams({ formToken, ...fields }),
      redirect: "manual",
    });
  /** The form of that name on a page, as a function that sends it and says yes to any question. */
  async function formAt(path, name, about = {}) {
    const form = formsOf(await (await get(path)).text()).find(
      ({ ticket }) =>
        ticket.name === name && Object.entries(about).every(([key, value]) => ticket.about[key] === value),
    );
    if (!form) throw new Error(`${path} has no form ${name}`);
    return (typed) => post(form.action, filledIn(form, { ...typed, formConfirmed: "true" }));
  }
  const submit = async (path, name, typed, about) => (await formAt(path, name, about))(typed);
  return {
    get,
    post,
    formAt,
    submit,
    /** A token that the person makes for themselves. */
    async newToken() {
      const made = await submit("/console/devices", "access.token", {
        expiresInDays: "",
        name: "own",
        profile: "full",
      });
      return connection(origin, /class="secret">([^<]+)/.exec(await made.text())[1]);
    },
  };
}

/** Goes to the provider and agrees there. Gives the URL that the browser is sent back to. */
export async function authorize(session, host, account) {
  const leaving = await session.submit(
    "/console/providers",
    "providers.connect",
    {},
    { provider: host.name },
  );
  host.visitor = account;
  const consent = await fetch(leaving.headers.get("refresh").replace("0; url=", ""));
  return /href="([^"]+)">Authorize/.exec(await consent.text())[1];
}

/** Connects the organization's owner, or another user, to a new account at the provider, and gives that. */
export async function connectProvider(organization, host, userId) {
  const session = await consoleSession(organization, userId);
  const account = host.newAccount();
  const back = await session.get(await authorize(session, host, account));
  if (back.status !== 303) throw new Error(`Connecting failed: ${await back.text()}`);
  return Object.assign(account, { session });
}
