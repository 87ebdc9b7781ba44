import { AI } from "../../ai/tables.ts";
import { INBOUND_HOOKS } from "../../hooks/inbound/tables.ts";
import { SLACK } from "../../slack/tables.ts";
import { RECORDS } from "../../storage/records.ts";
import { RECEIPTS, TIMERS } from "../../storage/tables.ts";

const FIRST = `
  CREATE TABLE organization (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    calls_per_minute INTEGER NOT NULL,
    workspace_bytes INTEGER
  );

  -- A tool without a row is new: no administrator has decided on it, so it is off.
  CREATE TABLE tool_policy (tool TEXT PRIMARY KEY, allowed INTEGER NOT NULL) WITHOUT ROWID;

  CREATE TABLE accounts (
    id TEXT PRIMARY KEY,
    email TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    state TEXT NOT NULL,
    epoch INTEGER NOT NULL,
    created_at INTEGER NOT NULL
  ) WITHOUT ROWID;

  CREATE TABLE connections (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    token_hash TEXT UNIQUE,
    name TEXT NOT NULL,
    user_id TEXT NOT NULL REFERENCES accounts,
    created_by TEXT NOT NULL REFERENCES accounts,
    scopes TEXT NOT NULL, -- space-separated
    tools TEXT NOT NULL, -- space-separated
    project_id TEXT, -- not a foreign key: a pin outlives its project, and then finds nothing
    epoch INTEGER,
    created_at INTEGER NOT NULL,
    expires_at INTEGER
  );
  CREATE INDEX connections_by_user ON connections (user_id);

  CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    slug TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    description TEXT,
    state TEXT NOT NULL,
    execution_mode TEXT NOT NULL,
    created_at INTEGER NOT NULL
  ) WITHOUT ROWID;

  CREATE TABLE project_sources (
    project_id TEXT PRIMARY KEY REFERENCES projects ON DELETE CASCADE,
    provider TEXT NOT NULL,
    remote_url TEXT NOT NULL,
    branch TEXT
  ) WITHOUT ROWID;

  CREATE TABLE members (
    project_id TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    user_id TEXT NOT NULL REFERENCES accounts,
    role TEXT NOT NULL,
    runtime INTEGER NOT NULL,
    PRIMARY KEY (project_id, user_id)
  ) WITHOUT ROWID;

  CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    request_id TEXT NOT NULL,
    time INTEGER NOT NULL,
    user_id TEXT NOT NULL,
    connection_id TEXT NOT NULL,
    action TEXT NOT NULL,
    project_id TEXT,
    subject_id TEXT,
    outcome TEXT NOT NULL,
    count INTEGER NOT NULL
  );
  CREATE UNIQUE INDEX audit_by_time ON audit (time, request_id, action, outcome, coalesce(project_id, ''));

  ${TIMERS}
  ${RECEIPTS}
`;

const SIGN_IN = `
  CREATE TABLE single_sign_on (
    name TEXT NOT NULL,
    issuer TEXT NOT NULL,
    client_id TEXT NOT NULL,
    client_secret TEXT NOT NULL -- encrypted
  );
  ALTER TABLE accounts ADD COLUMN provider_subject TEXT;

  ${RECORDS}
`;

const JOBS = `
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

const GIT_PROVIDERS = `
  CREATE TABLE provider_accounts (
    id TEXT PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES accounts,
    provider TEXT NOT NULL,
    url TEXT NOT NULL,
    client_id TEXT NOT NULL,
    name TEXT NOT NULL,
    redirect_uri TEXT NOT NULL,
    connected_at INTEGER NOT NULL,
    tokens TEXT NOT NULL, -- encrypted
    ended TEXT,
    UNIQUE (user_id, provider)
  );

  ALTER TABLE connections ADD COLUMN delegated INTEGER NOT NULL DEFAULT 0;
  UPDATE connections SET delegated = 1 WHERE kind IN ('api', 'admin') AND created_by != user_id;
`;

const RUNTIMES = `
  CREATE TABLE runtime_leases (
    project_id TEXT PRIMARY KEY REFERENCES projects ON DELETE CASCADE,
    lease_id TEXT NOT NULL,
    runner_id TEXT NOT NULL
  ) WITHOUT ROWID;
`;

export const MIGRATIONS = [FIRST, SIGN_IN, JOBS, GIT_PROVIDERS, INBOUND_HOOKS, SLACK, RUNTIMES, AI];
