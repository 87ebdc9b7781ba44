import { z } from "zod";
import { accountListing, deviceFields, devicePage } from "../../shared/access/account-list.ts";
import { auditListing } from "../../shared/access/audit-list.ts";
import { projectRole } from "../../shared/access/projects.ts";
import { listPage, nextCursor, text, uuid } from "../../shared/base/fields.ts";
import { anyContains } from "../../shared/base/text.ts";
import { defineTool } from "../../shared/edge/actions/tool.ts";
import { defineGroup } from "../../shared/edge/http/group.ts";
import { providerTools } from "./providers/index.ts";

const person = { userId: z.string(), email: z.string(), name: z.string() };
const member = { ...person, role: projectRole, runtime: z.boolean() };
const byEmail = ({ email }: { email: string }) => email;

export const listMembers = defineTool({
  name: "members.list",
  title: "List a project's members",
  description: "List a project's members, with their roles and runtime authority.",
  scope: "read",
  role: "viewer|admin",
  effect: "read",
  home: "project",
  input: listPage,
  output: { members: z.array(z.object(member)), nextCursor },
  run({ limit }, { organization, project, cursor }) {
    const found = organization.members.list(project.projectId, cursor.position(z.string()) ?? "", limit + 1);
    const { entries, nextCursor } = cursor.page(found, limit, byEmail);
    return { members: entries, nextCursor };
  },
});

export const listCandidates = defineTool({
  name: "members.candidates",
  title: "Find people to add",
  description:
    "List the organization's active accounts that are not yet in a project. query matches name or email.",
  scope: "read",
  role: "owner|admin",
  effect: "read",
  home: "project",
  input: { ...listPage, query: text(z.string().max(200)).optional() },
  output: { candidates: z.array(z.object(person)), nextCursor },
  run({ limit, query }, { organization, project, cursor }) {
    const found = organization.members
      .candidates(project.projectId, cursor.position(z.string()) ?? "")
      .filter(({ name, email }) => anyContains([name, email], query));
    const { entries, nextCursor } = cursor.page(found, limit, byEmail);
    return { candidates: entries, nextCursor };
  },
});

export const setMember = defineTool({
  name: "members.set",
  title: "Add or change a member",
  description:
    "Give someone a role in a project, and so access to its source: confirm who and which role with the user. runtime lets an editor run jobs and terminals.",
  scope: "write",
  role: "owner|admin",
  effect: "destructive",
  home: "project",
  input: { userId: uuid, role: projectRole, runtime: z.boolean().optional() },
  output: member,
  run: ({ userId, role, runtime }, { organization: { members, accounts }, project }) =>
    members.set(project.projectId, accounts.active(userId), role, runtime),
});

export const removeMember = defineTool({
  name: "members.remove",
  title: "Remove a member",
  description: "Take someone out of a project. Its last active owner cannot be removed.",
  scope: "write",
  role: "owner|admin",
  effect: "destructive",
  home: "project",
  input: { userId: uuid },
  output: { userId: z.string(), removed: z.boolean() },
  run({ userId }, { organization, project }) {
    organization.members.remove(project.projectId, userId);
    return { userId, removed: true };
  },
});

const iam = defineTool({
  name: "organization.iam",
  title: "List the organization's accounts",
  description: "List every account of the organization, with its role and state.",
  scope: "read",
  ...accountListing,
});

const devices = defineTool({
  name: "organization.devices",
  title: "List my devices",
  description: "List your own console sessions, connections and tokens, newest first.",
  scope: "read",
  role: "member",
  effect: "read",
  home: "organization",
  input: listPage,
  output: deviceFields,
  run: ({ limit }, context) => devicePage(context.principal.userId, limit, context),
});

const audit = defineTool({
  name: "audit.list",
  title: "List the audit log",
  description:
    "List who changed, read or was refused what, newest first. It holds no paths or content. count sums up a minute's reads.",
  scope: "read",
  ...auditListing,
});

export default defineGroup("members", [
  listMembers,
  listCandidates,
  setMember,
  removeMember,
  iam,
  devices,
  audit,
  ...providerTools,
]);
