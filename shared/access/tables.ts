import type { SealedColumn } from "../storage/secrets.ts";

export const ACCOUNTS_AND_PROJECTS = `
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
`;

export const MEMBERS_AND_AUDIT = `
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
`;

export const SINGLE_SIGN_ON = `
  CREATE TABLE single_sign_on (
    name TEXT NOT NULL,
    issuer TEXT NOT NULL,
    client_id TEXT NOT NULL,
    client_secret TEXT NOT NULL -- encrypted
  );
  ALTER TABLE accounts ADD COLUMN provider_subject TEXT;
`;

export const TRUSTED_EMAILS = `
  ALTER TABLE single_sign_on ADD COLUMN trust_emails INTEGER NOT NULL DEFAULT 0;
`;

export const SEALED_CLIENT_SECRET: SealedColumn = {
  table: "single_sign_on",
  column: "client_secret",
  keys: [],
  place: () => "single sign-on",
};

export const REQUIRED_REVIEW = `
  -- The projects that require review. Each one's Workspace records it too, beside the files.
  CREATE TABLE required_review (project_id TEXT PRIMARY KEY REFERENCES projects ON DELETE CASCADE);

  -- Nothing says where the earlier links and sessions came from.
  ALTER TABLE connections ADD COLUMN from_admin_token INTEGER NOT NULL DEFAULT 0;
  UPDATE connections SET from_admin_token = 1 WHERE kind IN ('link', 'session');
`;

export const CONSENTS = `
  -- The tools that a person unticked at consent. It is empty for older connections, where nobody can tell.
  ALTER TABLE connections ADD COLUMN declined TEXT NOT NULL DEFAULT '';

  CREATE TABLE consents (
    user_id TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    app TEXT NOT NULL,
    choices TEXT NOT NULL,
    PRIMARY KEY (user_id, app)
  )`;

export const PROJECT_LOCKS = `
  -- A copy of each Workspace's lock. "generation" and "changes" are its guard's, and order the copies.
  CREATE TABLE project_locks (
    project_id TEXT PRIMARY KEY REFERENCES projects ON DELETE CASCADE,
    locked INTEGER NOT NULL,
    generation INTEGER NOT NULL,
    changes INTEGER NOT NULL
  );
`;

export const AUDIT_DETAIL = `
  -- The names are copies, so that they outlast the connection and the project.
  ALTER TABLE audit ADD COLUMN via TEXT;
  ALTER TABLE audit ADD COLUMN project_name TEXT;
  ALTER TABLE audit ADD COLUMN detail TEXT; -- JSON
  UPDATE audit SET
    via = (SELECT iif(kind = 'session', 'console', name) FROM connections WHERE connections.id = connection_id),
    project_name = (SELECT name FROM projects WHERE projects.id = audit.project_id);
`;
