import { basename } from "node:path";
import type { Project } from "../../shared/access/projects.ts";
import { sha256 } from "../../shared/base/hash.ts";
import { slugFrom } from "../../shared/base/slug.ts";

/** A version 8 UUID, always the same for a name. */
export function idFrom(name: string): string {
  return sha256(`bondpad ${name}`).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-8$3-8$4-$5");
}

export const LOCAL_IDS = {
  organizationId: idFrom("organization"),
  userId: idFrom("user"),
  connectionId: idFrom("connection"),
};

export function projectAt(root: string): Project {
  const name = basename(root) || root;
  return {
    projectId: idFrom(root),
    slug: slugFrom(name),
    name,
    description: null,
    role: "owner",
    state: "active",
  };
}
