import {
  ACCOUNTS_AND_PROJECTS,
  AUDIT_DETAIL,
  CONSENTS,
  MEMBERS_AND_AUDIT,
  PROJECT_LOCKS,
  REQUIRED_REVIEW,
  SINGLE_SIGN_ON,
  TRUSTED_EMAILS,
} from "../../access/tables.ts";
import { AI, AI_ANSWERS } from "../../ai/tables.ts";
import { RECEIPTS } from "../../call/tables.ts";
import { INBOUND_HOOKS } from "../../hooks/inbound/tables.ts";
import { LEDGER } from "../../jobs/queue/tables.ts";
import { GIT_PROVIDERS, PROJECT_SOURCES } from "../../providers/tables.ts";
import { RUNTIME_LEASES } from "../../runtime/tables.ts";
import { SLACK } from "../../slack/tables.ts";
import { RECORDS, TIMERS } from "../../storage/tables.ts";

/** A released migration is never edited. A change to a table is a new entry at the end. */
export const ORGANIZATION_MIGRATIONS = [
  ACCOUNTS_AND_PROJECTS + PROJECT_SOURCES + MEMBERS_AND_AUDIT + TIMERS + RECEIPTS,
  SINGLE_SIGN_ON + RECORDS,
  LEDGER,
  GIT_PROVIDERS,
  INBOUND_HOOKS,
  SLACK,
  RUNTIME_LEASES,
  AI,
  REQUIRED_REVIEW,
  CONSENTS,
  PROJECT_LOCKS + AUDIT_DETAIL,
  TRUSTED_EMAILS + AI_ANSWERS,
];
