// Of a payload, only a branch and a commit are read.
import { z } from "zod";
import { CallError } from "../../base/errors.ts";
import { isObject, type JsonObject, parseJson } from "../../base/json.ts";
import { decode } from "../../base/text.ts";
import { validate } from "../../call/validation.ts";
import { BRANCHES, branchName, commitId } from "../../git/objects/names.ts";
import { branchOrRef, type Signature } from "./settings.ts";

/** Without a branch, the hook's own or the current one is meant. Without a commit, that branch's newest. */
export const pushTarget = z.object({ branch: branchName.optional(), commit: commitId.optional() });
export type PushTarget = z.output<typeof pushTarget>;

export type ParsedPayload = { push: PushTarget } | { ignored: string };

const PING = { ignored: "The signature is right. A ping runs nothing." };
const NOT_A_PUSH = { ignored: "Only a push to a branch runs anything." };

const providerPush = z.object({ ref: z.string(), after: commitId });
const message = z.object({
  type: z.string(),
  data: z.object({ branch: branchOrRef.nullish(), commit: commitId.nullish() }).nullish(),
});

export function readPayload(signature: Signature, headers: Headers, body: Uint8Array): ParsedPayload {
  const payload = objectIn(decode(body));
  if (signature === "github") {
    const event = headers.get("x-github-event") ?? "push";
    if (event === "ping") return PING;
    return event === "push" ? readPush(payload) : NOT_A_PUSH;
  }
  // GitLab's own payloads also come with a Standard Webhooks signature.
  if (signature === "gitlab" || "object_kind" in payload)
    return (payload.object_kind ?? "push") === "push" ? readPush(payload) : NOT_A_PUSH;
  const { type, data } = validate(message, payload);
  return type === "ping"
    ? PING
    : { push: { branch: data?.branch ?? undefined, commit: data?.commit ?? undefined } };
}

function objectIn(text: string): JsonObject {
  // GitHub's default content type is a form with one field.
  const json = text.startsWith("payload=") ? (new URLSearchParams(text).get("payload") ?? "") : text;
  const payload = parseJson(json, "The payload");
  if (isObject(payload)) return payload;
  throw new CallError("INVALID_ARGUMENT", "The payload is not a JSON object. Send one.");
}

function readPush(payload: JsonObject): ParsedPayload {
  const { ref, after } = validate(providerPush, payload);
  if (!ref.startsWith(BRANCHES)) return NOT_A_PUSH;
  if (/^0+$/.test(after)) return { ignored: "A deleted branch runs nothing." };
  return { push: validate(pushTarget, { branch: ref.slice(BRANCHES.length), commit: after }) };
}
