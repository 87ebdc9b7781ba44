import { z } from "zod";
import { SECOND } from "../base/limits.ts";
import { isoTime } from "../base/text.ts";
import { Tables } from "../storage/module.ts";

/** A page reports every half minute, and a browser slows a hidden tab's timers to one a minute. */
const LIFE = 150 * SECOND;
const MAX_TABS = 10;

export const openEditor = z.object({
  path: z.string(),
  selection: z.object({ startLine: z.int(), endLine: z.int() }).nullable(),
  updatedAt: z.string(),
});

type Selection = { path: string; startLine: number | null; endLine: number | null };

/** The files that people have open in the console, so that "this line" means something to their assistant. */
export class Editors extends Tables {
  /** Records what a tab shows. Without a selection, the tab has closed. */
  report(userId: string, tab: string, selection: Selection | undefined): void {
    this.database.run(
      "DELETE FROM editors WHERE seen_at < ? OR (user_id = ? AND tab = ? AND ?)",
      Date.now() - LIFE,
      userId,
      tab,
      Number(!selection),
    );
    if (!selection) return;
    this.database.run(
      `INSERT INTO editors VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6) ON CONFLICT DO UPDATE
       SET updated_at = iif((path, start_line, end_line) IS (?3, ?4, ?5), updated_at, ?6), path = ?3, start_line = ?4, end_line = ?5, seen_at = ?6`,
      userId,
      tab,
      selection.path,
      selection.startLine,
      selection.endLine,
      Date.now(),
    );
  }

  /** A user's open editors, with the most recently used first. */
  of(userId: string): z.output<typeof openEditor>[] {
    const query = `SELECT path, start_line AS startLine, end_line AS endLine, updated_at AS updatedAt FROM editors
                   WHERE user_id = ? AND seen_at >= ? ORDER BY updated_at DESC LIMIT ?`;
    return this.database
      .all<Selection & { updatedAt: number }>(query, userId, Date.now() - LIFE, MAX_TABS)
      .map(({ path, startLine, endLine, updatedAt }) => ({
        path,
        selection: startLine === null ? null : { startLine, endLine: endLine ?? startLine },
        updatedAt: isoTime(updatedAt),
      }));
  }

  clear(): void {
    this.database.run("DELETE FROM editors");
  }
}
