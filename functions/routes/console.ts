import { CallError } from "../../shared/base/errors.ts";
import type { Action } from "../../shared/call/action.ts";
import { accountPages } from "../console/account-pages.ts";
import { listSoleOwnerships } from "../console/account/account-forms.ts";
import { readJobCoverage } from "../console/jobs/coverage.tsx";
import { findTarget, listOtherRuns } from "../console/jobs/other-runs.ts";
import { findHookRun } from "../console/jobs/started-by.tsx";
import { projectPages } from "../console/project-pages.ts";
import { drawHierarchy } from "../console/projects/hierarchy.tsx";
import { reportEditor } from "../console/projects/presence.tsx";
import { listRtlChoices } from "../console/projects/rtl-choices.ts";
import { signInPages } from "../console/sign-in.tsx";
import { installPages } from "../console/slack/install.tsx";
import { assets, serveAssets } from "../console/styles/stylesheet.ts";
import { priceTests } from "../console/tests/start.tsx";
import { consoleHandler } from "../console/ui/app.tsx";
import { pageHeaders } from "../console/ui/headers.ts";
import { liveScript } from "../console/ui/live.tsx";
import { viewerAssets } from "../console/waves/page.tsx";
import { openJobSource } from "../console/waves/source.tsx";
import { showChange } from "../internal/changes.ts";
import { draftActions } from "../internal/drafts.ts";
import { uncommittedActions } from "../internal/uncommitted.ts";

export const consoleRoutes = consoleHandler()
  .get("/", (c) => c.redirect("/console"))
  // The pattern also matches /console itself.
  .use("/console/*", pageHeaders)
  .get("/console/", (c) => c.redirect("/console"))
  .route("/", assets)
  .route("/", serveAssets(liveScript))
  .route("/", viewerAssets)
  .route("/", signInPages)
  .route("/", projectPages)
  .route("/", accountPages)
  .route("/", installPages)
  .all("/console/*", () => {
    throw new CallError("NOT_FOUND", "The console has no such page. Check the address.");
  });

/** The internal actions that pages define, for the catalog. */
export const consoleActions: Action[] = [
  listSoleOwnerships,
  ...draftActions,
  drawHierarchy,
  findHookRun,
  findTarget,
  listOtherRuns,
  listRtlChoices,
  openJobSource,
  readJobCoverage,
  priceTests,
  reportEditor,
  showChange,
  ...uncommittedActions,
];
