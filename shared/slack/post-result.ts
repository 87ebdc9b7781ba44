// Sending a job's result, from the Organization's alarm.
import { passGuard } from "../../functions/internal/slack.ts";
import { CallError, errorStatuses, unwrap } from "../base/errors.ts";
import { MINUTE } from "../base/limits.ts";
import { logFault } from "../base/log.ts";
import type { Env } from "../call/env.ts";
import { type Caller, invoke } from "../call/invoke.ts";
import type { OrganizationModules } from "../objects/organization/modules.ts";
import { postMessage, respond, SlackError } from "./api.ts";
import { jobResult, resultView } from "./findings.ts";
import { type Message, toMessage, withPaging } from "./message.ts";
import type { AwaitedResult } from "./results.ts";

const RESPONSE_URL_LIFE = 29 * MINUTE;

/** Returns at once, so that a slow Slack holds up no other timer. */
export function startPosting(organization: OrganizationModules, env: Env, jobId: string): void {
  const result = organization.slackResults.due(jobId);
  if (result) post(organization, env, result).catch((error) => logFault(error, { task: "postSlackResult" }));
}

async function post(organization: OrganizationModules, env: Env, result: AwaitedResult): Promise<void> {
  const { slackResults, slackTeams } = organization;
  const message = await messageOrWait(organization, env, result);
  // Closed before it is sent, since Slack cannot tell a repeat.
  if (!message || !slackResults.close(result.jobId)) return;
  const direct = result.pressedAt + RESPONSE_URL_LIFE < Date.now();
  try {
    if (direct) await postMessage(env, slackTeams.botToken(result.teamId), result.userId, message);
    else await respond(env, result.responseUrl, message);
  } catch (error) {
    if (!(error instanceof SlackError) || error.reason === "timeout") throw error;
    if (error.passes) return slackResults.reopen(result);
    if (direct) throw error;
    // The response URL is spent, so the next try is a direct message.
    slackResults.reopen({ ...result, pressedAt: 0 });
    slackResults.lookAt(result.jobId);
  }
}

/** Undefined while there is nothing to send. A refusal drops the result for good. */
async function messageOrWait(organization: OrganizationModules, env: Env, result: AwaitedResult) {
  const { slackResults } = organization;
  try {
    return await messageFor(organization, env, result);
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
    const { code } = error.failure;
    if (code === "NOT_FOUND") {
      if (result.pressedAt + MINUTE < Date.now()) slackResults.forget(result.jobId);
    } else if (code !== "JOB_NOT_READY" && errorStatuses[code] < 429) slackResults.close(result.jobId);
    return undefined;
  }
}

async function messageFor(
  { slackLinks, policy, catalog }: OrganizationModules,
  env: Env,
  result: AwaitedResult,
): Promise<Message> {
  const { projectId, jobId, since, origin } = result;
  const link = slackLinks.find(result);
  const tokenHash = link?.connectionId === result.connectionId ? link.tokenHash : "";
  const caller: Caller = {
    env,
    credential: { organizationId: policy.record().id, tokenHash, door: "tools" },
    route: { profile: "full" },
    requestId: crypto.randomUUID(),
    origin,
  };
  const request = { projectId, generation: since.generation, jobId };
  const job = jobResult.parse(
    unwrap(await invoke(caller, catalog.tool("jobs.result"), request, { recheck: true })),
  );
  unwrap(await invoke(caller, passGuard, { projectId, since }, { recheck: true }));
  const shown = { text: `result ${jobId}`, projectId, trail: [] };
  return toMessage(withPaging(resultView(result, job), shown), "Your Bondpad check has ended.");
}
