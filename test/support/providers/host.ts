// What the mocks of GitHub and GitLab share: accounts, OAuth grants, repositories, and switches for faults.
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { inject, onTestFinished } from "vitest";
import { bareRepository, serveGit } from "./git.ts";

export const json = (body, status = 200, headers = {}) => ({
  status,
  headers: { "content-type": "application/json", ...headers },
  body: JSON.stringify(body),
});

const redirect = (location, status = 302) => ({ status, headers: { location }, body: "" });

/** One page of a list, and its Link header. Both providers give at most 100. */
export function paged(url, all, defaultSize) {
  const size = Math.min(Number(url.searchParams.get("per_page") ?? defaultSize), 100);
  const page = Number(url.searchParams.get("page") ?? 1);
  const last = Math.max(1, Math.ceil(all.length / size));
  const linked = {
    ...(page > 1 && { prev: page - 1, first: 1 }),
    ...(page < last && { next: page + 1, last }),
  };
  const links = Object.entries(linked).map(([rel, number]) => {
    const target = new URL(url);
    target.searchParams.set("page", String(number));
    return `<${target.href}>; rel="${rel}"`;
  });
  const headers = links.length > 0 ? { link: links.join(", ") } : {};
  return { entries: all.slice((page - 1) * size, page * size), headers, next: linked.next };
}

/** Each takes the honest reply's maker and the response, and gives a reply or nothing. */
const faults = (dialect) => ({
  "rate limit": () => dialect.rateLimited(),
  "server error": () => ({ status: 500, body: "<h1>secret_ words from the provider</h1>" }),
  "Cloudflare's refusal": () => ({ status: 403, body: "error code: 1003" }),
  "Cloudflare's time-out": () => ({ status: 522, body: "error code: 522" }),
  redirect: () => redirect("/elsewhere", 307),
  "web page": () => ({ status: 200, headers: { "content-type": "text/html" }, body: "<p>secret_ words</p>" }),
  "huge reply": () => json({ padding: "x".repeat(5 << 20) }),
  hang: () => undefined,
  drop: (_, response) => void response.destroy(),
  "drop after receiving": async (honest, response) => {
    await honest();
    response.destroy();
  },
  "cut short": async (honest) => {
    const reply = await honest();
    return { ...reply, body: reply.body.subarray(0, -40) };
  },
  "broken midway": async (honest, response) => {
    const { status, headers, body } = await honest();
    response.writeHead(status, headers).write(body.slice(0, body.length >> 1), () => response.destroy());
  },
});

function kindOf(dialect, { pathname }, method, body) {
  if (method !== "GET" && /\/(?:pulls|merge_requests)(?:\/\d+)?$/.test(pathname)) return "request";
  if (pathname === dialect.tokenPath) return "token";
  if (pathname === dialect.authorizePath) return "authorize";
  if (pathname.endsWith(".git/info/refs")) return "refs";
  if (pathname.endsWith(".git/git-upload-pack"))
    return body.includes("command=ls-refs") ? "ls-refs" : "fetch";
  return pathname.endsWith(".git/git-receive-pack") ? "push" : "api";
}

