import { CallError, maybeApplied, type Outcome } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { KiB, MAX_RESPONSE_BYTES } from "../../base/limits.ts";
import { wireCost } from "../../base/response-budget.ts";
import { changesState } from "../../call/action.ts";
import type { Tool } from "../../call/tool.ts";

/** Only MCP version 2025-03-26 has batches, and it requires servers to take them. */
export const MAX_BATCH = 10;

/** The calls of a batch share one response, and so its cap. A result that no longer fits is withheld. */
export function sharedResponse() {
  let room = MAX_RESPONSE_BYTES - MAX_BATCH * KiB;
  return (outcome: Outcome<JsonObject>, tool: Tool | undefined): Outcome<JsonObject> => {
    const cost = wireCost(outcome);
    if (cost <= room) {
      room -= cost;
      return outcome;
    }
    const { failure } = new CallError(
      "COMPLEXITY_LIMIT_EXCEEDED",
      "This batch's results do not fit one response. Send this call alone.",
    );
    return { error: tool && changesState(tool) ? maybeApplied(failure) : failure };
  };
}
