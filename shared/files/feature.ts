import type { Emit } from "../call/events.ts";
import { nothing, type Store, type WorkspaceFeature } from "../call/feature.ts";
import type { ContentLock } from "../call/review.ts";
import type { Blobs } from "../storage/blobs.ts";
import { Editors } from "./editors.ts";
import { Manifest } from "./manifest.ts";
import { SavedFiles, type SaveRecorder } from "./saved-files.ts";
import { Settings } from "./settings.ts";
import { Snapshots } from "./snapshots.ts";

type Parts = Store<"expireSnapshots"> & {
  blobs: Blobs;
  recorder: SaveRecorder;
  emit: Emit;
  reviewLock: ContentLock;
};

export function openFiles({ database, timers, blobs, recorder, emit, reviewLock }: Parts) {
  const files = new SavedFiles(database, blobs, new Manifest(database), recorder, emit, reviewLock);
  const snapshots = new Snapshots(database, timers);
  const [settings, editors] = [new Settings(database, reviewLock), new Editors(database)];
  return {
    modules: { files, snapshots, settings, editors },
    timers: { expireSnapshots: () => snapshots.expire() },
    contentTables: ["snapshot_files", "files"],
    reset: () => [files, snapshots, settings, editors].forEach((module) => module.clear()),
    protect: () => snapshots.clear(),
    restore: () => [snapshots, editors].forEach((module) => module.clear()),
    delete: nothing,
  } satisfies WorkspaceFeature<"expireSnapshots">;
}