export async function startHost(dialect) {
  const folder = mkdtempSync(join(inject("scratch"), `${dialect.name}-`));
  const codes = new Map();
  const switches = new Map();
  let lastId = 1000;

  const host = {
    name: dialect.name,
    url: "",
    clientId: `${dialect.name}-client`,
    clientSecret: `${dialect.name}-client-secret`,
    /** In seconds, or null for tokens that do not expire. */
    tokenLife: dialect.tokenLife,
    /** Whom the browser is signed in as. */
    visitor: undefined,
    /** Each pair of tokens that was given out. */
    grants: [],
    requests: [],
    grantOf: (token) => host.grants.find((grant) => grant.accessToken === token && !grant.ended),
    accountOf: (token) => (host.grantOf(token)?.expired ? undefined : host.grantOf(token)?.account),

    newAccount() {
      const change = (fields) =>
        host.grants
          .filter((grant) => grant.account === account)
          .forEach((grant) => Object.assign(grant, fields));
      const account = {
        login: `person${++lastId}`,
        installations: [String(++lastId)],
        repositories: [],
        newRepository(name = "chip", installationId = account.installations[0]) {
          const fullName = `${account.login}/${name}`;
          const repository = {
            ...bareRepository(folder, fullName),
            id: String(++lastId),
            fullName,
            url: `${host.url}/${fullName}`,
            installationId,
            /** How `git.transfer` names it. */
            address: {
              provider: host.name,
              repositoryId: String(lastId),
              installationId: host.name === "github" ? installationId : null,
            },
          };
          account.repositories.push(repository);
          return repository;
        },
        /** Its access tokens end, and their refresh tokens live on. */
        expire: () => change({ expired: true }),
        revoke: () => change({ ended: true }),
      };
      return account;
    },

    /**
     * Until the test ends or the result is called, answers one kind of request (`token`, `api`, `refs`,
     * `ls-refs`, `fetch`, `push`, or `request`, which opens or changes a pull request) with a fault:
     * one of `faults` by name, or a function like them.
     */
    fail(kind, fault) {
      switches.set(kind, faults(dialect)[fault] ?? fault);
      const mend = () => void switches.delete(kind);
      onTestFinished(mend);
      return mend;
    },

    /** Keeps the next request of one kind waiting until `release`. */
    hold(kind) {
      const [reached, released] = [Promise.withResolvers(), Promise.withResolvers()];
      const mend = host.fail(kind, async (honest) => {
        mend();
        reached.resolve();
        await released.promise;
        return honest();
      });
      return { reached: reached.promise, release: released.resolve };
    },
  };

  function authorize({ searchParams }) {
    const asked = Object.fromEntries(searchParams);
    if (asked.client_id !== host.clientId || !dialect.accepts(asked)) return json({ error: "invalid" }, 400);
    const code = randomBytes(10).toString("hex");
    codes.set(code, { ...asked, account: host.visitor });
    const back = (answer) =>
      `${asked.redirect_uri}?${new URLSearchParams({ ...answer, state: asked.state })}`;
    const body = `<a href="${back({ code })}">Authorize</a> <a href="${back({ error: "access_denied" })}">Cancel</a>`;
    return { status: 200, headers: { "content-type": "text/html" }, body };
  }

  function redeem(form) {
    const asked = codes.get(form.code);
    codes.delete(form.code);
    const challenge = createHash("sha256")
      .update(form.code_verifier ?? "")
      .digest("base64url");
    const matches = asked?.code_challenge === challenge && asked.redirect_uri === form.redirect_uri;
    return matches && asked.code_challenge_method === "S256" ? asked.account : undefined;
  }

  function rotate(form) {
    const old = host.grants.find((grant) => grant.refreshToken === form.refresh_token && !grant.ended);
    return old && Object.assign(old, { ended: true }).account;
  }

  function token({ body, headers }) {
    const form = Object.fromEntries(new URLSearchParams(body.toString()));
    const known = form.client_id === host.clientId && form.client_secret === host.clientSecret;
    if (!known) return dialect.refuse("client");
    const refreshing = form.grant_type === "refresh_token";
    const account = refreshing ? rotate(form) : redeem(form);
    if (!account) return dialect.refuse(refreshing ? "refresh" : "code");
    const [accessToken, refreshToken] = ["access", "refresh"].map(
      (use) => `${use}_${randomBytes(16).toString("hex")}`,
    );
    host.grants.push({ account, accessToken, refreshToken });
    const expiring = host.tokenLife && { expires_in: host.tokenLife, refresh_token: refreshToken };
    return dialect.grant({ access_token: accessToken, token_type: "bearer", ...expiring }, headers);
  }

  function git(request) {
    const [user, password] = atob(request.headers.authorization?.replace(/^Basic /, "") ?? "").split(":");
    const account = user === dialect.gitUser && host.accountOf(password);
    if (!account) return { status: 401, headers: { "www-authenticate": "Basic" }, body: "" };
    const repository = account.repositories.find(({ fullName }) =>
      request.url.pathname.startsWith(`/${fullName}.git/`),
    );
    if (!repository) return { status: 404, body: "Repository not found." };
    if (repository.readOnly && request.url.href.endsWith("git-receive-pack"))
      return { status: 403, body: "" };
    return serveGit(folder, account.login, request);
  }

  const handlers = {
    authorize: ({ url }) => authorize(url),
    token,
    api: (request) => dialect.api(host, request),
    request: (request) => dialect.api(host, request),
    refs: git,
    "ls-refs": git,
    fetch: git,
    push: git,
  };

  async function answer(incoming, response) {
    const url = new URL(incoming.url, host.url);
    const { method, headers } = incoming;
    const body = await buffer(incoming);
    const request = { kind: kindOf(dialect, url, method, body), url, method, headers, body };
    host.requests.push(request);
    const honest = async () => handlers[request.kind](request);
    const reply = await (switches.get(request.kind) ?? honest)(honest, response);
    if (reply) response.writeHead(reply.status, reply.headers).end(reply.body);
  }

  const server = createServer((incoming, response) => void answer(incoming, response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  host.url = `http://127.0.0.1:${server.address().port}`;
  return Object.assign(host, { stop: () => server.close().closeAllConnections() });
}
