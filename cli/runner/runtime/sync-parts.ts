import type { Watcher } from "../../base/watcher.ts";
import type { Activity } from "./activity.ts";
import type { Agreed } from "./agreed.ts";
import type { PendingChanges } from "./changes.ts";
import type { Folder } from "./folder.ts";
import type { Gateway } from "./gateway.ts";
import type { LeftOut } from "./left-out.ts";
import type { SyncNotes } from "./notes.ts";
import type { ToolEdits } from "./tool-edits.ts";

/** What the two directions of a runtime's sync share. */
export interface SyncParts {
  folder: Folder;
  gateway: Gateway;
  activity: Activity;
  agreed: Agreed;
  watcher: Watcher;
  notes: SyncNotes;
  changes: PendingChanges;
  toolEdits: ToolEdits;
  leftOut: LeftOut;
  /** Saved files to fetch again: those that the folder could not take, with the system's code for why, and those `denied` to a shell. */
  toRefetch: Map<string, string>;
}
