import { nothing, type Store, type WorkspaceFeature } from "../../call/feature.ts";
import type { Repository } from "../../git/objects/repository.ts";
import type { Blobs } from "../../storage/blobs.ts";
import { ClosedDrafts } from "./closed.ts";
import { Drafts } from "./drafts.ts";

export function openDrafts({
  database,
  timers,
  blobs,
  git,
}: Store<"expireDrafts"> & { blobs: Blobs; git: Repository }) {
  const closed = new ClosedDrafts(database, timers);
  const drafts = new Drafts(database, blobs, git, closed);
  return {
    modules: { drafts },
    timers: { expireDrafts: () => closed.expire() },
    contentTables: ["draft_files", "drafts", "base_files"],
    reset: () => drafts.clear(),
    protect: nothing,
    restore: nothing,
    delete: nothing,
  } satisfies WorkspaceFeature<"expireDrafts">;
}
