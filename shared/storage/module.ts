// What the classes over an object's tables start from.
import type { Database } from "./database.ts";
import type { Scheduler } from "./timers.ts";

export abstract class Tables {
  protected readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }
}

export abstract class TablesWithTimers<Task extends string> extends Tables {
  protected readonly timers: Scheduler<Task>;

  constructor(database: Database, timers: Scheduler<Task>) {
    super(database);
    this.timers = timers;
  }
}
