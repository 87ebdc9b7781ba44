import type { Emit } from "../call/events.ts";
import type { Store, WorkspaceFeature } from "../call/feature.ts";
import type { Diagnostics } from "../diagnostics/diagnostics.ts";
import type { Blobs } from "../storage/blobs.ts";
import { Artifacts } from "./artifacts.ts";
import { Estimates } from "./estimates.ts";
import { Jobs, type JobTask } from "./jobs.ts";
import { Leases } from "./leases.ts";
import type { JobQueue } from "./protocol/terms.ts";
import { Results } from "./results.ts";

type Parts = Store<JobTask> & { blobs: Blobs; diagnostics: Diagnostics; emit: Emit; queue: JobQueue };

export function openJobs({ database, timers, blobs, diagnostics, emit, queue }: Parts) {
  const jobs = new Jobs(database, timers, blobs, emit);
  const leases = new Leases(database, timers, jobs, blobs);
  const estimates = new Estimates(database);
  const [results, artifacts] = [new Results(database, diagnostics), new Artifacts(database, blobs)];
  return {
    modules: { queue, jobs, leases, estimates, results, artifacts },
    timers: {
      reportJob: (subject) => jobs.report(queue, subject),
      checkJob: (ticket) => leases.check(ticket),
      expireJobs: () => jobs.expire(),
      wipeBuilds(subject) {
        const [organizationId = "", projectId = ""] = subject.split(" ");
        return queue.wipeBuilds(organizationId, projectId);
      },
    },
    contentTables: ["job_blobs"],
    reset: () => [estimates, jobs].forEach((module) => module.clear()),
    protect() {
      jobs.cancelAll("The project was put under NDA protection.");
      jobs.wipeBuildsSoon();
    },
    // After a restore or a deletion, the Organization itself has the builds wiped.
    restore() {
      estimates.clear();
      jobs.cancelAll("The project was restored from a backup.");
    },
    delete() {
      jobs.cancelAll("The project was deleted.");
      return jobs.reportUnsettled(queue);
    },
  } satisfies WorkspaceFeature<JobTask>;
}

export type JobModules = ReturnType<typeof openJobs>["modules"];
