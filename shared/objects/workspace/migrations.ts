import { CHANGES } from "../../changes/tables.ts";
import { DELTAS, GIT } from "../../git/store/tables.ts";
import { SUBSCRIPTIONS } from "../../hooks/outbound/tables.ts";
import { RUNTIME } from "../../runtime/tables.ts";
import { RECEIPTS, TIMERS } from "../../storage/tables.ts";

const FIRST = `
  -- The NDA record. "changes" counts every flip and reset, so that on-and-off-again shows.
  CREATE TABLE guard (
    generation INTEGER NOT NULL,
    protected INTEGER NOT NULL,
    changes INTEGER NOT NULL,
    deleted INTEGER NOT NULL
  );
  INSERT INTO guard VALUES (1, 0, 0, 0);

  CREATE TABLE blobs (
    id INTEGER PRIMARY KEY,
    sha256 TEXT NOT NULL UNIQUE,
    git_id TEXT NOT NULL,
    byte_length INTEGER NOT NULL,
    is_utf8 INTEGER NOT NULL,
    pins INTEGER NOT NULL
  );

  CREATE TABLE chunks (
    blob_id INTEGER NOT NULL,
    byte_offset INTEGER NOT NULL,
    text_offset INTEGER, -- in UTF-16 code units; null if the blob is not UTF-8
    bytes BLOB NOT NULL,
    PRIMARY KEY (blob_id, byte_offset)
  );

  -- A table that refers to blobs pins them by trigger, and the last pin to go frees the blob.
  CREATE TRIGGER free_blob AFTER UPDATE OF pins ON blobs WHEN new.pins = 0 BEGIN
    DELETE FROM chunks WHERE blob_id = new.id;
    DELETE FROM blobs WHERE id = new.id;
  END;

  CREATE TABLE files (
    path TEXT PRIMARY KEY,
    blob_id INTEGER NOT NULL,
    mode TEXT NOT NULL,
    updated_at INTEGER NOT NULL,
    bucket INTEGER NOT NULL, -- its leaf in the manifest's tree
    folded_name TEXT NOT NULL -- finds near paths
  ) WITHOUT ROWID;
  CREATE INDEX files_by_bucket ON files (bucket);
  CREATE INDEX files_by_name ON files (folded_name);
  CREATE TRIGGER file_added AFTER INSERT ON files BEGIN
    UPDATE blobs SET pins = pins + 1 WHERE id = new.blob_id;
  END;
  CREATE TRIGGER file_changed AFTER UPDATE OF blob_id ON files BEGIN
    UPDATE blobs SET pins = pins + 1 WHERE id = new.blob_id;
    UPDATE blobs SET pins = pins - 1 WHERE id = old.blob_id;
  END;
  CREATE TRIGGER file_removed AFTER DELETE ON files BEGIN
    UPDATE blobs SET pins = pins - 1 WHERE id = old.blob_id;
  END;

  CREATE TABLE manifest (root TEXT NOT NULL, file_count INTEGER NOT NULL, byte_length INTEGER NOT NULL);
  INSERT INTO manifest VALUES ('', 0, 0);
  CREATE TABLE manifest_nodes (id INTEGER PRIMARY KEY, hashes BLOB NOT NULL);

  CREATE TABLE snapshots (id INTEGER PRIMARY KEY AUTOINCREMENT, expires_at INTEGER NOT NULL);
  CREATE TABLE snapshot_files (
    snapshot_id INTEGER NOT NULL REFERENCES snapshots ON DELETE CASCADE,
    path TEXT NOT NULL,
    blob_id INTEGER NOT NULL,
    mode TEXT NOT NULL,
    updated_at INTEGER NOT NULL,
    PRIMARY KEY (snapshot_id, path)
  ) WITHOUT ROWID;
  CREATE TRIGGER snapshot_file_added AFTER INSERT ON snapshot_files BEGIN
    UPDATE blobs SET pins = pins + 1 WHERE id = new.blob_id;
  END;
  CREATE TRIGGER snapshot_file_removed AFTER DELETE ON snapshot_files BEGIN
    UPDATE blobs SET pins = pins - 1 WHERE id = old.blob_id;
  END;

  CREATE TABLE settings (json TEXT NOT NULL);
  INSERT INTO settings VALUES ('{}');

  CREATE TABLE audit_outbox (id INTEGER PRIMARY KEY AUTOINCREMENT, record TEXT NOT NULL);

  ${TIMERS}
  ${RECEIPTS}
`;

