export const LEDGER = `
  CREATE TABLE job_policy (
    version INTEGER NOT NULL,
    text TEXT NOT NULL,
    bundle_bytes INTEGER NOT NULL,
    timeout_seconds INTEGER NOT NULL,
    credit_limit INTEGER,
    credits_used INTEGER NOT NULL
  );
  INSERT INTO job_policy VALUES (
    1, 'A job sends the sources that it needs to a runner of this organization. It is charged if it runs, whatever its verdict.',
    16 * 1024 * 1024, 120, NULL, 0
  );

  -- An open entry is also its job's place in the queue.
  CREATE TABLE ledger (
    id INTEGER PRIMARY KEY,
    ticket TEXT NOT NULL UNIQUE,
    project_id TEXT NOT NULL,
    job_id TEXT NOT NULL,
    user_id TEXT NOT NULL,
    operation TEXT NOT NULL,
    engine TEXT NOT NULL,
    credits INTEGER NOT NULL,
    state TEXT NOT NULL, -- reserved, queued or running, and in the end charged or refunded
    offered_to TEXT NOT NULL DEFAULT '{}', -- runners' IDs, as an object's keys
    offered_at INTEGER,
    created_at INTEGER NOT NULL
  );
  CREATE INDEX ledger_open ON ledger (id) WHERE state IN ('reserved', 'queued', 'running');
`;
