import { CallError, unwrap } from "../../shared/base/errors.ts";
import { organizationOf, workspaceOf } from "../../shared/call/env.ts";
import { invoke } from "../../shared/call/invoke.ts";
import { requireOrganization } from "../../shared/call/organizations.ts";
import { serveAction } from "../../shared/edge/http/api-call.ts";
import { callerOf, type EdgeContext, edgeHandler } from "../../shared/edge/http/edge.ts";
import { LINK_ROUTE } from "../../shared/jobs/protocol/messages.ts";
import { RUNTIME_ROUTE } from "../../shared/runtime/protocol.ts";
import { joinRuntime, runnerActions } from "../internal/runner.ts";

function requireUpgrade(c: EdgeContext): void {
  if (c.req.header("upgrade")?.toLowerCase() === "websocket") return;
  throw new CallError(
    "INVALID_ARGUMENT",
    "This route is a WebSocket. Let any proxy on the way pass upgrades.",
  );
}

/** A WebSocket cannot pass through RPC, so the upgrade goes to the object's `fetch`. */
const upgrade = (c: EdgeContext, headers: Record<string, string>) =>
  new Request(c.req.url, { headers: { upgrade: "websocket", ...headers } });

export const runnerRoutes = edgeHandler()
  .get(LINK_ROUTE, async (c) => {
    const { env, credential } = callerOf(c, "runner");
    requireUpgrade(c);
    await requireOrganization(env, credential.organizationId);
    return organizationOf(env, credential.organizationId).fetch(
      upgrade(c, { "token-hash": credential.tokenHash }),
    );
  })

  .get(RUNTIME_ROUTE, async (c) => {
    const caller = callerOf(c, "runner");
    requireUpgrade(c);
    const [projectId, leaseId = ""] = [c.req.query("projectId"), c.req.query("leaseId")];
    const admitted = unwrap(await invoke(caller, joinRuntime, { projectId, leaseId }));
    return workspaceOf(c.env, caller.credential.organizationId, String(admitted.projectId)).fetch(
      upgrade(c, { lease: leaseId }),
    );
  });

for (const action of runnerActions)
  runnerRoutes.all(`/${action.name.replace(".", "/")}`, (c) => serveAction(c, action, "runner"));