const DIAGNOSTICS = `
  CREATE TABLE diagnostics (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    stored_at INTEGER NOT NULL,
    time TEXT NOT NULL, -- ISO 8601 in UTC, as its sender gave it
    severity TEXT NOT NULL,
    source TEXT NOT NULL,
    code TEXT NOT NULL,
    message TEXT NOT NULL,
    path TEXT,
    line INTEGER,
    job_id TEXT
  );
`;

const JOBS = `
  CREATE TABLE estimates (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, expires_at INTEGER NOT NULL, json TEXT NOT NULL);

  CREATE TABLE jobs (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    ticket TEXT NOT NULL UNIQUE,
    id TEXT NOT NULL,
    organization_id TEXT NOT NULL,
    project_id TEXT NOT NULL,
    user_id TEXT NOT NULL,
    operation TEXT NOT NULL,
    engine TEXT NOT NULL,
    credits INTEGER NOT NULL,
    top TEXT NOT NULL,
    manifest_version TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'queued',
    attempts INTEGER NOT NULL DEFAULT 0,
    lease_id TEXT,
    deadline INTEGER NOT NULL,
    cancellation_requested INTEGER NOT NULL DEFAULT 0,
    charged INTEGER NOT NULL DEFAULT 0,
    settled INTEGER NOT NULL DEFAULT 0,
    forgotten INTEGER NOT NULL DEFAULT 0, -- of an earlier generation, and kept only to be settled
    passed INTEGER,
    summary TEXT,
    created_at INTEGER NOT NULL,
    started_at INTEGER,
    ended_at INTEGER
  );
  CREATE UNIQUE INDEX jobs_by_id ON jobs (id) WHERE NOT forgotten;
  CREATE INDEX jobs_by_end ON jobs (ended_at);

  CREATE TABLE job_plans (job INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE, plan TEXT NOT NULL, notes TEXT NOT NULL);
  CREATE TABLE job_results (job INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE, json TEXT NOT NULL);

  CREATE TABLE job_blobs (
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    kind TEXT NOT NULL, -- source or artifact
    name TEXT NOT NULL,
    blob_id INTEGER NOT NULL,
    truncated INTEGER NOT NULL,
    PRIMARY KEY (job, kind, name)
  ) WITHOUT ROWID;
  CREATE TRIGGER job_blob_added AFTER INSERT ON job_blobs BEGIN
    UPDATE blobs SET pins = pins + 1 WHERE id = new.blob_id;
  END;
  CREATE TRIGGER job_blob_removed AFTER DELETE ON job_blobs BEGIN
    UPDATE blobs SET pins = pins - 1 WHERE id = old.blob_id;
  END;
`;

const OUTCOMES = `
  ALTER TABLE jobs ADD COLUMN outcome TEXT; -- passed, failed, unclear or not_run, once it has ended
  ALTER TABLE jobs ADD COLUMN skipped TEXT NOT NULL DEFAULT '[]';
  UPDATE jobs SET outcome = CASE
    WHEN passed = 1 THEN 'passed'
    WHEN passed = 0 THEN 'failed'
    WHEN charged OR summary GLOB 'Its runner was lost *' THEN 'unclear'
    ELSE 'not_run'
  END WHERE ended_at IS NOT NULL;
  ALTER TABLE jobs DROP COLUMN passed;
`;

export const MIGRATIONS = [FIRST, DIAGNOSTICS, JOBS, GIT, SUBSCRIPTIONS, RUNTIME, OUTCOMES, CHANGES, DELTAS];
