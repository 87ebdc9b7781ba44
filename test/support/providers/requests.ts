// Pull and merge requests, after GitHub's "REST API endpoints for pull requests" and GitLab's "Merge requests API".
import { json } from "./host.ts";

function add(repository, fields) {
  const added = { number: repository.pullRequests.length + 1, state: "open", ...fields };
  repository.pullRequests.push(added);
  return added;
}

const openBetween = ({ pullRequests }, branch, target) =>
  pullRequests.find(
    (each) => each.state === "open" && !each.fork && each.branch === branch && each.target === target,
  );

/** `repository.requestAccess` is the App's permission: `none`, `read` or by default `write`. */
export function pullRequests(repository, number, { url, method, body }) {
  const { requestAccess = "write", fullName } = repository;
  if (requestAccess === "none" || (requestAccess === "read" && method !== "GET"))
    return json({ message: "Resource not accessible by integration" }, 403);
  const owner = fullName.split("/")[0];
  const shown = (each) => ({
    id: 9000 + each.number,
    number: each.number,
    html_url: `${repository.url}/pull/${each.number}`,
    state: each.state === "open" ? "open" : "closed",
    merged_at: each.state === "merged" ? "2026-01-01T00:00:00Z" : null,
    title: each.title,
    body: each.body,
    head: { ref: each.branch, label: `${each.fork ? "stranger" : owner}:${each.branch}` },
    base: { ref: each.target },
  });
  if (method === "GET") {
    const { state = "open", head = "" } = Object.fromEntries(url.searchParams);
    const listed = repository.pullRequests.map(shown).filter((each) => ["all", each.state].includes(state));
    // A `head` without its owner filters nothing.
    return json(listed.filter((each) => !head.includes(":") || each.head.label === head).toReversed());
  }

  const { head, base, ...text } = JSON.parse(body);
  const invalid = (error) =>
    json(
      { message: "Validation Failed", errors: [{ resource: "PullRequest", code: "custom", ...error }] },
      422,
    );
  if (!text.title || text.title.length > 256) return invalid({ field: "title", code: "invalid" });
  if (text.body?.length > 65_536) return invalid({ field: "body", message: "body is too long" });
  const found = repository.pullRequests[number - 1];
  if (method === "PATCH" && found) return json(shown(Object.assign(found, text)));
  if (method !== "POST" || number) return json({ message: "Not Found" }, 404);
  if (!repository.tip(head)) return invalid({ field: "head", code: "invalid" });
  if (!repository.tip(base)) return invalid({ field: "base", code: "invalid" });
  if (openBetween(repository, head, base))
    return invalid({ message: `A pull request already exists for ${owner}:${head}.` });
  if (repository.git(["rev-list", "--count", `${base}..${head}`]) === "0")
    return invalid({ message: `No commits between ${base} and ${head}` });
  return json(shown(add(repository, { branch: head, target: base, ...text })), 201);
}

export function mergeRequests(repository, number, { url, method, body }) {
  const { requestAccess = "write" } = repository;
  if (requestAccess === "none" || (requestAccess === "read" && method !== "GET"))
    return json({ message: "403 Forbidden" }, 403);
  const shown = (each) => ({
    id: 9000 + each.number,
    iid: each.number,
    web_url: `${repository.url}/-/merge_requests/${each.number}`,
    state: each.state === "open" ? "opened" : each.state,
    title: each.title,
    description: each.body,
    source_branch: each.branch,
    target_branch: each.target,
    source_project_id: each.fork ? 1 : Number(repository.id),
    target_project_id: Number(repository.id),
  });
  if (method === "GET") {
    const { state = "all", source_branch: branch } = Object.fromEntries(url.searchParams);
    const listed = repository.pullRequests.map(shown).filter((each) => ["all", each.state].includes(state));
    return json(listed.filter((each) => !branch || each.source_branch === branch).toReversed());
  }

  const { source_branch: branch, target_branch: target, title, description = "" } = JSON.parse(body);
  if (!title || title.length > 255) return json({ message: { title: ["is invalid"] } }, 400);
  // GitLab drops carriage returns, and then runs a line that begins with a slash as a quick action.
  const quickActions = description.replaceAll("\r", "").match(/^\/\w+/gm) ?? [];
  const text = { title, body: description, ...(quickActions.includes("/merge") && { state: "merged" }) };
  const found = repository.pullRequests[number - 1];
  if (method === "PUT" && found) return json(shown(Object.assign(found, text)));
  if (method !== "POST" || number) return json({ message: "404 Not found" }, 404);
  const other = openBetween(repository, branch, target);
  if (!other) return json(shown(add(repository, { branch, target, ...text })), 201);
  const message = `Another open merge request already exists for this source branch: !${other.number}`;
  return json({ message: [message] }, 409);
}
