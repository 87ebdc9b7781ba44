import assert from "node:assert/strict";
import { consoleSession } from "./providers.ts";

/** Sends the comment form of a draft's page, as the owner of `maker`'s admin token. */
export async function commentOnDraft(maker, url, text) {
  const session = await consoleSession(maker);
  const page = await (await session.get(url)).text();
  const tickets = page
    .matchAll(/name="formTicket" value="([^"]+)"/g)
    .map(([, value]) => value.replaceAll("&quot;", '"').replaceAll("&#39;", "'"));
  const formTicket = tickets.find((ticket) => JSON.parse(ticket).name === "drafts.comment");
  assert.equal((await session.post(new URL(url).pathname, { formTicket, text })).status, 303);
}
