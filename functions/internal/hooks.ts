// The two actions of a hook run that are not tools. No caller can name them.
import { z } from "zod";
import { unwrap } from "../../shared/base/errors.ts";
import { uuid } from "../../shared/base/fields.ts";
import type { Action } from "../../shared/call/action.ts";
import { since } from "../../shared/call/guard.ts";
import { invoke } from "../../shared/call/invoke.ts";
import { Arguments } from "../../shared/call/validation.ts";
import type { ProjectContext } from "../../shared/edge/actions/contexts.ts";
import { commitId } from "../../shared/git/objects/names.ts";
import { hookCaller } from "../../shared/hooks/inbound/hooks.ts";
import { commitStatus, postCommitStatus } from "../../shared/providers/commit-status.ts";
import { remoteAccess } from "../../shared/providers/remote-access.ts";
import { defineGuardCheck } from "./guard.ts";

const checkGuard = defineGuardCheck("hooks.guard", "jobs.submit", "owner");

const report = z.object({ since, commit: commitId, status: commitStatus });

const sendStatus: Action<ProjectContext> = {
  name: "hooks.status",
  home: "project",
  role: "owner",
  effect: "external",
  doors: ["tools"],
  opensWith: "git.transfer",
  arguments: new Arguments({ projectId: uuid, ...report.shape }),
  async prepare(args, { organization, connection, project, principal, call, env }) {
    const { since: began, commit, status } = report.parse(args);
    const { provider, fullName } = await remoteAccess(
      { organization, connection, ...project },
      { operation: "fetch" },
    );
    // The guard lives in the workspace, and is asked last, just before the status leaves.
    const caller = hookCaller(env, principal.organizationId, connection.id, call.origin);
    unwrap(await invoke(caller, checkGuard, { since: began }, { recheck: true }));
    await postCommitStatus(organization.providers.of(connection, provider), fullName, commit, status);
  },
  run: () => ({}),
};

export const hookActions: Action[] = [checkGuard, sendStatus];
