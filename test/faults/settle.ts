// Waits until the objects have finished what the calls began.
import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../../shared/base/limits.ts";

/** Longer than three lost leases, or a timer's third retry. */
const PATIENCE = 90 * SECOND;
const HURRIES = 60;

const OPEN_IN_ORGANIZATION = `SELECT 'a job is ' || state AS what FROM ledger WHERE state NOT IN ('charged', 'refunded')
                              UNION ALL SELECT 'a project is deleting' FROM projects WHERE state = 'deleting'`;
const OPEN_IN_WORKSPACE = "SELECT 'a job is not settled' AS what FROM jobs WHERE NOT settled";
/** These wait for minutes, or retry for hours, so they are looked for only when time is moved. */
const SLOW_IN_ORGANIZATION = "SELECT 'a hook''s run is at ' || stage FROM hook_runs WHERE stage != 'done'";
const SLOW_IN_WORKSPACE = `SELECT 'a snapshot stays' FROM snapshots
  UNION ALL SELECT 'a broken pack stays' FROM git_packs WHERE expires_at IS NOT NULL
  UNION ALL SELECT 'history is not packed' FROM git_objects WHERE blob_id IS NOT NULL
  UNION ALL SELECT 'an event is not sent' FROM deliveries WHERE due IS NOT NULL`;

/** Stands for the passing of time. It sets no timer, so work that lacks one stays undone. */
const TIME_PASSES =
  "UPDATE timers SET due = 0 WHERE task NOT IN ('expireReceipts', 'expireJobs', 'expireAudit')";
const IN_ORGANIZATION = `UPDATE ledger SET offered_at = 0 WHERE state = 'queued';
  UPDATE hook_runs SET json = json_set(json, '$.notBefore', 0) WHERE stage != 'done'; ${TIME_PASSES}`;
const IN_WORKSPACE = `UPDATE jobs SET deadline = 0 WHERE ended_at IS NULL; UPDATE snapshots SET expires_at = 0;
  UPDATE git_packs SET expires_at = 0 WHERE expires_at IS NOT NULL; UPDATE deliveries SET due = 0 WHERE due IS NOT NULL;
  ${TIME_PASSES}`;

/** What a crash between a report and the end of its timer leaves, which a random one seldom hits. */
const REPORT_AGAIN = `INSERT OR IGNORE INTO timers
                      SELECT 'reportJob', organization_id || ' ' || ticket, 0, 1 FROM jobs WHERE settled ORDER BY number DESC LIMIT 5`;

/** With `unaided`, jobs and deletions must end by the objects' own alarms. Gives what stays open. */
export async function* settle(world, projects, unaided) {
  const live = [...projects].filter(({ isGone }) => !isGone).map(({ projectId }) => projectId);
  const everywhere = async (inOrganization, inWorkspace) => [
    ...(await Promise.all(live.map((projectId) => world.sql(projectId, inWorkspace)))).flat(),
    ...(await world.sql(undefined, inOrganization)),
  ];

  let open = [];
  for (const end = Date.now() + PATIENCE; unaided && Date.now() < end; await sleep(200)) {
    open = await everywhere(OPEN_IN_ORGANIZATION, OPEN_IN_WORKSPACE);
    if (open.length === 0) break;
  }
  for (const { what } of open) yield `Left alone, ${what}.`;

  await Promise.all(live.map((projectId) => world.sql(projectId, REPORT_AGAIN)));
  for (let count = 0; count < HURRIES; count++) {
    await everywhere(IN_ORGANIZATION, IN_WORKSPACE);
    await everywhere("RING", "RING");
    await sleep(100 + 20 * count);
    open = await everywhere(
      `${OPEN_IN_ORGANIZATION} UNION ALL ${SLOW_IN_ORGANIZATION}`,
      `${OPEN_IN_WORKSPACE} UNION ALL ${SLOW_IN_WORKSPACE}`,
    );
    if (open.length === 0) return;
  }
  for (const { what } of open) yield `However long it waits, ${what}.`;
}
