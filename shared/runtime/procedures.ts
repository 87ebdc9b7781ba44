// What workspaces ask of their Organization about runtimes.
import { admitAgain } from "../access/admission.ts";
import { CallError } from "../base/errors.ts";
import type { ChangeAuthor } from "../changes/author.ts";
import type { QueueModules } from "../jobs/queue/feature.ts";
import { sendToRunner } from "../jobs/queue/runners.ts";
import type { openRuntimeLeases } from "./leases.ts";
import type { ShellAuthor } from "./protocol.ts";

type Modules = QueueModules & ReturnType<typeof openRuntimeLeases>["modules"];
type Lease = { projectId: string; id: string };

export interface ShellUser {
  connectionId: string;
  author: ChangeAuthor;
}

/** Hands a lease to the runner with the most room. If there is none, it says why. */
export function offerRuntime({ runners, runtimeLeases }: Modules, { projectId, id }: Lease) {
  const serving = runners.serving(projectId);
  const able = serving.filter(({ runtimes }) => runtimes !== undefined);
  const [best] = able.toSorted((a, b) => (b.runtimes ?? 0) - (a.runtimes ?? 0));
  if (best?.runtimes) {
    runtimeLeases.give(projectId, id, best.runner.id);
    return sendToRunner(best.socket, { type: "runtime", projectId, leaseId: id });
  }
  if (best) return "Every runner holds as many runtimes as it may. Stop one, or start another runner.";
  if (serving.length > 0)
    return "No connected runner has a sandbox for terminals. Run `bondpad doctor` on a runner's machine.";
  const whose = runners.usesOwnRunners(projectId) ? "of this project's owners" : "of the organization's pool";
  return `No runner ${whose} is connected. Start one with \`bondpad runner\`.`;
}

export function runtimeAccess(
  organization: Modules,
  { projectId, id, authors }: Lease & { authors: ShellAuthor[] },
) {
  const { runners, runtimeLeases, policy } = organization;
  const runner = runners.working(runtimeLeases.holder(projectId, id) ?? "");
  return {
    /** Whether the lease's runner may still have the project's files. */
    serves: runner !== undefined && runners.mayServe(runner, projectId),
    users: authors.map((author) => userOf(organization, projectId, author)),
    workspaceBytes: policy.record().workspaceBytes,
  };
}

/** The user behind a shell, or null if they may no longer use its tool. Under required review nobody may. */
function userOf(
  organization: Modules,
  projectId: string,
  { connectionId, tool }: ShellAuthor,
): ShellUser | null {
  try {
    const { user, name } = admitAgain(organization, connectionId, tool, projectId);
    if (organization.projects.asSeenBy(user.userId, projectId)?.reviewRequired) return null;
    return {
      connectionId,
      author: { user: { id: user.userId, name: user.name, email: user.email }, via: name, tool },
    };
  } catch (error) {
    if (error instanceof CallError) return null;
    throw error;
  }
}
