import { z } from "zod";
import { estimateStale } from "../base/errors.ts";
import { MINUTE } from "../base/limits.ts";
import { Tables } from "../storage/module.ts";
import { ENGINE_NAMES, KIND_NAMES } from "./kinds/index.ts";
import { design, jobDiagnostic } from "./protocol/plan.ts";

const LIFE = 15 * MINUTE;
const MAX_KEPT = 200;

export const jobOffer = z.object({ offerId: z.string(), engine: z.enum(ENGINE_NAMES), credits: z.int() });

const estimate = z.object({
  operation: z.enum(KIND_NAMES),
  design,
  paths: z.array(z.string()),
  notes: z.array(jobDiagnostic),
  offers: z.array(jobOffer),
  manifestVersion: z.string(),
  /** Set if the files are a commit's, and not the saved ones. */
  commit: z.string().optional(),
  /** Set if they are a draft's, or its base's. */
  inDraft: z.object({ draft: z.string(), ref: z.string().optional() }).optional(),
  /** In a draft, the request as JSON and the policy's limit on a bundle, by which its job becomes a check. */
  asked: z.object({ request: z.string(), bundleBytes: z.int() }).optional(),
  /** A hash of the `rtl` settings. */
  rtlVersion: z.string(),
  policy: z.object({ id: z.string(), version: z.int(), timeoutSeconds: z.int() }),
});
export type Estimate = z.output<typeof estimate>;

/** What each recent estimate chose and offered, so that a submitted job is exactly the one that was reviewed. */
export class Estimates extends Tables {
  add(made: Estimate) {
    const [estimateId, expiresAt] = [crypto.randomUUID(), Date.now() + LIFE];
    this.database.transaction(() => {
      this.database.run(
        "INSERT INTO estimates (id, json, expires_at) VALUES (?, ?, ?)",
        estimateId,
        JSON.stringify(made),
        expiresAt,
      );
      this.database.run(
        "DELETE FROM estimates WHERE expires_at <= ? OR number <= last_insert_rowid() - ?",
        Date.now(),
        MAX_KEPT,
      );
    });
    return { estimateId, expiresAt: new Date(expiresAt).toISOString() };
  }

  get(id: string): Estimate {
    const stored = this.database.find<{ json: string }>(
      "SELECT json FROM estimates WHERE id = ? AND expires_at > ?",
      id,
      Date.now(),
    );
    if (!stored) throw estimateStale("This estimate has expired, or is not of this project.");
    return estimate.parse(JSON.parse(stored.json));
  }

  clear(): void {
    this.database.run("DELETE FROM estimates");
  }
}
