// What the forms of the Members page do.
import type { Member } from "../../../shared/access/members.ts";
import type { Facts } from "../../../shared/call/forms.ts";
import type { ProjectContext } from "../../../shared/edge/actions/contexts.ts";
import { getIdentity } from "../../tools/browse.ts";
import { removeMember, setMember } from "../../tools/members.ts";
import { defineForm, type Sent } from "../ui/define-form.tsx";
import { projectUrl } from "../ui/project.tsx";
import { run } from "../ui/session.ts";

export const memberFacts = (member: Member | undefined): Facts =>
  member
    ? {
        [`Role of ${member.email}`]:
          member.role + (member.role === "editor" && member.runtime ? " who may run jobs" : ""),
      }
    : {};

const current = (_: unknown, { organization, project }: ProjectContext, { userId }: { userId?: unknown }) =>
  memberFacts(organization.members.find(project.projectId, String(userId)));

const setting = {
  action: setMember,
  current,
  // The role decides for all but an editor, so a box left ticked does not stop a change to viewer.
  args: ({ fields: { userId, role, runtime } }: Sent) => ({
    userId,
    role,
    ...(role === "editor" && { runtime: runtime === "true" }),
  }),
  asks: ({ fields: { role, name = "this person" }, shown }: Sent) =>
    role === "owner" && !Object.values(shown).includes("owner")
      ? {
          title: `Make ${name} an owner?`,
          consequences:
            "An owner can remove any other owner, switch the project's protection off, and delete the project with all its files.",
          button: "Make owner",
        }
      : undefined,
  done: (_: unknown, sent: Sent) => projectUrl(sent, "members?done=set#content"),
};

export const addMember = defineForm({ name: "members.add", ...setting });
export const changeMember = defineForm({ name: "members.change", ...setting });

export const dropMember = defineForm({
  name: "members.remove",
  action: removeMember,
  current,
  asks: ({ fields: { name } }) => ({
    title: `Remove ${name}?`,
    consequences:
      "They lose the project at once, and so do their tokens and assistants. The hooks and subscriptions that they added here end. Their commits, drafts and jobs stay.",
    button: "Remove member",
  }),
  // Someone who has left can no longer see the project.
  done: async ({ userId }, sent) =>
    userId === (await run(sent.c, getIdentity)).user.id
      ? "/console"
      : projectUrl(sent, "members?done=remove"),
});
