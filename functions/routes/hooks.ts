import { CallError } from "../../shared/base/errors.ts";
import { formatBytes, MiB } from "../../shared/base/limits.ts";
import { organizationOf } from "../../shared/call/env.ts";
import { organizationExists } from "../../shared/call/organizations.ts";
import { ask } from "../../shared/call/procedure.ts";
import { readBody } from "../../shared/edge/http/body.ts";
import {
  checkedOrigin,
  edgeHandler,
  methodNotAllowed,
  replyHeaders,
  requestIdOf,
} from "../../shared/edge/http/edge.ts";
import { limitPublicRate } from "../../shared/edge/http/public-rate.ts";
import { decryptHookSecret } from "../../shared/hooks/inbound/hooks.ts";
import { readPayload } from "../../shared/hooks/inbound/payloads.ts";
import { getHookSecret, receiveDelivery } from "../../shared/hooks/inbound/procedures.ts";
import { noSuchHook, readHookId } from "../../shared/hooks/inbound/settings.ts";
import { VERIFIERS } from "../../shared/hooks/inbound/signatures.ts";

const MAX_PAYLOAD_BYTES = 5 * MiB;

function withPayloadAdvice(error: unknown): never {
  if (!(error instanceof CallError)) throw error;
  const message = `A hook's payload can have ${formatBytes(MAX_PAYLOAD_BYTES)}. Nothing ran; the branch's next push also brings these commits.`;
  throw CallError.from({ ...error.failure, message });
}

export const hookRoutes = edgeHandler().all("/hooks/:hookId", async (c) => {
  if (c.req.method !== "POST") methodNotAllowed("POST");
  const [origin, requestId] = [checkedOrigin(c), requestIdOf(c)];
  const body = await readBody(c.req.raw, MAX_PAYLOAD_BYTES).catch(withPayloadAdvice);
  await limitPublicRate(c, "hook");
  const { organizationId, id } = readHookId(c.req.param("hookId"));
  if (!(await organizationExists(c.env, organizationId))) throw noSuchHook();

  const organization = organizationOf(c.env, organizationId);
  const lock = await ask(organization, getHookSecret, id, requestId);
  const { headers } = c.req.raw;
  const fingerprints = VERIFIERS[lock.signature](decryptHookSecret(c.env, id, lock), headers, body);
  const reading = readPayload(lock.signature, headers, body);
  const answer = await ask(
    organization,
    receiveDelivery,
    { id, reading, fingerprints, origin, requestId },
    requestId,
  );
  return Response.json(answer, { status: answer.runId ? 202 : 200, headers: replyHeaders(c) });
});
