// Which runner holds which project's runtime, as the Organization knows it.
import { nothing, type OrganizationFeature, type Store } from "../call/feature.ts";

export function openRuntimeLeases({ database }: Store) {
  const runtimeLeases = {
    /** A project has one runtime, so a new lease replaces the last. */
    give: (projectId: string, leaseId: string, runnerId: string) =>
      database.replace("runtime_leases", projectId, leaseId, runnerId),
    holder(projectId: string, leaseId: string): string | undefined {
      const query = "SELECT runner_id AS id FROM runtime_leases WHERE project_id = ? AND lease_id = ?";
      return database.find<{ id: string }>(query, projectId, leaseId)?.id;
    },
  };
  return {
    modules: { runtimeLeases },
    timers: {},
    restore: () => database.run("DELETE FROM runtime_leases"),
    deleteProject: nothing,
  } satisfies OrganizationFeature;
}
