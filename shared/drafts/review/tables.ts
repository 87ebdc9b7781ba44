export const REVIEWS = `
  ALTER TABLE jobs ADD COLUMN draft TEXT; -- JSON: the draft that it ran in

  -- The latest job of each target in a draft, and at its base.
  CREATE TABLE draft_checks (
    draft INTEGER NOT NULL REFERENCES drafts ON DELETE CASCADE,
    is_before INTEGER NOT NULL,
    name TEXT NOT NULL,
    request TEXT NOT NULL, -- JSON: what a job asked for that is not its target's. Empty for a target's own check
    operation TEXT NOT NULL,
    job_id TEXT,
    outcome TEXT,
    summary TEXT,
    skipped TEXT NOT NULL,
    state_hash TEXT NOT NULL, -- of all files and settings
    inputs_hash TEXT, -- of those that the job used
    bundle_bytes INTEGER NOT NULL, -- the policy's limit then, which decides on the files that it only might use
    created_at INTEGER NOT NULL,
    UNIQUE (draft, is_before, name, request)
  );
  CREATE INDEX draft_checks_awaiting ON draft_checks (job_id) WHERE outcome IS NULL;
  CREATE TRIGGER check_job_ended AFTER UPDATE OF ended_at ON jobs BEGIN
    UPDATE draft_checks SET outcome = new.outcome, summary = new.summary, skipped = new.skipped
    WHERE job_id = new.id AND outcome IS NULL;
  END;

  -- What people have said and done about a draft, in order.
  CREATE TABLE draft_notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    draft INTEGER NOT NULL REFERENCES drafts ON DELETE CASCADE,
    kind TEXT NOT NULL,
    author TEXT NOT NULL, -- JSON, as in drafts
    version TEXT NOT NULL, -- the draft's, then
    text TEXT NOT NULL,
    path TEXT, -- with the next four, for a comment on a line
    side TEXT,
    line INTEGER,
    line_text TEXT,
    blob_id INTEGER, -- the file as it was, to follow the line from
    created_at INTEGER NOT NULL
  );
  CREATE INDEX draft_notes_by_draft ON draft_notes (draft);
  CREATE TRIGGER draft_note_added AFTER INSERT ON draft_notes BEGIN
    UPDATE blobs SET pins = pins + 1 WHERE id = new.blob_id;
  END;
  CREATE TRIGGER draft_diff_dropped AFTER UPDATE OF has_diff ON drafts WHEN NOT new.has_diff BEGIN
    UPDATE blobs SET pins = pins - (SELECT count(*) FROM draft_notes WHERE draft = new.id AND blob_id = blobs.id)
    WHERE id IN (SELECT blob_id FROM draft_notes WHERE draft = new.id);
    UPDATE draft_notes SET blob_id = NULL WHERE draft = new.id;
  END;
  CREATE TRIGGER draft_note_removed AFTER DELETE ON draft_notes BEGIN
    UPDATE blobs SET pins = pins - 1 WHERE id = old.blob_id;
  END;
`;
