// The routes of the operator commands. They take the deployment secret, since no account may exist yet.
import pMap from "p-map";
import { z } from "zod";
import { CallError, unwrap } from "../../shared/base/errors.ts";
import { uuid } from "../../shared/base/fields.ts";
import type { JsonObject } from "../../shared/base/json.ts";
import { type Env, organizationOf } from "../../shared/call/env.ts";
import type { OperatorRequest } from "../../shared/call/messages.ts";
import { organizationIds, registerOrganization } from "../../shared/call/organizations.ts";
import {
  JURISDICTIONS,
  LOCATIONS,
  newOrganizationId,
  placementOf,
  within,
} from "../../shared/call/placement.ts";
import { validate } from "../../shared/call/validation.ts";
import {
  createOrganization,
  describeOrganization,
  newOrganizationFields,
  type OperatorCommand,
  ownerSignInLink,
  recover,
} from "../../shared/objects/organization/operator.ts";
import { backupCommands } from "../../shared/objects/organization/operator-commands.ts";
import { resealSecrets } from "../../shared/objects/organization/reseal.ts";
import { addCounts, sealCount } from "../../shared/storage/secrets.ts";

export interface OperatorRoute {
  path: string;
  input: z.ZodObject;
  run(sent: unknown, env: Env, request: OperatorRequest): Promise<JsonObject>;
}

const withOrganizationId = z.looseObject({ organizationId: uuid });
const noArguments = z.strictObject({});

function runInOrganization({ path }: OperatorCommand, sent: unknown, env: Env, request: OperatorRequest) {
  const args = validate(withOrganizationId, sent);
  return organizationOf(env, args.organizationId).runOperatorCommand(path, args, request);
}

const asRoute = (command: OperatorCommand): OperatorRoute => ({
  ...command,
  run: async (...call) => unwrap(await runInOrganization(command, ...call)),
});

async function inEveryOrganization(command: OperatorCommand, env: Env, request: OperatorRequest) {
  return pMap(
    await organizationIds(env),
    async (organizationId) => ({
      organizationId,
      outcome: await runInOrganization(command, { organizationId }, env, request),
    }),
    { concurrency: 4 },
  );
}

const newOrganization = z.strictObject({
  ...newOrganizationFields,
  jurisdiction: z.enum(JURISDICTIONS).optional(),
  location: z.enum(LOCATIONS).optional(),
});

export const operatorRoutes: (OperatorRoute & { description: string })[] = [
  {
    path: createOrganization.path,
    description:
      "Create an organization and its owner, and get the owner's admin token. On Cloudflare, jurisdiction and location say where its data lies, for good.",
    input: newOrganization,
    async run(sent, env, request) {
      const { jurisdiction, location, ...fields } = validate(newOrganization, sent);
      if (!within(env.ORGANIZATION, jurisdiction)) {
        const message =
          "Only Cloudflare has jurisdictions, and this server keeps all data on its own machine. Leave jurisdiction out.";
        throw new CallError("NOT_SUPPORTED_HERE", message);
      }
      const details = { organizationId: newOrganizationId({ jurisdiction, location }), ...fields };
      await registerOrganization(env, details.organizationId);
      return unwrap(await runInOrganization(createOrganization, details, env, request));
    },
  },
  {
    ...asRoute(recover),
    description: "Get a new admin token for an organization's first owner, or for the owner with this email.",
  },
  {
    ...asRoute(ownerSignInLink),
    description: "Get a sign-in link for an organization's first owner, or for the owner with this email.",
  },
  {
    path: "organizations/list",
    description: "List this deployment's organizations.",
    input: noArguments,
    async run(sent, env, request) {
      validate(noArguments, sent);
      const organizations = (await inEveryOrganization(describeOrganization, env, request))
        // An organization whose creation was cut short has an ID and nothing else.
        .filter(({ outcome }) => outcome.error?.code !== "NOT_FOUND")
        .map(({ organizationId, outcome }) => ({
          organizationId,
          ...placementOf(organizationId),
          ...(outcome.error ? { problem: outcome.error.message } : outcome.value),
        }));
      return { organizations };
    },
  },
  {
    path: "secrets/rotate",
    description:
      "Encrypt every stored secret anew under BONDPAD_SECRET, so that BONDPAD_PREVIOUS_SECRET can go.",
    input: noArguments,
    async run(sent, env, request) {
      validate(noArguments, sent);
      const outcomes = await inEveryOrganization(resealSecrets, env, request);
      return addCounts(outcomes.map(({ outcome }) => sealCount.parse(unwrap(outcome))));
    },
  },
];

export const backupRoutes = backupCommands.map(asRoute);
