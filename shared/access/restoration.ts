import { z } from "zod";
import { beingRestored } from "../storage/database.ts";
import { restoreReplaced } from "../storage/load.ts";
import type { Records } from "../storage/records.ts";

const KEY = "restoration";
const stored = z.object({ restoreId: z.string(), awaited: z.array(z.string()) });

/** The projects that a restore has yet to bring back. Until it ends, nobody can sign in or be given a token. */
export class Restoration {
  readonly #records: Records;

  constructor(records: Records) {
    this.#records = records;
  }

  requireNone(): void {
    if (this.#records.get(KEY) !== null) throw beingRestored();
  }

  awaited(restoreId: string): string[] {
    const state = stored.safeParse(JSON.parse(this.#records.get(KEY) ?? "null")).data;
    if (state?.restoreId !== restoreId) throw restoreReplaced();
    return state.awaited;
  }

  markRestored(restoreId: string, projectId: string): void {
    const others = this.awaited(restoreId).filter((id) => id !== projectId);
    this.setAwaited(restoreId, others);
  }

  setAwaited(restoreId: string, awaited: string[]): void {
    this.#records.put({ key: KEY, value: JSON.stringify({ restoreId, awaited }), expiresAt: null });
  }

  end(): void {
    this.#records.delete(KEY);
  }
}
