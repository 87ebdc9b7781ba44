// What a feature tells the Durable Object that holds its tables. The object loops over its features, and
// every event is required, so a feature that ignores one says so with `nothing`.
import type { Database } from "../storage/database.ts";
import type { SealedColumn } from "../storage/secrets.ts";
import type { Tasks, Timers } from "../storage/timers.ts";

/** What every feature is opened on. `Task` names its own timers. */
export interface Store<Task extends string = never> {
  database: Database;
  timers: Timers<Task>;
}

interface Feature<Task extends string> {
  /** What actions and later features use. */
  modules: object;
  timers: Tasks<Task>;
  /** Its encrypted columns, which a rotation of the deployment secret encrypts anew. */
  sealed?: SealedColumn[];
  /** Its tables have just been loaded from a backup. */
  restore(): void;
}

export interface WorkspaceFeature<Task extends string = never> extends Feature<Task> {
  /** Tables whose rows hold content. A reset empties them first, a few rows at a time. */
  contentTables?: string[];
  reset(): void;
  /** The project was put under NDA protection: end all that could still carry its content out. */
  protect(): void;
  /** The project is about to be erased. */
  delete(): void | Promise<void>;
  /** Its tables are about to be erased or replaced: stop what is still at work on them. */
  close?(): void;
}

export interface OrganizationFeature<Task extends string = never> extends Feature<Task> {
  /** SQL that copies what must outlast a restore into tables named `restore_*`, which `restore` drops. */
  beforeRestore?: string;
  /** After a restore, each takes back a name in the Directory, and throws if another organization has it. */
  reclaim?(organizationId: string): (() => Promise<void>)[];
  /** Rows that refer to the project by a foreign key go with it. */
  deleteProject(projectId: string): void;
}

export const nothing = (): void => undefined;
