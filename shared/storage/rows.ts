// A database's rows, as they travel between an object and a backup file.
import { Buffer } from "node:buffer";
import { z } from "zod";

const cell = z.union([z.string(), z.number(), z.null(), z.strictObject({ base64: z.string() })]);

export const tableRows = z.strictObject({
  table: z.string(),
  columns: z.array(z.string()),
  rows: z.array(z.array(cell)),
});
export type TableRows = z.output<typeof tableRows>;

type Cell = z.output<typeof cell>;

export const toCell = (value: SqlStorageValue): Cell =>
  value instanceof ArrayBuffer ? { base64: Buffer.from(value).toString("base64") } : value;

export const fromCell = (value: Cell) =>
  value !== null && typeof value === "object" ? Buffer.from(value.base64, "base64") : value;

/** An object's own tables, oldest first, which puts each after those that it refers to. */
export const OWN_TABLES = `
  SELECT name FROM sqlite_master WHERE type = 'table'
    AND name NOT GLOB 'sqlite_*' AND name NOT GLOB '_*' AND name NOT GLOB 'backup_*' AND name NOT GLOB 'restore_*'
  ORDER BY rowid`;

/** The copies that a dump has made of them. */
export const BACKUP_TABLES = "SELECT name FROM sqlite_master WHERE name GLOB 'backup_*'";

export const COLUMNS = "SELECT name FROM pragma_table_info(?) ORDER BY cid";
