import type { AccessModules } from "../access/feature.ts";
import { nothing, type OrganizationFeature } from "../call/feature.ts";
import { ProviderAccounts } from "./accounts.ts";
import { ProjectSources } from "./project-sources.ts";
import { SEALED_TOKENS } from "./tables.ts";
import { UserClients } from "./user-clients.ts";

export function openProviders({ database, env }: AccessModules) {
  const providerAccounts = new ProviderAccounts(database, env);
  return {
    modules: {
      providerAccounts,
      providers: new UserClients(providerAccounts, env),
      sources: new ProjectSources(database, env),
    },
    timers: {},
    sealed: [SEALED_TOKENS],
    restore: nothing,
    deleteProject: nothing,
  } satisfies OrganizationFeature;
}

export type ProviderModules = AccessModules & ReturnType<typeof openProviders>["modules"];
