// The operator's operations. They take the deployment secret, since no account may exist yet.
import { z } from "zod";
import type { OperatorRequest, OwnerAccess } from "../../shared/call.ts";
import { noteFounded } from "../../shared/directory/founded.ts";
import { type Env, organizationOf } from "../../shared/env.ts";
import type { Outcome } from "../../shared/errors.ts";
import { label, uuid } from "../../shared/fields.ts";
import { email } from "../../shared/organization/accounts.ts";
import { validate } from "../../shared/validation.ts";

export interface OperatorOperation {
  path: string;
  description: string;
  input: z.ZodObject;
  run(sent: unknown, env: Env, request: OperatorRequest): Promise<Outcome<OwnerAccess>>;
}

const founding = z.strictObject({ name: label(100), ownerEmail: email, ownerName: label(100) });

const create: OperatorOperation = {
  path: "organizations/create",
  description: "Create an organization and its owner, and get the owner's admin token.",
  input: founding,
  async run(sent, env, request) {
    const details = { organizationId: crypto.randomUUID(), ...validate(founding, sent) };
    await noteFounded(env, details.organizationId);
    return organizationOf(env, details.organizationId).found(details, request);
  },
};

const recovery = z.strictObject({ organizationId: uuid, email: email.optional() });

const recover: OperatorOperation = {
  path: "organizations/recover",
  description: "Get a new admin token for an organization's first owner, or for the owner with this email.",
  input: recovery,
  run(sent, env, request) {
    const args = validate(recovery, sent);
    return organizationOf(env, args.organizationId).recover(args.email, request);
  },
};

export default [create, recover];
