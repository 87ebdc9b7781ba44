import { nothing, type OrganizationFeature, type Store } from "../call/feature.ts";
import type { QueueModules } from "../jobs/queue/feature.ts";
import { Links } from "./links.ts";
import { startPosting } from "./post-result.ts";
import { AwaitedResults } from "./results.ts";
import { SEALED_BOT_TOKEN, SEALED_REQUEST } from "./tables.ts";
import { Teams } from "./teams.ts";

type Task = "postSlackResult" | "releaseSlackTeam";

export function openSlack(parts: QueueModules & Store<Task>) {
  const { database, timers, env, records, connections, policy, ledger } = parts;
  const slackTeams = new Teams(database, timers, env);
  const slackResults = new AwaitedResults(database, timers, env);
  const modules = { slackTeams, slackResults, slackLinks: new Links(database, records, connections, env) };
  ledger.onJobEnd.push((jobId) => slackResults.scheduleCheck(jobId));
  return {
    modules,
    timers: {
      postSlackResult: (jobId) => startPosting({ ...parts, ...modules }, jobId),
      releaseSlackTeam: (teamId) => slackTeams.releaseIfUnused(policy.record().id, teamId),
    },
    sealed: [SEALED_BOT_TOKEN, SEALED_REQUEST],
    beforeRestore: `INSERT INTO restore_leftovers SELECT 'releaseSlackTeam', id FROM slack_teams
                    UNION SELECT task, subject FROM timers WHERE task = 'releaseSlackTeam'`,
    restore: () => database.run("DELETE FROM slack_results"),
    reclaim: (id) => slackTeams.list().map((team) => () => slackTeams.claim(id, team.teamId)),
    deleteProject: nothing,
  } satisfies OrganizationFeature<Task>;
}
