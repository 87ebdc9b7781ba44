import { z } from "zod";

export const eventType = z.enum([
  "files.changed",
  "git.committed",
  "job.finished",
  "diagnostics.appended",
  "draft.submitted",
]);
export type EventType = z.output<typeof eventType>;

/** IDs and counts only. No path, name or message of a project is in an event. */
export const event = z.object({
  type: eventType,
  timestamp: z.string(),
  data: z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()])),
});
export type Event = z.output<typeof event>;

/** Stores an event in the transaction of its change. `data` is worked out only if someone subscribes. */
export type Emit = (type: EventType, data: () => Event["data"] | undefined) => void;
