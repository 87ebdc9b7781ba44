// The two actions of a run that are not tools. No caller can name them.
import { z } from "zod";
import { unwrap } from "../../shared/base/errors.ts";
import { uuid } from "../../shared/base/fields.ts";
import type { Action, ActionAt } from "../../shared/call/action.ts";
import { invoke } from "../../shared/call/invoke.ts";
import { Arguments } from "../../shared/call/validation.ts";
import { defineStep, since } from "../../shared/edge/actions/internal.ts";
import { commitId } from "../../shared/git/objects/names.ts";
import { hookCaller } from "../../shared/hooks/inbound/hooks.ts";
import { commitStatus, postCommitStatus } from "../../shared/providers/commit-status.ts";
import { remoteAccess } from "../../shared/providers/remote-access.ts";

/** Gives the guard's record when a delivery arrives, and later refuses if that has changed. */
export const passGuard = defineStep({
  name: "hooks.guard",
  opensWith: "jobs.submit",
  role: "owner",
  input: { since: since.optional() },
  output: z.object({ since }),
  run(args, { workspace: { guard } }) {
    if (args.since) guard.checkUnchanged(args.since);
    const { generation, changes } = guard.read();
    return { since: { generation, changes } };
  },
});

const report = z.object({ since, commit: commitId, status: commitStatus });

export const sendStatus: ActionAt<"project"> = {
  name: "hooks.status",
  home: "project",
  role: "owner",
  effect: "external",
  doors: ["tools"],
  opensWith: "git.transfer",
  arguments: new Arguments({ projectId: uuid, ...report.shape }),
  async prepare(args, { organization: { providers, sources }, connection, project, principal, call, env }) {
    const { since: began, commit, status } = report.parse(args);
    const { provider, fullName } = await remoteAccess(
      {
        source: () => sources.get(project.projectId).source,
        sessionAt: (name) => providers.of(connection, name),
      },
      { operation: "fetch" },
    );
    // The guard lives in the workspace, and is asked last, just before the status leaves.
    const caller = hookCaller(env, principal.organizationId, connection.id, call.origin);
    unwrap(await invoke(caller, passGuard, { since: began }, { recheck: true }));
    await postCommitStatus(providers.of(connection, provider), fullName, commit, status);
  },
  run: () => ({}),
};

export const inboundSteps: Action[] = [passGuard, sendStatus];
