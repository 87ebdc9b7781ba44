import { z } from "zod";
import { CallError } from "../base/errors.ts";
import { isoTime } from "../base/text.ts";
import { Tables } from "../storage/module.ts";

const MAX_OPEN = 4;
/** Ended terminals whose output a runner still keeps. */
const MAX_EXITED = 8;
const MAX_REMEMBERED = 1000;

export const listedTerminal = z.object({
  terminalId: z.string(),
  name: z.string(),
  cols: z.int(),
  rows: z.int(),
  state: z.enum(["open", "exited"]),
  exitCode: z.int().nullable(),
  openedAt: z.string(),
});

type Terminal = Omit<z.output<typeof listedTerminal>, "state" | "openedAt"> & {
  state: "open" | "exited" | "closed";
  connectionId: string;
  openedAt: number;
};

const TERMINALS = `SELECT id AS terminalId, connection_id AS connectionId, name, cols, rows, state,
                          exit_code AS exitCode, opened_at AS openedAt FROM terminals`;

export const terminalClosed = (): CallError =>
  new CallError("TERMINAL_CLOSED", "This terminal has ended, and its ID is not used again. Open another.");

/** Which connection owns each terminal. A terminal's process and output are on the runner. */
export class Terminals extends Tables {
  add(connectionId: string, { name, cols, rows }: Pick<Terminal, "name" | "cols" | "rows">): string {
    if (this.live().filter(({ state }) => state === "open").length >= MAX_OPEN) {
      const message = `This project has ${MAX_OPEN} terminals open, perhaps other people's. Close one, or use terminals.run.`;
      throw new CallError("TERMINAL_LIMIT_EXCEEDED", message, { limit: MAX_OPEN });
    }
    const id = crypto.randomUUID();
    const query =
      "INSERT INTO terminals (id, connection_id, name, cols, rows, opened_at) VALUES (?, ?, ?, ?, ?, ?)";
    this.database.run(query, id, connectionId, name, cols, rows, Date.now());
    this.database.run(
      "DELETE FROM terminals WHERE state = 'closed' AND number <= last_insert_rowid() - ?",
      MAX_REMEMBERED,
    );
    return id;
  }

  /** Finds one of a connection's own terminals. Another connection's is reported as not found. */
  own(connectionId: string, id: string, needed: "open" | "readable"): Terminal {
    const terminal = this.database.find<Terminal>(
      `${TERMINALS} WHERE id = ? AND connection_id = ?`,
      id,
      connectionId,
    );
    if (!terminal)
      throw new CallError(
        "NOT_FOUND",
        "This connection has no such terminal. terminals.list shows those it has.",
      );
    if (terminal.state === "closed" || (needed === "open" && terminal.state === "exited"))
      throw terminalClosed();
    return terminal;
  }

  live(): Terminal[] {
    return this.database.all<Terminal>(`${TERMINALS} WHERE state != 'closed' ORDER BY number`);
  }

  list(own: string): z.output<typeof listedTerminal>[] {
    return this.live().flatMap(({ connectionId, state, openedAt, ...terminal }) =>
      connectionId === own && state !== "closed" ? { ...terminal, state, openedAt: isoTime(openedAt) } : [],
    );
  }

  resize(id: string, cols: number, rows: number): void {
    this.database.run("UPDATE terminals SET cols = ?, rows = ? WHERE id = ?", cols, rows, id);
  }

  exited(id: string, exitCode: number): void {
    this.database.run(
      "UPDATE terminals SET state = 'exited', exit_code = ? WHERE id = ? AND state = 'open'",
      exitCode,
      id,
    );
    const exited = this.live().filter(({ state }) => state === "exited");
    for (const { terminalId } of exited.slice(0, -MAX_EXITED)) this.close(terminalId);
  }

  /** Closes a terminal, or without an ID all of them. */
  close(id?: string): void {
    this.database.run(
      "UPDATE terminals SET state = 'closed' WHERE id = coalesce(?, id) AND state != 'closed'",
      id ?? null,
    );
  }

  clear(): void {
    this.database.run("DELETE FROM terminals");
  }
}
