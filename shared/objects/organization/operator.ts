// What the holder of the deployment secret can do to an organization.
import { z } from "zod";
import { email } from "../../access/accounts.ts";
import { addToAudit } from "../../access/feature.ts";
import { createSignInUrl } from "../../access/sign-in.ts";
import { CallError } from "../../base/errors.ts";
import { label, uuid } from "../../base/fields.ts";
import type { JsonObject } from "../../base/json.ts";
import type { Env } from "../../call/env.ts";
import type { OperatorRequest } from "../../call/messages.ts";
import { validate } from "../../call/validation.ts";
import type { Storage } from "../../storage/database.ts";
import type { OrganizationModules } from "./modules.ts";

export interface OperatorContext {
  env: Env;
  request: OperatorRequest;
  storage: Storage;
  open: () => OrganizationModules;
  ifCreated: () => OrganizationModules | undefined;
  /** Creates or migrates the tables. What it gives is not kept, so a transaction around it may still fail. */
  openAfresh: () => OrganizationModules;
  /** Closes the database and the runners' sockets, which ends all work under way. */
  close: () => Promise<void>;
}

export interface OperatorCommand {
  path: string;
  input: z.ZodObject;
  run(sent: unknown, context: OperatorContext): JsonObject | Promise<JsonObject>;
}

/** An operator command runs in the Organization that its `organizationId` names. */
export function defineOperatorCommand<Input extends z.ZodRawShape>(command: {
  path: string;
  input: Input;
  run(
    args: z.output<z.ZodObject<Input>> & { organizationId: string },
    context: OperatorContext,
  ): JsonObject | Promise<JsonObject>;
}): OperatorCommand {
  const own = z.strictObject(command.input);
  const named = z.looseObject({ organizationId: uuid });
  return {
    path: command.path,
    input: z.strictObject({ organizationId: uuid, ...command.input }),
    run(sent, context) {
      const { organizationId, ...args } = validate(named, sent);
      return command.run({ ...validate(own, args), organizationId }, context);
    },
  };
}

export const newOrganizationFields = { name: label(100), ownerEmail: email, ownerName: label(100) };

export const createOrganization = defineOperatorCommand({
  path: "organizations/create",
  input: newOrganizationFields,
  run({ organizationId, name, ownerEmail, ownerName }, { openAfresh, request }) {
    const organization = openAfresh();
    const { database, policy, accounts, catalog } = organization;
    return database.transaction(() => {
      const tools = catalog.tools.map((tool) => tool.name);
      policy.create(organizationId, name, tools);
      accounts.create({ email: ownerEmail, name: ownerName, role: "owner" });
      return grantOwnerAccess(organization, undefined, "admin.organizations.create", request);
    });
  },
});

export const recover = defineOperatorCommand({
  path: "organizations/recover",
  input: { email: email.optional() },
  run(args, { open, request }) {
    const organization = open();
    organization.restoration.requireNone();
    return organization.database.transaction(() =>
      grantOwnerAccess(organization, args.email, "admin.organizations.recover", request),
    );
  },
});

/** Unlike an admin token's link, this one starts a session that can switch required review off. */
export const ownerSignInLink = defineOperatorCommand({
  path: "organizations/sign-in-link",
  input: { email: email.optional() },
  run(args, { open, request }) {
    const organization = open();
    organization.restoration.requireNone();
    const userId = ownerIdOf(organization, args.email);
    return organization.database.transaction(() => {
      auditOperator(organization, "admin.organizations.sign-in-link", request, { userId });
      return { userId, signInUrl: createSignInUrl(organization, request.origin, userId, userId) };
    });
  },
});

export const describeOrganization = defineOperatorCommand({
  path: "organizations/describe",
  input: {},
  run(_, { open }) {
    const { policy, projects, restoration } = open();
    restoration.requireNone();
    return { name: policy.record().name, projects: projects.count() };
  },
});

function ownerIdOf(organization: OrganizationModules, address: string | undefined): string {
  const owner = organization.accounts
    .owners()
    .find((account) => account.email === (address ?? account.email));
  if (!owner)
    throw new CallError("NOT_FOUND", "No active owner has that email. Leave it out for the first owner.");
  return owner.userId;
}

/** Gives an admin token and a sign-in link to the owner with this address, or else to the oldest owner. */
export function grantOwnerAccess(
  organization: OrganizationModules,
  address: string | undefined,
  action: string,
  request: OperatorRequest,
) {
  const userId = ownerIdOf(organization, address);
  const organizationId = organization.policy.record().id;
  const { token } = organization.connections.createToken(organizationId, {
    kind: "admin",
    name: "Issued by the operator",
    userId,
    createdBy: userId,
  });
  auditOperator(organization, action, request, { userId });
  return {
    organizationId,
    userId,
    adminToken: token,
    signInUrl: createSignInUrl(organization, request.origin, userId, userId),
  };
}

export function auditOperator(
  organization: OrganizationModules,
  action: string,
  { requestId }: OperatorRequest,
  args?: JsonObject,
): void {
  addToAudit(organization, action, { userId: "operator", connectionId: "operator" }, requestId, args);
}
