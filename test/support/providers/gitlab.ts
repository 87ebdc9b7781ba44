// GitLab as its "REST API", "Projects API", "Commits API" and "OAuth 2.0 identity provider API" pages describe it.
import { json, paged } from "./host.ts";
import { mergeRequests } from "./requests.ts";

const shown = ({ id, fullName, url }) => ({
  id: Number(id),
  path_with_namespace: fullName,
  web_url: url,
  http_url_to_repo: `${url}.git`,
  default_branch: "main",
});

function revoke(host, { body }) {
  const form = new URLSearchParams(body.toString());
  if (form.get("client_secret") !== host.clientSecret) return json({ error: "unauthorized_client" }, 403);
  Object.assign(host.grantOf(form.get("token")) ?? {}, { ended: true });
  return json({});
}

function setStatus(repository, commit, { headers, body }) {
  const status = headers["content-type"] === "application/json" ? JSON.parse(body) : {};
  if (!["pending", "running", "success", "failed", "canceled"].includes(status.state))
    return json({ error: "state does not have a valid value" }, 400);
  if (!repository.has(commit)) return json({ message: "404 Commit Not Found" }, 404);
  if (repository.statusIsLocked)
    return json({ message: "Another update to this commit status is in progress" }, 409);
  return json({ id: repository.statuses.push({ commit, ...status }), status: status.state }, 201);
}

function api(host, request) {
  const { url, method, headers } = request;
  if (method === "POST" && url.pathname === "/oauth/revoke") return revoke(host, request);
  const account = host.accountOf(headers.authorization?.replace(/^Bearer /, ""));
  if (!account) return json({ error: "invalid_token" }, 401);

  if (url.pathname === "/api/v4/user") return json({ id: 1, username: account.login });
  if (url.pathname === "/api/v4/projects") {
    const stranger = { id: "1", fullName: "stranger/public", url: `${host.url}/stranger/public` };
    const visible = url.searchParams.get("membership") === "true" ? [] : [stranger];
    const page = paged(url, [...visible, ...account.repositories], 20);
    return json(page.entries.map(shown), 200, { ...page.headers, "x-next-page": page.next ?? "" });
  }
  const [, statusOf, commit] = /^\/api\/v4\/projects\/([^/]+)\/statuses\/(\w+)$/.exec(url.pathname) ?? [];
  const marked = account.repositories.find(({ fullName }) => encodeURIComponent(fullName) === statusOf);
  if (method === "POST" && marked) return setStatus(marked, commit, request);
  const [, requestsOf, number] =
    /^\/api\/v4\/projects\/([^/]+)\/merge_requests(?:\/(\d+))?$/.exec(url.pathname) ?? [];
  const requested = account.repositories.find(({ fullName }) => encodeURIComponent(fullName) === requestsOf);
  if (requested) return mergeRequests(requested, number, request);
  const named = decodeURIComponent(
    /^\/api\/v4\/projects\/([^/]+)$/.exec(url.pathname)?.[1] ?? "",
  ).toLowerCase();
  const moved = account.repositories.find(({ formerName }) => formerName?.toLowerCase() === named);
  if (moved) return { status: 301, headers: { location: `${host.url}/api/v4/projects/${moved.id}` } };
  const found = account.repositories.find(({ id, fullName }) => [id, fullName.toLowerCase()].includes(named));
  return found ? json(shown(found)) : json({ message: "404 Project Not Found" }, 404);
}

export const gitlab = {
  name: "gitlab",
  authorizePath: "/oauth/authorize",
  tokenPath: "/oauth/token",
  tokenLife: 7200,
  gitUser: "oauth2",
  accepts: ({ response_type, scope }) => response_type === "code" && scope === "api",
  refuse: (what) =>
    what === "client" ? json({ error: "invalid_client" }, 401) : json({ error: "invalid_grant" }, 400),
  grant: (tokens) => json({ ...tokens, created_at: Math.floor(Date.now() / 1000) }),
  rateLimited: () => ({ status: 429, headers: { "retry-after": "600" }, body: "Retry later" }),
  api,
};
