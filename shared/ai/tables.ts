import type { SealedColumn } from "../storage/secrets.ts";

export const AI = `
  CREATE TABLE ai_policy (changes TEXT NOT NULL); -- JSON: what administrators have set
  INSERT INTO ai_policy VALUES ('{}');

  CREATE TABLE ai_people (
    user_id TEXT PRIMARY KEY REFERENCES accounts,
    entitled INTEGER NOT NULL DEFAULT 0,
    max_output_tokens INTEGER,
    language TEXT,
    day INTEGER, -- of the calls that are counted, in UTC since 1970
    calls INTEGER NOT NULL DEFAULT 0
  ) WITHOUT ROWID;

  -- The row outlives its key, so that no generation recurs.
  CREATE TABLE ai_keys (
    user_id TEXT NOT NULL REFERENCES accounts,
    provider TEXT NOT NULL,
    generation INTEGER NOT NULL,
    url TEXT NOT NULL,
    key TEXT, -- encrypted
    PRIMARY KEY (user_id, provider)
  ) WITHOUT ROWID;

  CREATE TABLE ai_setups (
    ticket_hash TEXT PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES accounts,
    provider TEXT NOT NULL,
    generation INTEGER NOT NULL,
    expires_at INTEGER NOT NULL
  ) WITHOUT ROWID;
`;

export const AI_ANSWERS = `
  CREATE TABLE ai_answers (
    receipt_key TEXT PRIMARY KEY,
    text TEXT NOT NULL, -- encrypted
    expires_at INTEGER NOT NULL
  );
`;

export const SEALED_ANSWER: SealedColumn = {
  table: "ai_answers",
  column: "text",
  keys: ["receipt_key"],
  place: (key) => `ai answer ${key}`,
};

export const SEALED_KEY: SealedColumn = {
  table: "ai_keys",
  column: "key",
  keys: ["user_id", "provider"],
  place: (userId, provider) => `ai key ${userId} ${provider}`,
};
