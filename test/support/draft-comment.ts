import assert from "node:assert/strict";
import { consoleSession } from "./providers.ts";

/** Sends the comment form of a draft's page, as the owner of `maker`'s admin token. */
export async function commentOnDraft(maker, url, text) {
  const session = await consoleSession(maker);
  assert.equal((await session.submit(url, "drafts.comment", { text })).status, 303);
}
