import { z } from "zod";
import { CallError } from "../base/errors.ts";
import { HOUR, MiB } from "../base/limits.ts";
import { complete, type Work } from "../base/pacer.ts";
import type { Database } from "./database.ts";
import { TablesWithTimers } from "./module.ts";
import { BACKUP_TABLES, COLUMNS, OWN_TABLES, type TableRows, toCell } from "./rows.ts";
import type { Scheduler } from "./timers.ts";

/** The bytes of stored values in one page. As JSON, a page must still fit the request that restores it. */
const PAGE_BYTES = 1.5 * MiB;
const PAGE_ROWS = 5000;
const IDLE_LIFE = HOUR;

export const dumpPosition = z.strictObject({
  dumpId: z.string(),
  table: z.int().min(0),
  row: z.int().min(0),
});
export type DumpPosition = z.output<typeof dumpPosition>;

export type DumpPage = { schemaVersion: number; tables: TableRows[]; next: DumpPosition | null };

export interface DumpRules {
  /** Tables that are too large to copy and whose rows stay as they are, each with the condition for its rows. */
  inPlace: Record<string, string>;
  /** Statements that keep those rows from being freed, and that let them go again. */
  hold?: string;
  release?: string;
}

/** Reads a database as it was at one moment, in pages, while calls go on. Its tables are copied as `backup_NAME`. */
export class Dump extends TablesWithTimers<"expireDump"> {
  readonly #rules: DumpRules;

  constructor(database: Database, timers: Scheduler<"expireDump">, rules: DumpRules) {
    super(database, timers);
    this.#rules = rules;
  }

  /** Starts a dump, and ends any that is under way. */
  begin(): DumpPosition {
    return this.database.transaction(() => complete(this.beginInSteps()));
  }

  /** Like `begin`, but with pauses and inside the caller's transaction. */
  *beginInSteps(): Work<DumpPosition> {
    const dumpId = crypto.randomUUID();
    this.clear();
    const copied = this.database.column<string>(OWN_TABLES).filter((name) => !this.#rules.inPlace[name]);
    for (const table of copied) {
      yield;
      this.database.run(`CREATE TABLE backup_${table} AS SELECT * FROM ${table}`);
    }
    if (this.#rules.hold) this.database.run(this.#rules.hold);
    yield;
    this.database.run("CREATE TABLE backup_state (id TEXT, version INTEGER, expires_at INTEGER)");
    this.database.run("INSERT INTO backup_state VALUES (?, ?, 0)", dumpId, this.database.version);
    this.#keepAlive();
    return { dumpId, table: 0, row: 0 };
  }

  /** Reads one page. Reading the last one ends the dump. */
  page(from: DumpPosition): DumpPage {
    const schemaVersion = this.database.version;
    const state = this.#state();
    if (state?.id !== from.dumpId || state.version !== schemaVersion) {
      const causes = "a reset, an upgrade, another backup or an hour's wait";
      throw new CallError("OPERATION_CONFLICT", `This backup was ended by ${causes}. Start it again.`);
    }
    const tables: TableRows[] = [];
    const room = { bytes: PAGE_BYTES, rows: PAGE_ROWS };
    for (const [index, table] of this.database.column<string>(OWN_TABLES).entries().drop(from.table)) {
      const { part, last, isWhole } = this.#read(table, index === from.table ? from.row : 0, room);
      if (part.rows.length > 0) tables.push(part);
      if (isWhole) continue;
      this.#keepAlive();
      return { schemaVersion, tables, next: { ...from, table: index, row: last } };
    }
    this.clear();
    return { schemaVersion, tables, next: null };
  }

  expire(): void {
    const state = this.#state();
    if (state && state.expires_at > Date.now()) this.timers.schedule("expireDump", state.expires_at);
    else this.clear();
  }

  clear(): void {
    if (!this.#state()) return;
    this.database.transaction(() => {
      if (this.#rules.release) this.database.run(this.#rules.release);
      for (const name of this.database.column<string>(BACKUP_TABLES)) this.database.run(`DROP TABLE ${name}`);
    });
  }

  /** As many rows after a position as there is room for. The row that fills a page still goes in it. */
  #read(table: string, after: number, room: { bytes: number; rows: number }) {
    const columns = this.database.column<string>(COLUMNS, table);
    const condition = this.#rules.inPlace[table];
    const rest = `FROM ${condition ? table : `backup_${table}`} WHERE ${condition ?? "true"} AND rowid > ?`;
    const size = columns.map((column) => `coalesce(length("${column}"), 0)`).join(" + ");
    const sizes = this.database.all<{ position: number; size: number }>(
      `SELECT rowid AS position, ${size} AS size ${rest} ORDER BY rowid LIMIT ?`,
      after,
      room.rows,
    );
    let last = after;
    for (const row of sizes) {
      if (room.bytes <= 0) break;
      last = row.position;
      room.bytes -= row.size;
      room.rows--;
    }
    const rows = this.database
      .all(`SELECT * ${rest} AND rowid <= ? ORDER BY rowid`, after, last)
      .map((row) => columns.map((column) => toCell(row[column] ?? null)));
    return { part: { table, columns, rows }, last, isWhole: room.bytes > 0 && room.rows > 0 };
  }

  #keepAlive(): void {
    this.database.run("UPDATE backup_state SET expires_at = ?", Date.now() + IDLE_LIFE);
    this.timers.schedule("expireDump", Date.now() + IDLE_LIFE);
  }

  #state() {
    if (!this.database.hasTable("backup_state")) return undefined;
    return this.database.one<{ id: string; version: number; expires_at: number }>(
      "SELECT * FROM backup_state",
    );
  }
}
