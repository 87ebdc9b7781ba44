import { activityChangePage } from "./activity/change.tsx";
import { activityPages } from "./activity/list.tsx";
import { draftListPage } from "./drafts/list.tsx";
import { reviewPages } from "./drafts/page.tsx";
import { gitChangesPages } from "./git/changes.tsx";
import { commitPages } from "./git/commit.tsx";
import { historyPages } from "./git/history.tsx";
import { hooksTab } from "./hooks/index.tsx";
import { jobsTab } from "./jobs/index.ts";
import { diagnosticPages } from "./projects/diagnostics.tsx";
import { filePages } from "./projects/files.tsx";
import { hierarchyPages } from "./projects/hierarchy.tsx";
import { listPages } from "./projects/list.tsx";
import { memberPages } from "./projects/members.tsx";
import { presenceRoutes } from "./projects/presence.tsx";
import { searchPages } from "./projects/search.tsx";
import { settingsPages } from "./projects/settings.tsx";
import { runPages } from "./tests/run.tsx";
import { startTestsPage } from "./tests/start.tsx";
import { targetPages } from "./tests/targets.tsx";
import { consoleHandler } from "./ui/app.tsx";
import { homeUrl, projectOf } from "./ui/project.tsx";
import { viewerPages } from "./waves/page.tsx";
import { sourcePage } from "./waves/source.tsx";
import { viewerTools } from "./waves/tools.ts";

const PROJECT = "/console/projects/:projectId";

export const projectPages = consoleHandler()
  .route("/", listPages)
  .get("/console/projects", (c) => c.redirect("/console"))
  .get(PROJECT, async (c) => c.redirect(homeUrl(await projectOf(c))));
for (const pages of [
  filePages,
  searchPages,
  activityPages,
  activityChangePage,
  draftListPage,
  reviewPages,
  gitChangesPages,
  historyPages,
  commitPages,
  hierarchyPages,
  diagnosticPages,
  targetPages,
  startTestsPage,
  runPages,
  jobsTab,
  viewerPages,
  viewerTools,
  sourcePage,
  presenceRoutes,
  memberPages,
  hooksTab,
  settingsPages,
]) {
  projectPages.route(PROJECT, pages);
}
