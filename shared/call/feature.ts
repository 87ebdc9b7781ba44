// What a feature tells the Durable Object that holds its tables. The object loops over its features, and
// every event is required, so a feature that ignores one says so with `nothing`.
import type { Database } from "../storage/database.ts";
import type { SealedColumn } from "../storage/secrets.ts";
import type { Tasks, Timers } from "../storage/timers.ts";

/** The storage that every feature is given. `Task` names its own timers. */
export interface Store<Task extends string = never> {
  database: Database;
  timers: Timers<Task>;
}

interface Feature<Task extends string> {
  /** The parts of the feature that actions and later features use. */
  modules: object;
  timers: Tasks<Task>;
  /** The feature's encrypted columns, which are encrypted again when the deployment secret is rotated. */
  sealed?: SealedColumn[];
  /** Called when the feature's tables have just been loaded from a backup. */
  restore(): void;
}

export interface WorkspaceFeature<Task extends string = never> extends Feature<Task> {
  /** Tables whose rows hold content. A reset empties them first, a few rows at a time. */
  contentTables?: string[];
  reset(): void;
  /** Called when NDA protection is turned on. It must end anything that could still send content out. */
  protect(): void;
  /** Called before the project is erased. */
  delete(): void | Promise<void>;
  /** Called before the feature's tables are erased or replaced. It must stop any work that still uses them. */
  close?(): void;
}

export interface OrganizationFeature<Task extends string = never> extends Feature<Task> {
  /** SQL that copies what must outlast a restore into tables named `restore_*`, which `restore` drops. */
  beforeRestore?: string;
  /** After a restore, each function claims a name in the Directory, and throws if it is now taken. */
  reclaim?(organizationId: string): (() => Promise<void>)[];
  /** Deletes the feature's rows for a project. Rows with a foreign key to the project are deleted by SQLite. */
  deleteProject(projectId: string): void;
}

export const nothing = (): void => undefined;
