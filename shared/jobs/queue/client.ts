import { type Env, organizationOf } from "../../call/env.ts";
import { ask } from "../../call/procedure.ts";
import type { JobQueue } from "../protocol/terms.ts";
import { engineVersions, jobTerms, reportJob, reserveCredits, wipeBuilds } from "./procedures.ts";

/** A workspace's way to its Organization's queue. */
export const organizationQueue = (env: Env): JobQueue => ({
  terms: (id, projectId, requestId) => ask(organizationOf(env, id), jobTerms, projectId, requestId),
  versions: (id, projectId, requestId) => ask(organizationOf(env, id), engineVersions, projectId, requestId),
  reserve: (id, reservation, policyVersion, requestId) =>
    ask(organizationOf(env, id), reserveCredits, { reservation, policyVersion }, requestId),
  report: (id, report) => ask(organizationOf(env, id), reportJob, report),
  wipeBuilds: (id, projectId) => ask(organizationOf(env, id), wipeBuilds, projectId),
});
