import type { CallToolResult } from "@modelcontextprotocol/server";
import type { Outcome } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { KiB, MAX_RESPONSE_BYTES } from "../../base/limits.ts";
import { jsonWireCost } from "../../base/response-budget.ts";

/** The cap less the JSON-RPC envelope. */
const RESULT_BUDGET = MAX_RESPONSE_BYTES - KiB;

/** A result goes in both forms, since some clients show only one. An error has no `structuredContent` to reject. */
export function toolResult(outcome: Outcome<JsonObject>): CallToolResult {
  if (outcome.error)
    return { isError: true, content: [{ type: "text", text: JSON.stringify({ error: outcome.error }) }] };
  const json = JSON.stringify(outcome.value);
  const text = fitsTwice(json)
    ? json
    : "This result is too large to send twice. It is in structuredContent, whole.";
  return { content: [{ type: "text", text }], structuredContent: outcome.value };
}

function fitsTwice(json: string): boolean {
  // A code unit takes at most 3 bytes in each copy, which settles most results without counting.
  return json.length * 6 < RESULT_BUDGET || jsonWireCost(json) <= RESULT_BUDGET;
}
