import { z } from "zod";
import { listPage, nextCursor, text, uuid } from "../../shared/fields.ts";
import { defineGroup } from "../../shared/group.ts";
import { organizationRole } from "../../shared/organization/accounts.ts";
import { projectRole } from "../../shared/organization/projects.ts";
import { anyContains } from "../../shared/text.ts";
import { defineTool } from "../../shared/tool.ts";

const person = { userId: z.string(), email: z.string(), name: z.string() };
const member = { ...person, role: projectRole, runtime: z.boolean() };
const byEmail = ({ email }: { email: string }) => email;

const list = defineTool({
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

const candidates = defineTool({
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

const set = defineTool({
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

const remove = defineTool({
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
  role: "admin",
  effect: "read",
  home: "organization",
  input: listPage,
  output: {
    accounts: z.array(
      z.object({ ...person, role: organizationRole, state: z.enum(["active", "deactivated"]) }),
    ),
    nextCursor,
  },
  run({ limit }, { organization, cursor }) {
    const found = organization.accounts.list(cursor.position(z.string()) ?? "", limit + 1);
    const { entries, nextCursor } = cursor.page(found, limit, byEmail);
    return { accounts: entries, nextCursor };
  },
});

export default defineGroup("members", [list, candidates, set, remove, iam]);
