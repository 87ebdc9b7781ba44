// What the holder of the deployment secret can do to an organization.
import type { Founding, OperatorRequest, OwnerAccess } from "../call.ts";
import { CallError } from "../errors.ts";
import { auditRecord } from "../perform.ts";
import type { OrganizationModules } from "./modules.ts";
import { createSignInUrl } from "./sign-in.ts";

export function found(
  organization: OrganizationModules,
  founding: Founding,
  request: OperatorRequest,
): OwnerAccess {
  const { policy, accounts, catalog } = organization;
  policy.create(
    founding.organizationId,
    founding.name,
    catalog.tools.map((tool) => tool.name),
  );
  const userId = accounts.create({ email: founding.ownerEmail, name: founding.ownerName, role: "owner" });
  return grantOwnerAccess(organization, userId, "admin.organizations.create", request);
}

export function recover(
  organization: OrganizationModules,
  email: string | undefined,
  request: OperatorRequest,
): OwnerAccess {
  const owner = organization.accounts
    .owners()
    .find((account) => email === undefined || account.email === email);
  if (!owner)
    throw new CallError(
      "NOT_FOUND",
      "No active owner has that email. Leave it out to recover the first owner.",
    );
  return grantOwnerAccess(organization, owner.userId, "admin.organizations.recover", request);
}

function grantOwnerAccess(
  organization: OrganizationModules,
  userId: string,
  action: string,
  request: OperatorRequest,
) {
  const organizationId = organization.policy.record().id;
  const name = "Issued by the operator";
  const { token } = organization.connections.createToken(organizationId, {
    kind: "admin",
    name,
    userId,
    createdBy: userId,
  });
  const principal = { organizationId, userId: "operator", connectionId: "operator" };
  organization.audit.add(
    auditRecord({ principal, call: { action, requestId: request.requestId, args: { userId } } }, "ok"),
  );
  return {
    organizationId,
    userId,
    adminToken: token,
    signInUrl: createSignInUrl(organization, request.origin, userId, userId),
  };
}
