import { nothing, type Store, type WorkspaceFeature } from "../../call/feature.ts";
import type { Repository } from "../../git/objects/repository.ts";
import type { Blobs } from "../../storage/blobs.ts";
import { Drafts } from "./drafts.ts";

export function openDrafts({ database, blobs, git }: Store & { blobs: Blobs; git: Repository }) {
  const drafts = new Drafts(database, blobs, git);
  return {
    modules: { drafts },
    timers: {},
    contentTables: ["draft_files", "drafts", "base_files"],
    reset: () => drafts.clear(),
    protect: nothing,
    restore: nothing,
    delete: nothing,
  } satisfies WorkspaceFeature;
}
