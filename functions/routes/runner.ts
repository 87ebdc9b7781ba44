import { requireFounded } from "../../shared/directory/founded.ts";
import { organizationOf } from "../../shared/env.ts";
import { CallError } from "../../shared/errors.ts";
import { serveAction } from "../../shared/http/api-call.ts";
import { callerOf, edgeHandler } from "../../shared/http/edge.ts";
import { LINK_ROUTE } from "../../shared/runner/messages.ts";
import { runnerSteps } from "../../shared/runner/steps.ts";

export const runner = edgeHandler().get(LINK_ROUTE, async (c) => {
  const { env, credential } = callerOf(c, "runner");
  if (c.req.header("upgrade")?.toLowerCase() !== "websocket") {
    throw new CallError(
      "INVALID_ARGUMENT",
      "This route is a WebSocket. Let any proxy on the way pass upgrades.",
    );
  }
  await requireFounded(env, credential.organizationId);
  // A WebSocket cannot pass through RPC.
  const headers = { upgrade: "websocket", "token-hash": credential.tokenHash };
  return organizationOf(env, credential.organizationId).fetch(new Request(c.req.url, { headers }));
});

for (const step of runnerSteps)
  runner.all(`/${step.name.replace(".", "/")}`, (c) => serveAction(c, step, "runner"));
