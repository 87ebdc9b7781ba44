// The operator's operations. They take the deployment secret, since no account may exist yet.
import pMap from "p-map";
import { z } from "zod";
import { unwrap } from "../../shared/base/errors.ts";
import { uuid } from "../../shared/base/fields.ts";
import type { JsonObject } from "../../shared/base/json.ts";
import { type Env, organizationOf } from "../../shared/call/env.ts";
import type { OperatorRequest } from "../../shared/call/messages.ts";
import { foundedIds, noteFounded } from "../../shared/call/organizations.ts";
import { validate } from "../../shared/call/validation.ts";
import {
  describe,
  found,
  founding,
  type OperatorStep,
  recover,
} from "../../shared/objects/organization/operator.ts";
import { transferSteps } from "../../shared/objects/organization/operator-commands.ts";
import { resealStep } from "../../shared/objects/organization/reseal.ts";
import { addCounts, sealCount } from "../../shared/storage/secrets.ts";

export interface OperatorOperation {
  path: string;
  input: z.ZodObject;
  run(sent: unknown, env: Env, request: OperatorRequest): Promise<JsonObject>;
}

const named = z.looseObject({ organizationId: uuid });
const nothing = z.strictObject({});

function take({ path }: OperatorStep, sent: unknown, env: Env, request: OperatorRequest) {
  const args = validate(named, sent);
  return organizationOf(env, args.organizationId).operate(path, args, request);
}

const asOperation = (step: OperatorStep): OperatorOperation => ({
  ...step,
  run: async (...call) => unwrap(await take(step, ...call)),
});

async function inEveryOrganization(step: OperatorStep, env: Env, request: OperatorRequest) {
  return pMap(
    await foundedIds(env),
    async (organizationId) => ({
      organizationId,
      outcome: await take(step, { organizationId }, env, request),
    }),
    { concurrency: 4 },
  );
}

const newOrganization = z.strictObject(founding);

export const operatorOperations: (OperatorOperation & { description: string })[] = [
  {
    path: found.path,
    description: "Create an organization and its owner, and get the owner's admin token.",
    input: newOrganization,
    async run(sent, env, request) {
      const details = { organizationId: crypto.randomUUID(), ...validate(newOrganization, sent) };
      await noteFounded(env, details.organizationId);
      return unwrap(await take(found, details, env, request));
    },
  },
  {
    ...asOperation(recover),
    description: "Get a new admin token for an organization's first owner, or for the owner with this email.",
  },
  {
    path: "organizations/list",
    description: "List this deployment's organizations.",
    input: nothing,
    async run(sent, env, request) {
      validate(nothing, sent);
      const organizations = (await inEveryOrganization(describe, env, request))
        // One whose founding was cut short has an ID and nothing else.
        .filter(({ outcome }) => outcome.error?.code !== "NOT_FOUND")
        .map(({ organizationId, outcome }) => ({
          organizationId,
          ...(outcome.error ? { problem: outcome.error.message } : outcome.value),
        }));
      return { organizations };
    },
  },
  {
    path: "secrets/rotate",
    description:
      "Encrypt every stored secret anew under BONDPAD_SECRET, so that BONDPAD_PREVIOUS_SECRET can go.",
    input: nothing,
    async run(sent, env, request) {
      validate(nothing, sent);
      const outcomes = await inEveryOrganization(resealStep, env, request);
      return addCounts(outcomes.map(({ outcome }) => sealCount.parse(unwrap(outcome))));
    },
  },
];

export const transferOperations = transferSteps.map(asOperation);
