import { accountPage } from "./account/account.tsx";
import { accountsPage } from "./account/accounts.tsx";
import { auditPage } from "./account/audit.tsx";
import { connectPage } from "./account/connect.tsx";
import { devicesPage } from "./account/devices.tsx";
import { organizationPage } from "./account/organization.tsx";
import { policyPage } from "./account/policy.tsx";
import { providersPage } from "./account/providers.tsx";
import { runnersPage } from "./account/runners.tsx";
import { usagePage } from "./account/usage.tsx";
import { aiPages } from "./ai/index.ts";
import { hooksOverview } from "./hooks/overview.tsx";
import { slackPage } from "./slack/connect-card.tsx";
import { consoleHandler } from "./ui/app.tsx";
import { secretSeenRoute } from "./ui/secret-page.tsx";

export const accountPages = consoleHandler();

for (const handler of [
  connectPage,
  devicesPage,
  providersPage,
  aiPages,
  slackPage,
  runnersPage,
  usagePage,
  accountsPage,
  accountPage,
  policyPage,
  secretSeenRoute,
  organizationPage,
  hooksOverview,
  auditPage,
])
  accountPages.route("/", handler);
