import type { z } from "zod";
import { CallError, settle } from "../../shared/base/errors.ts";
import { isObject } from "../../shared/base/json.ts";
import { clip, nearestName } from "../../shared/base/text.ts";
import { deploymentSecret } from "../../shared/base/variables.ts";
import { publishedSchema } from "../../shared/call/json-schema.ts";
import { logCall } from "../../shared/call/log.ts";
import { sameSecret } from "../../shared/call/tokens.ts";
import type { AdminAction } from "../../shared/edge/actions/admin.ts";
import { bodyArguments, serveAction } from "../../shared/edge/http/api-call.ts";
import { readJsonBody } from "../../shared/edge/http/body.ts";
import {
  bearerOf,
  callerOf,
  checkedOrigin,
  edgeHandler,
  methodNotAllowed,
  reply,
  requestIdOf,
} from "../../shared/edge/http/edge.ts";
import { limitPublicRate } from "../../shared/edge/http/public-rate.ts";
import ai from "../admin/ai.ts";
import { exportAudit, exportPage } from "../admin/audit-export.ts";
import hooks from "../admin/hooks.ts";
import jobs from "../admin/jobs.ts";
import { backupRoutes, operatorRoutes } from "../admin/operator.ts";
import organization from "../admin/organization.ts";
import policy from "../admin/policy.ts";
import projects from "../admin/projects.ts";
import slack from "../admin/slack.ts";
import subscriptions from "../admin/subscriptions.ts";
import tokens from "../admin/tokens.ts";
import users from "../admin/users.ts";

export const adminActions: AdminAction[] = [
  ...users,
  ...tokens,
  ...policy,
  ...projects,
  ...hooks,
  ...organization,
  ...jobs,
  ...subscriptions,
  ...slack,
  ...ai,
];

export const adminRoutes = edgeHandler();

for (const action of adminActions)
  adminRoutes.all(`/admin/${action.path}`, (c) => serveAction(c, action, "admin"));

adminRoutes.all(`/admin/${exportPage.path}`, async (c) => {
  if (c.req.method !== "POST") methodNotAllowed("POST");
  const caller = callerOf(c, "admin");
  const args = (await bodyArguments(c)) ?? {};
  if (!isObject(args)) throw new CallError("INVALID_ARGUMENT", "The body must be a JSON object of filters.");
  return exportAudit(caller, args);
});

for (const command of [...operatorRoutes, ...backupRoutes]) {
  adminRoutes.all(`/admin/${command.path}`, async (c) => {
    if (c.req.method !== "POST") methodNotAllowed("POST");
    const request = { origin: checkedOrigin(c), requestId: requestIdOf(c) };
    await limitPublicRate(c, backupRoutes.includes(command) ? "transfer" : "operator");
    if (!sameSecret(bearerOf(c) ?? "", deploymentSecret(c.env))) {
      throw new CallError(
        "UNAUTHENTICATED",
        "This needs the deployment secret. Send it as `Authorization: Bearer SECRET`.",
      );
    }
    const [startedAt, { requestId }] = [Date.now(), request];
    const outcome = await settle(requestId, async () =>
      command.run((await readJsonBody(c.req.raw)) ?? {}, c.env, request),
    );
    logCall(c, { requestId, action: `admin.${command.path.replace("/", ".")}` }, startedAt, outcome.error);
    return reply(c, outcome);
  });
}

adminRoutes.get("/admin/operations", (c) => {
  const describe = (
    { path, description }: { path: string; description: string },
    input: z.ZodType,
    credential: string,
  ) => ({
    name: path,
    description,
    credential,
    inputSchema: publishedSchema(input, "input"),
  });
  return c.json({
    operations: [
      ...adminActions.map((action) => describe(action, action.arguments.schema, "admin")),
      ...operatorRoutes.map((command) => describe(command, command.input, "operator")),
    ],
  });
});

adminRoutes.all("/admin/*", (c) => {
  const path = c.req.path.slice("/admin/".length);
  const nearest = nearestName(
    path,
    [...adminActions, ...operatorRoutes].map((route) => route.path),
  );
  throw new CallError("NOT_FOUND", `There is no admin operation ${clip(path)}. Did you mean ${nearest}?`);
});
