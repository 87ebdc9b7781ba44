import { once } from "node:events";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { signedInPage } from "../support/browser.ts";
import { connection, newOrganization } from "../support/gateway.ts";
import { serveHttp } from "../support/listen.ts";
import { Home } from "./harness.ts";

let home: Home;
beforeEach(() => void (home = new Home()));
afterEach(() => home.remove());

const loginFile = () => join(home.path, "state/bondpad/login.json");
const saved = () => JSON.parse(readFileSync(loginFile(), "utf8"));
const expire = () => writeFileSync(loginFile(), JSON.stringify({ ...saved(), expiresAt: Date.now() }));

async function startLogin(url: string) {
  const child = home.spawn(["login", url]);
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  const ended = once(child, "close").then(([status]) => ({ status, output }));
  const address = await vi.waitUntil(() => /^http\S+(?=\n)/m.exec(output)?.[0], { timeout: 30_000 });
  return { address, ended };
}

async function logIn(organization, path = "") {
  const [page, login] = await Promise.all([
    signedInPage(organization),
    startLogin(organization.origin + path),
  ]);
  await page.goto(login.address);
  await page.getByRole("button", { name: "Allow" }).click();
  await page.getByText("You are logged in").waitFor();
  return login.ended;
}

test("a login serves push and call, is refreshed once by commands that run together, and ends at logout", async () => {
  const organization = await newOrganization();
  const { status, output } = await logIn(organization);
  const first = saved();
  expect(status).toBe(0);
  expect(output).not.toContain(first.accessToken);
  expect(statSync(loginFile()).mode & 0o777).toBe(0o600);
  const pushed = await home.run(["push", home.folder("soc", { "top.sv": "module top;" }), "--json"]);
  expect(pushed.json).toMatchObject({ saved: 1 });
  expect(saved()).toEqual(first);

  expire();
  const calls = await Promise.all([1, 2, 3, 4].map(() => home.run(["call", "projects.list"])));
  for (const call of calls) expect(call).toMatchObject({ status: 0, stdout: expect.stringContaining("soc") });
  expect(saved().refreshToken).not.toBe(first.refreshToken);
  expire();
  expect((await home.run(["pull", "soc"])).status).toBe(0);

  const headers: unknown[] = [];
  const other = await serveHttp((request, response) => void (headers.push(request.headers), response.end()));
  expect((await home.run(["push", "soc"], { env: { BONDPAD_URL: other } })).stderr).toContain(
    "needs a credential",
  );
  expect(headers).toEqual([]);
  expect((await home.run(["admin", "users", "list"])).stderr).toContain("BONDPAD_ADMIN_TOKEN");

  const last = connection(organization.origin, saved().accessToken);
  expect((await home.run(["logout"])).status).toBe(0);
  expect(existsSync(loginFile())).toBe(false);
  expect((await last.call("projects.list")).response.status).toBe(401);
  expect((await home.run(["logout", "--json"])).json).toEqual({ url: null });
});

test("a login keeps to its URL's profile and project, or refuses the URL", async () => {
  const organization = await newOrganization();
  const [{ slug }] = [await organization.newProject(), await organization.newProject()];
  expect((await logIn(organization, `/mcp/read?project=${slug}`)).status).toBe(0);
  const { call } = connection(organization.origin, saved().accessToken);
  expect((await call("identity.get")).scopes).toEqual(["cloud.read"]);
  expect((await call("projects.list")).projects).toMatchObject([{ slug }]);
  expect((await call("members.list")).error.details.gate).toBe("consent");
  expect((await home.run(["login", `${organization.origin}/mcp/raed`])).stderr).toContain(
    "cannot be limited",
  );

  const address = `${organization.origin}/mcp/read?project=${slug}`;
  const listAt = (BONDPAD_URL) => home.run(["call", "projects.list"], { env: { BONDPAD_URL } });
  expect((await listAt(`${organization.origin}/mcp/plugin`)).stderr).toContain("BONDPAD_URL cannot limit");
  await organization.sql("DELETE FROM connections WHERE kind = 'oauth'");
  expect((await listAt(address)).stderr).toContain(`bondpad login "${address}"`);
});

test("a new login revokes the last, and a revoked one says to log in again", async () => {
  const organization = await newOrganization();
  await logIn(organization);
  await logIn(organization);
  const grants = (await organization.admin("tokens/list")).devices.filter(({ kind }) => kind === "oauth");
  expect(grants).toHaveLength(1);

  await organization.admin("tokens/revoke", { tokenId: grants[0].id });
  const refused = { status: 1, stderr: expect.stringContaining(`bondpad login ${organization.origin}`) };
  expect(await home.run(["call", "projects.list"])).toMatchObject(refused);
  expire();
  expect(await home.run(["pull", "soc"])).toMatchObject(refused);
});

test("an answer with another state is ignored, and one from another issuer or a denial ends the login", async () => {
  const { origin } = await newOrganization();
  const answers = [
    [{ code: "code", iss: "https://other.example" }, "did not come from"],
    [{ error: "access_denied", iss: origin }, "Access was not granted"],
  ] as const;
  for (const [answer, message] of answers) {
    const { address, ended } = await startLogin(origin);
    const { redirect_uri: redirect, state = "" } = Object.fromEntries(new URL(address).searchParams);
    const visit = (query: Record<string, string>) =>
      fetch(`${redirect}?${new URLSearchParams(query).toString()}`);
    expect((await visit({ code: "code", iss: origin, state: "other" })).status).toBe(400);
    await visit({ ...answer, state });
    expect(await ended).toMatchObject({ status: 1, output: expect.stringContaining(message) });
  }
  expect(existsSync(loginFile())).toBe(false);
});

test("a login that nobody answers, or to something else than Bondpad, fails with the reason", async () => {
  const { origin } = await newOrganization();
  const other = await serveHttp((_, response) => void response.writeHead(404).end());
  expect((await home.run(["login", origin, "--timeout", "1"])).stderr).toContain("within 1 second");
  expect((await home.run(["login", other])).stderr).toContain("offers no OAuth sign-in");
  expect((await home.run(["login", "bondpad"])).stderr).toContain("not an HTTP address");
});

test("serve gives a sign-in link, and admin prints lists as tables, page by page or whole", async () => {
  const server = await home.serve();
  expect(server.signInUrl).toContain(`${server.url}/console/sign-in/`);
  const admin = (words: string) => home.run(["admin", ...words.split(" ")]);
  await admin("users create email=dev@example.com name=Dev role=member");
  const [page, whole, tokens, usage, audit, sso, renamed] = await Promise.all(
    [
      "users list limit=1",
      "users list limit=1 --all",
      "tokens list",
      "usage get",
      "audit list tool=admin.users.create",
      "sso get",
      "organization update name=Fab",
    ].map(admin),
  );
  expect(page.stderr).toContain("There is more");
  expect(whole.stdout).toMatch(/^userId +email +name +role +state\n.*dev@.*\n.*owner@.*\n$/);
  expect(tokens.stdout).toMatch(/api +bondpad serve/);
  expect(usage.stdout).toMatch(/sample-uart/);
  expect(audit.stdout).toMatch(/^time +userId.*\n.*admin\.users\.create/);
  expect(sso.stdout).toMatch(/redirectUri +http/);
  expect(renamed.stdout).toBe("name  Fab\n");
});
