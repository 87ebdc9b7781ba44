// GitHub Enterprise Server as its REST reference and "Generating a user access token for a GitHub App" describe it.
import { json, paged } from "./host.ts";
import { pullRequests } from "./requests.ts";

const notFound = () => json({ message: "Not Found" }, 404);

const shown = ({ id, fullName, url }) => ({
  id: Number(id),
  full_name: fullName,
  private: true,
  html_url: url,
  clone_url: `${url}.git`,
  default_branch: "main",
});

const ERRORS = {
  client: "incorrect_client_credentials",
  code: "bad_verification_code",
  refresh: "bad_refresh_token",
};

function deleteToken(host, { headers, body }) {
  const grant = host.grantOf(JSON.parse(body).access_token);
  const known = headers.authorization === `Basic ${btoa(`${host.clientId}:${host.clientSecret}`)}`;
  if (!known || !grant || grant.expired) return notFound();
  grant.ended = true;
  return { status: 204 };
}

function createStatus(repository, commit, { body }) {
  const status = JSON.parse(body);
  const valid =
    ["error", "failure", "pending", "success"].includes(status.state) && status.description?.length <= 140;
  if (!valid || !repository.has(commit)) return json({ message: "Validation Failed" }, 422);
  return json({ id: repository.statuses.push({ commit, ...status }), ...status }, 201);
}

function api(host, request) {
  const { url, method, headers } = request;
  if (!headers["user-agent"])
    return { status: 403, body: "Please make sure your request has a User-Agent header" };
  const path = /^\/api\/v3(\/.*)/.exec(url.pathname)?.[1] ?? "";
  if (method === "DELETE" && path === `/applications/${host.clientId}/token`)
    return deleteToken(host, request);
  const account = host.accountOf(headers.authorization?.replace(/^Bearer /, ""));
  if (!account) return json({ message: "Bad credentials" }, 401);

  function list(field, all) {
    const page = paged(url, all, 30);
    return json({ total_count: all.length, [field]: page.entries }, 200, page.headers);
  }

  if (path === "/user") return json({ id: 1, login: account.login });
  if (path === "/user/installations") {
    const installation = {
      account: { login: account.login },
      repository_selection: "selected",
      suspended_at: null,
    };
    return list(
      "installations",
      account.installations.map((id) => ({ id: Number(id), ...installation })),
    );
  }
  const installationId = /^\/user\/installations\/(\d+)\/repositories$/.exec(path)?.[1];
  if (account.installations.includes(installationId)) {
    return list(
      "repositories",
      account.repositories.filter((each) => each.installationId === installationId).map(shown),
    );
  }
  const [, statusOf, commit] = /^\/repos\/(.+)\/statuses\/(\w+)$/.exec(path) ?? [];
  const marked = account.repositories.find(({ fullName }) => fullName === statusOf);
  if (method === "POST" && marked) return createStatus(marked, commit, request);
  const [, pullsOf, number] = /^\/repos\/(.+)\/pulls(?:\/(\d+))?$/.exec(path) ?? [];
  const pulled = account.repositories.find(({ fullName }) => fullName === pullsOf);
  if (pulled) return pullRequests(pulled, number, request);
  const isAt = (name) => path.toLowerCase() === `/repos/${name?.toLowerCase()}`;
  const moved = account.repositories.find(({ formerName }) => isAt(formerName));
  if (moved)
    return json({ message: "Moved Permanently" }, 301, {
      location: `${host.url}/api/v3/repositories/${moved.id}`,
    });
  const found = account.repositories.find(
    ({ id, fullName }) => path === `/repositories/${id}` || isAt(fullName),
  );
  return found ? json(shown(found)) : notFound();
}

export const github = {
  name: "github",
  authorizePath: "/login/oauth/authorize",
  tokenPath: "/login/oauth/access_token",
  tokenLife: 8 * 3600,
  gitUser: "x-access-token",
  accepts: () => true,
  refuse: (what) => json({ error: ERRORS[what] }),
  grant: (tokens, { accept }) =>
    accept === "application/json"
      ? json({ ...tokens, scope: "" })
      : { status: 200, body: new URLSearchParams(tokens).toString() },
  rateLimited: () =>
    json({ message: "API rate limit exceeded" }, 403, {
      "x-ratelimit-remaining": "0",
      "x-ratelimit-reset": String(Math.floor(Date.now() / 1000) + 600),
    }),
  api,
};
