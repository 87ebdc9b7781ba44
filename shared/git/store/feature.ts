import type { Emit } from "../../call/events.ts";
import { nothing, type Store, type WorkspaceFeature } from "../../call/feature.ts";
import type { ContentLock } from "../../call/review.ts";
import type { Files } from "../../files/files.ts";
import type { Blobs } from "../../storage/blobs.ts";
import { StoredRepository } from "./repository.ts";

type Task = "expirePacks" | "packHistory";

export function openGit({
  database,
  timers,
  blobs,
  files,
  emit,
  reviewLock,
}: Store<Task> & { blobs: Blobs; files: Files; emit: Emit; reviewLock: ContentLock }) {
  const git = new StoredRepository(database, timers, blobs, files, emit, reviewLock);
  return {
    modules: { git },
    timers: { expirePacks: () => git.packs.expire(), packHistory: () => git.packer.onTimer() },
    contentTables: ["git_objects", "git_pack_chunks"],
    reset: () => git.clear(),
    protect: nothing,
    // A pack that expires was still arriving when the backup was made.
    restore: () => database.run("DELETE FROM git_packs WHERE expires_at IS NOT NULL"),
    delete: nothing,
    close: () => git.packer.stop(),
  } satisfies WorkspaceFeature<Task>;
}
