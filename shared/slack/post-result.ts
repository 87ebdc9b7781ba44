// Sending the result of a job or a test run, from the Organization's alarm.
import type { AccessModules } from "../access/feature.ts";
import { CallError, errorStatuses, unwrap } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { MINUTE, SECOND } from "../base/limits.ts";
import { logFault } from "../base/log.ts";
import { backgroundCaller, invoke } from "../call/invoke.ts";
import { postMessage, respond, SlackError } from "./api.ts";
import { jobResult, resultView } from "./findings.ts";
import type { Links } from "./links.ts";
import { type Message, toMessage, withPaging } from "./message.ts";
import { type AwaitedResult, type AwaitedResults, RECHECK_AFTER } from "./results.ts";
import type { Teams } from "./teams.ts";
import { endedRun, testRunView } from "./test-runs.ts";

export type SlackModules = AccessModules & {
  slackTeams: Teams;
  slackLinks: Links;
  slackResults: AwaitedResults;
};

const RESPONSE_URL_LIFE = 29 * MINUTE;

/** Returns at once, so that a slow Slack holds up no other timer. */
export function startPosting(organization: SlackModules, jobId: string): void {
  const result = organization.slackResults.due(jobId);
  if (result) post(organization, result).catch((error) => logFault(error, { task: "postSlackResult" }));
}

async function post(organization: SlackModules, result: AwaitedResult): Promise<void> {
  const { slackResults, slackTeams, env } = organization;
  const message = await messageOrWait(organization, result);
  // The result is closed before it is sent, since Slack cannot detect a duplicate.
  if (!message || !slackResults.close(result.jobId)) return;
  const direct = result.pressedAt + RESPONSE_URL_LIFE < Date.now();
  try {
    if (direct) await postMessage(env, slackTeams.botToken(result.teamId), result.userId, message);
    else await respond(env, result.responseUrl, message);
  } catch (error) {
    if (!(error instanceof SlackError) || error.reason === "timeout") throw error;
    if (error.isTransient) return slackResults.reopen(result);
    if (direct) throw error;
    // The response URL is spent, so the next try is a direct message.
    slackResults.reopen({ ...result, pressedAt: 0 });
    slackResults.scheduleCheck(result.jobId);
  }
}

/** Undefined while there is nothing to send. A refusal drops the result for good. */
async function messageOrWait(organization: SlackModules, result: AwaitedResult) {
  const { slackResults } = organization;
  try {
    return await messageFor(organization, result);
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
  { slackLinks, policy, catalog, env }: SlackModules,
  result: AwaitedResult,
): Promise<Message> {
  const { projectId, jobId, isTestRun, since, origin } = result;
  const link = slackLinks.find(result);
  const tokenHash = link?.connectionId === result.connectionId ? link.tokenHash : "";
  const caller = backgroundCaller(env, policy.record().id, tokenHash, origin);
  const call = async (tool: string, args: JsonObject) =>
    unwrap(
      await invoke(
        caller,
        catalog.tool(tool),
        { projectId, generation: since.generation, ...args },
        { recheck: true },
      ),
    );
  const view = isTestRun
    ? testRunView(result, await endedRun((args) => call("tests.result", args), jobId, RECHECK_AFTER / SECOND))
    : resultView(result, jobResult.parse(await call("jobs.result", { jobId })));
  unwrap(await invoke(caller, catalog.internal("slack.guard"), { projectId, since }, { recheck: true }));
  const shown = { text: `result ${jobId}`, projectId, trail: [] };
  return toMessage(withPaging(view, shown), `Your Bondpad ${isTestRun ? "test run" : "check"} has ended.`);
}
