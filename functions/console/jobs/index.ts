import { consoleHandler } from "../ui/app.tsx";
import { artifactPages } from "./artifact.ts";
import { jobPages } from "./job.tsx";
import { jobListPage } from "./list.tsx";
import { logPage } from "./log.tsx";
import { startPages } from "./start.tsx";

export const jobsTab = consoleHandler();

// `jobs/new` must come before `jobs/:jobId`, which also matches it.
for (const pages of [jobListPage, startPages, jobPages, logPage, artifactPages]) jobsTab.route("/", pages);
