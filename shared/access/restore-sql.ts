// What an Organization keeps of its present state when a backup takes its place.
const AUDIT_COLUMNS =
  "request_id, time, user_id, connection_id, action, project_id, subject_id, outcome, count, via, project_name, detail";

/** `restore_leftovers` holds timers, which clear away what the backup lacks. Other features add theirs. */
export const SAVE_BEFORE_RESTORE = `
  CREATE TABLE restore_audit AS SELECT ${AUDIT_COLUMNS} FROM audit;
  CREATE TABLE restore_deactivated AS SELECT id FROM accounts WHERE state = 'deactivated';
  CREATE TABLE restore_leftovers AS
    SELECT 'deleteProject' AS task, id AS subject FROM projects
    UNION SELECT task, subject FROM timers WHERE task = 'deleteProject'`;

/** A restore that an earlier release began has saved fewer of the audit log's columns. */
export const mergeAfterRestore = (savedColumns: string[]) => `
  INSERT OR IGNORE INTO audit (${savedColumns.join(", ")}) SELECT * FROM restore_audit;

  -- Whoever has left could otherwise come back by single sign-on. One owner must stay, to take the new token.
  DELETE FROM restore_deactivated WHERE id = (
    SELECT id FROM accounts WHERE role = 'owner' AND state = 'active'
    ORDER BY id IN restore_deactivated, created_at LIMIT 1);
  UPDATE accounts SET state = 'deactivated' WHERE id IN restore_deactivated;

  REPLACE INTO timers SELECT task, subject, unixepoch() * 1000, 0 FROM restore_leftovers
    WHERE subject NOT IN (SELECT id FROM projects);

  DROP TABLE restore_audit; DROP TABLE restore_deactivated; DROP TABLE restore_leftovers`;
