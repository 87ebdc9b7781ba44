// How a Workspace pauses a call. Other objects go on, but this one takes no event until the call has
// ended, so the call sees one state of the project and nobody sees half of its change.
import { SECOND } from "../base/limits.ts";
import { paced } from "../base/pacer.ts";
import type { Database } from "../storage/database.ts";
import type { Pauses } from "./perform.ts";

/** workerd resets an object whose transaction is waiting after 30 s, so the rest is done in one go. */
const PAUSES_END_AFTER = 25 * SECOND;

export function pausesOf(state: DurableObjectState, database: Database): Pauses {
  return {
    read: (work) => paced(work, (pause) => state.blockConcurrencyWhile(pause)),
    change(work) {
      const end = Date.now() + PAUSES_END_AFTER;
      return state.storage
        .transaction(() => paced(work, async (pause) => (Date.now() < end ? pause() : undefined)))
        .finally(() => database.forget());
    },
  };
}
