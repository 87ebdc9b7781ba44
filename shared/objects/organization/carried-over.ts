// What an Organization keeps of its present state when a backup takes its place.
import type { Database } from "../../storage/database.ts";

const AUDIT_COLUMNS =
  "request_id, time, user_id, connection_id, action, project_id, subject_id, outcome, count";

export const SAVE = `
  CREATE TABLE restore_audit AS SELECT ${AUDIT_COLUMNS} FROM audit;
  CREATE TABLE restore_deactivated AS SELECT id FROM accounts WHERE state = 'deactivated';
  CREATE TABLE restore_ai_slots AS SELECT user_id, provider, generation, url FROM ai_keys;
  CREATE TABLE restore_leftovers AS
    SELECT 'deleteProject' AS task, id AS subject FROM projects
    UNION SELECT 'releaseSlackTeam', id FROM slack_teams
    UNION SELECT task, subject FROM timers WHERE task IN ('deleteProject', 'releaseSlackTeam')`;

const BRING_BACK = `
  INSERT OR IGNORE INTO audit (${AUDIT_COLUMNS}) SELECT * FROM restore_audit;

  -- Whoever has left could otherwise come back by single sign-on. One owner must stay, to take the new token.
  DELETE FROM restore_deactivated WHERE id = (
    SELECT id FROM accounts WHERE role = 'owner' AND state = 'active'
    ORDER BY id IN restore_deactivated, created_at LIMIT 1);
  UPDATE accounts SET state = 'deactivated' WHERE id IN restore_deactivated;

  -- No generation of an AI connection may recur.
  INSERT INTO ai_keys SELECT *, NULL FROM restore_ai_slots WHERE user_id IN (SELECT id FROM accounts)
    ON CONFLICT DO UPDATE SET generation = max(generation, excluded.generation) + 1;

  -- What the backup lacks is cleared away.
  REPLACE INTO timers SELECT task, subject, unixepoch() * 1000, 0 FROM restore_leftovers
    WHERE subject NOT IN (SELECT id FROM projects);

  DROP TABLE restore_audit; DROP TABLE restore_deactivated; DROP TABLE restore_ai_slots; DROP TABLE restore_leftovers`;

/** Nothing was saved if the organization is new to this deployment. */
export function bringBack(database: Database): void {
  if (database.find("SELECT 1 FROM sqlite_master WHERE name = 'restore_audit'")) database.run(BRING_BACK);
}
