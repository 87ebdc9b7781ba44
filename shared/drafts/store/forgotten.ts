// A model that leaves `draft` out of one call among many meets the saved files. Its refusal says so.
import { CallError } from "../../base/errors.ts";
import type { Call, Principal } from "../../call/messages.ts";
import type { Database } from "../../storage/database.ts";

const OWN = "SELECT name FROM drafts WHERE closed_at IS NULL AND author ->> '$.user.id' = ?1";
const LATEST = "ORDER BY updated_at DESC LIMIT 1";
const WITH_FILE = `${OWN} AND EXISTS (SELECT 1 FROM draft_files WHERE draft = drafts.id AND path = ?2) ${LATEST}`;
const WITH_VERSION = `${OWN} AND version = ?2 AND version != base_version ${LATEST}`;

/** The same error, with a word on the caller's open draft if that would explain it. */
export function withForgottenDraft(
  error: unknown,
  database: Database,
  { call: { args }, principal }: { call: Call; principal: Principal },
): unknown {
  if (!(error instanceof CallError) || args.draft !== undefined || args.ref !== undefined) return error;
  const { code, message, details } = error.failure;
  const isOfFile = code === "FILE_NOT_FOUND" || code === "FILE_VERSION_CONFLICT";
  const sought = isOfFile ? details?.path : code === "MANIFEST_CONFLICT" && args.manifestVersion;
  if (typeof sought !== "string") return error;
  const [draft] = database.column<string>(isOfFile ? WITH_FILE : WITH_VERSION, principal.userId, sought);
  if (draft === undefined) return error;
  const has = isOfFile ? "has changed this file" : "has that manifestVersion";
  return CallError.from({
    ...error.failure,
    message: `${message} This call had no draft, and your draft ${draft} ${has}: if you meant that, pass draft.`,
    details: { ...details, draft },
  });
}
