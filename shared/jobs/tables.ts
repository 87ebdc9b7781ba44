export const JOBS = `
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

export const OUTCOMES = `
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

export const JOB_CACHE = `
  ALTER TABLE jobs ADD COLUMN inputs_hash TEXT; -- of all that its runner gets, and of the engine's versions
  ALTER TABLE jobs ADD COLUMN repeatable INTEGER NOT NULL DEFAULT 0;
  CREATE INDEX jobs_by_inputs ON jobs (inputs_hash) WHERE inputs_hash IS NOT NULL;
`;

export const WAVEFORMS = `
  -- Its parts are rows of job_blobs, of the kind waveform. The last three columns are about the VCD's start, the artifact.
  CREATE TABLE job_waveforms (
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    name TEXT NOT NULL,
    stored_bytes INTEGER NOT NULL,
    vcd_bytes INTEGER NOT NULL,
    was_cut INTEGER NOT NULL,
    byte_length INTEGER NOT NULL,
    sha256 TEXT NOT NULL,
    is_utf8 INTEGER NOT NULL,
    PRIMARY KEY (job, name)
  ) WITHOUT ROWID;
  CREATE TRIGGER job_waveform_part_removed AFTER DELETE ON job_blobs WHEN old.kind = 'waveform' BEGIN
    DELETE FROM job_waveforms WHERE job = old.job;
  END;
`;
