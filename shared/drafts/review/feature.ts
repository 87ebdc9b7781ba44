import { nothing, type Store, type WorkspaceFeature } from "../../call/feature.ts";
import type { Blobs } from "../../storage/blobs.ts";
import { DraftNotes } from "./notes.ts";

/** Its rows go with their draft. */
export function openReviews({ database, blobs }: Store & { blobs: Blobs }) {
  return {
    modules: { draftNotes: new DraftNotes(database, blobs) },
    timers: {},
    contentTables: ["draft_notes"],
    reset: nothing,
    protect: nothing,
    restore: nothing,
    delete: nothing,
  } satisfies WorkspaceFeature;
}

export type ReviewModules = ReturnType<typeof openReviews>["modules"];
