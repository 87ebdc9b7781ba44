import type { OrganizationRole } from "../../../shared/access/accounts.ts";
import type { Profile } from "../../../shared/call/profiles.ts";
import { optionsOf } from "../ui/components.tsx";

export const PROFILE_LABELS: Record<Profile, { name: string; offers: string }> = {
  read: { name: "Read only", offers: "Browse, read and search. Changes nothing." },
  plugin: { name: "Plugin", offers: "List projects and read their files, nothing more." },
  assist: {
    name: "Assist",
    offers: "Find, fix, test and submit a draft. Cannot commit, push or open a shell.",
  },
  execute: { name: "Edit and run", offers: "What a coding agent needs to read and change a design." },
  full: { name: "Every tool", offers: "All that the policy allows, including projects and members." },
};

export const ROLE_LABELS: Record<OrganizationRole, string> = {
  member: "Member",
  admin: "Administrator",
  owner: "Owner",
};

/** The roles that someone may give. Only an owner can make another owner. */
export const rolesToGive = (giver: OrganizationRole) =>
  optionsOf(ROLE_LABELS).filter(({ value }) => value !== "owner" || giver === "owner");
