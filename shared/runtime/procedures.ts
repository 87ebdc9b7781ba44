// What workspaces ask of their Organization about runtimes.
import { admitAgain } from "../access/admission.ts";
import { CallError } from "../base/errors.ts";
import type { Env } from "../call/env.ts";
import type { ChangeAuthor } from "../changes/author.ts";
import type { OrganizationModules } from "../objects/organization/modules.ts";
import type { Author } from "./protocol.ts";

export interface ShellUser {
  connectionId: string;
  author: ChangeAuthor;
}

export interface RuntimeStanding {
  /** Whether the lease's runner may still have the project's files. */
  serves: boolean;
  /** For each author asked about: who that is, or null if they may no longer use their tool. */
  users: (ShellUser | null)[];
  workspaceBytes: number | null;
}

/** Hands a lease to the runner with the most room. If there is none, it says why. */
export function offerRuntime(
  { runners }: OrganizationModules,
  projectId: string,
  leaseId: string,
): string | undefined {
  const serving = runners.connected().filter(({ runner }) => runners.mayServe(runner, projectId));
  const able = serving.filter(({ runtimes }) => runtimes !== undefined);
  const [best] = able.toSorted((a, b) => (b.runtimes ?? 0) - (a.runtimes ?? 0));
  if (best?.runtimes) {
    runners.giveRuntime(best, projectId, leaseId);
    return undefined;
  }
  if (best) return "Every runner holds as many runtimes as it may. Stop one, or start another runner.";
  if (serving.length > 0)
    return "No connected runner has a sandbox for terminals. Run `bondpad doctor` on a runner's machine.";
  const whose = runners.usesOwnRunners(projectId) ? "of this project's owners" : "of the organization's pool";
  return `No runner ${whose} is connected. Start one with \`bondpad runner\`.`;
}

export function runtimeStanding(
  organization: OrganizationModules,
  env: Env,
  projectId: string,
  leaseId: string,
  authors: Author[],
): RuntimeStanding {
  const { runners, policy } = organization;
  const runner = runners.working(runners.runtimeHolder(projectId, leaseId) ?? "");
  function userOf({ connectionId, tool }: Author): ShellUser | null {
    try {
      const { user, name } = admitAgain(organization, env, connectionId, tool, projectId);
      return {
        connectionId,
        author: { user: { id: user.userId, name: user.name, email: user.email }, via: name, tool },
      };
    } catch (error) {
      if (error instanceof CallError) return null;
      throw error;
    }
  }
  return {
    serves: runner !== undefined && runners.mayServe(runner, projectId),
    users: authors.map(userOf),
    workspaceBytes: policy.record().workspaceBytes,
  };
}
