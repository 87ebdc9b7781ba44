import { Catalog } from "../shared/call/catalog.ts";
import { edgeHandler } from "../shared/edge/http/edge.ts";
import type { ToolGroup } from "../shared/edge/http/group.ts";
import { aiKeyActions } from "./admin/ai.ts";
import { exportPage } from "./admin/audit-export.ts";
import { findProtected } from "./admin/projects.ts";
import providerActions from "./admin/providers.ts";
import sessionActions from "./admin/sessions.ts";
import { beginInstalling, installWithCode } from "./admin/slack.ts";
import slackLinkActions from "./admin/slack-links.ts";
import { consentPages } from "./console/consent.tsx";
import { slackLinkPage } from "./console/slack/link.tsx";
import { allForms } from "./console/ui/define-form.tsx";
import { downloadActions } from "./internal/downloads.ts";
import { remoteActions } from "./internal/git-remote.ts";
import { stillAllowed } from "./internal/guard.ts";
import { hookActions } from "./internal/hooks.ts";
import { jobOwnership } from "./internal/jobs.ts";
import { joinRuntime, runnerActions } from "./internal/runner.ts";
import { rankProject } from "./internal/search.ts";
import { slackActions } from "./internal/slack.ts";
import { testActions } from "./internal/tests.ts";
import { adminActions, adminRoutes } from "./routes/admin.ts";
import { apiRoutes } from "./routes/api.ts";
import { consoleActions, consoleRoutes } from "./routes/console.ts";
import { downloadRoutes } from "./routes/downloads.ts";
import { gitRoutes } from "./routes/git/index.ts";
import { hookRoutes } from "./routes/hooks.ts";
import { mcpRoutes } from "./routes/mcp.ts";
import { oauthRoutes } from "./routes/oauth.ts";
import { runnerRoutes } from "./routes/runner.ts";
import { slackRoutes } from "./routes/slack/index.ts";

/** Mounts tool groups beside the other ways in, and gathers the catalog that the Durable Objects share. */
export function createGateway(groups: ToolGroup[]) {
  const catalog = new Catalog(
    groups.flatMap((group) => group.tools),
    [
      ...adminActions,
      exportPage,
      findProtected,
      ...sessionActions,
      ...providerActions,
      ...aiKeyActions,
      ...slackLinkActions,
      beginInstalling,
      installWithCode,
      ...slackActions,
      ...consoleActions,
      ...downloadActions,
      ...remoteActions,
      rankProject,
      stillAllowed,
      ...runnerActions,
      joinRuntime,
      ...hookActions,
      ...testActions,
      jobOwnership,
    ],
    allForms,
  );
  const app = edgeHandler();
  // The API's own routes come last, since they answer for every tool that does not exist.
  for (const handler of [
    mcpRoutes(catalog),
    ...groups,
    downloadRoutes,
    gitRoutes,
    hookRoutes,
    adminRoutes,
    runnerRoutes,
    oauthRoutes,
    slackRoutes,
    consentPages(catalog),
    slackLinkPage,
    consoleRoutes,
    apiRoutes(catalog),
  ])
    app.route("/", handler);
  return { app, catalog };
}
