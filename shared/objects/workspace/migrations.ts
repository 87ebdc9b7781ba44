import { AUDIT_OUTBOX, GUARD, PROJECT_LOCK, RECEIPTS, REVIEW_LOCK } from "../../call/tables.ts";
import { CHANGES } from "../../changes/tables.ts";
import { DIAGNOSTICS } from "../../diagnostics/tables.ts";
import { REVIEWS } from "../../drafts/review/tables.ts";
import { DRAFT_HISTORY, DRAFTS } from "../../drafts/store/tables.ts";
import { FILES } from "../../files/tables.ts";
import { DELTAS, GIT } from "../../git/store/tables.ts";
import { SUBSCRIPTION_PAUSES, SUBSCRIPTIONS } from "../../hooks/outbound/tables.ts";
import { JOB_CACHE, JOBS, OUTCOMES, WAVEFORMS } from "../../jobs/tables.ts";
import { RUNTIME } from "../../runtime/tables.ts";
import { BLOBS, TIMERS } from "../../storage/tables.ts";
import { TEST_RUNS } from "../../tests/tables.ts";

/** A released migration is never edited. A change to a table is a new entry at the end. */
export const WORKSPACE_MIGRATIONS = [
  GUARD + BLOBS + FILES + AUDIT_OUTBOX + TIMERS + RECEIPTS,
  DIAGNOSTICS,
  JOBS,
  GIT,
  SUBSCRIPTIONS,
  RUNTIME,
  OUTCOMES,
  CHANGES,
  DELTAS,
  JOB_CACHE + TEST_RUNS,
  WAVEFORMS,
  DRAFTS + REVIEWS + REVIEW_LOCK,
  PROJECT_LOCK,
  DRAFT_HISTORY,
  SUBSCRIPTION_PAUSES,
];
