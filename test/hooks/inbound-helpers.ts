import { withSource } from "../git/transfer-helpers.ts";
import { eventually } from "../support/eventually.ts";
import { post, succeeded } from "../support/http.ts";
import { heldEngine, poolRunner } from "../support/jobs.ts";
import { SIGNERS } from "./signers.ts";

export function pushPayload(signature, commit, branch = "main") {
  if (signature === "standard") return { type: "push", timestamp: new Date(), data: { branch, commit } };
  const common = { ref: `refs/heads/${branch}`, before: "0".repeat(40), after: commit, commits: [] };
  return signature === "gitlab" ? { object_kind: "push", ...common } : common;
}

export async function newHook({ projectId, organization }, settings, maker = organization) {
  const hook = succeeded(await maker.admin("hooks/create", { projectId, name: "CI", ...settings }));
  const admin = (path, who = organization) => who.admin(`hooks/${path}`, { projectId, hookId: hook.hookId });
  const runs = async () => succeeded(await admin("runs")).runs;
  const sign = (body, ...rest) => SIGNERS[hook.signature](hook.secret, body, ...rest);

  function send(payload, headers) {
    const body = typeof payload === "string" ? payload : JSON.stringify(payload);
    return post(hook.url, "", body, { ...sign(body), ...headers });
  }

  async function finished({ runId }) {
    const find = async () => (await runs()).find((run) => run.runId === runId);
    await eventually(find).toMatchObject({ stage: "done" });
    return find();
  }
  const push = async (commit, branch) => succeeded(await send(pushPayload(hook.signature, commit, branch)));
  return { ...hook, admin, runs, sign, send, push, finished };
}

export const passingEngine = {
  ...heldEngine(),
  run: async () => ({ completed: true, passed: true, summary: "Done.", diagnostics: [], artifacts: [] }),
};

/** A fetched project with a hook, and a runner whose jobs pass, unless it is `held` or `none`. */
export async function withHook(host, origin, { runner, ...settings } = {}) {
  const source = await withSource(host, origin);
  const { project } = source;
  succeeded(await source.fetch());
  const engine = runner === "held" ? heldEngine() : passingEngine;
  if (runner !== "none") await poolRunner(project.organization, [engine]);
  const hook = await newHook(project, { signature: host.name, ...settings });
  const jobs = async () => succeeded(await project.call("jobs.list")).jobs;
  return { ...source, engine, hook, jobs };
}

export async function letRetryCome({ sql }) {
  await sql(`UPDATE hook_runs SET json = json_set(json, '$.notBefore', 0);
             UPDATE timers SET due = 0 WHERE task = 'advanceHookRun'`);
  await sql("ALARM");
}
