export const TEST_RUNS = `
  CREATE TABLE test_runs (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    created_at INTEGER NOT NULL,
    details TEXT NOT NULL -- JSON: the files that it ran on, its cost, and what it left out
  );

  CREATE TABLE test_results (
    run INTEGER NOT NULL REFERENCES test_runs ON DELETE CASCADE,
    target TEXT NOT NULL,
    is_before INTEGER NOT NULL, -- of the commit that the run is compared against
    operation TEXT NOT NULL,
    job_id TEXT,
    cached INTEGER NOT NULL,
    state TEXT NOT NULL, -- the job's, but queued until it ends
    outcome TEXT,
    summary TEXT,
    skipped TEXT NOT NULL,
    PRIMARY KEY (run, is_before, target)
  ) WITHOUT ROWID;
  CREATE INDEX test_results_awaiting ON test_results (job_id) WHERE outcome IS NULL;

  -- A run keeps its results after their jobs have expired.
  CREATE TRIGGER test_job_ended AFTER UPDATE OF ended_at ON jobs BEGIN
    UPDATE test_results SET state = new.state, outcome = new.outcome, summary = new.summary, skipped = new.skipped
    WHERE job_id = new.id AND outcome IS NULL;
  END;
`;
