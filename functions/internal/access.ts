// Roles, homes and effects that many actions share. A definition spreads one, and may override a field after it.
import type { Door } from "../../shared/call/doors.ts";

/** A tool that shows a project's content to its viewers. */
export const reads = { scope: "read", role: "viewer", effect: "read", home: "workspace" } as const;

/** A tool with which an editor changes a project's content. */
export const writes = { scope: "write", role: "editor", effect: "destructive", home: "workspace" } as const;

/** A tool that shows a project's details or members, also to an administrator who has no role in it. */
export const readsProject = { ...reads, role: "viewer|admin", home: "project", whileLocked: true } as const;

/** A tool with which an owner or an administrator changes a project's details or members. */
export const managesProject = { ...writes, role: "owner|admin", home: "project" } as const;

/** Runs in the Organization, for anyone who has an account. */
export const forMembers = { role: "member", home: "organization" } as const;

/** Runs in the Organization, for its administrators and owners. */
export const forAdmins = { role: "admin", home: "organization" } as const;

const doors: Door[] = ["console"];

/** Like `forMembers`, but only for a person in a browser. Such an action has no route under /admin. */
export const inConsole = { ...forMembers, doors };

/** A tool that shows jobs to those who may run them. */
export const readsJobs = { scope: "execute", role: "runtime", effect: "read", home: "workspace" } as const;

/** A tool that submits jobs by itself, without `jobs.submit`. */
export const startsJobs = {
  ...readsJobs,
  effect: "additive",
  needsNoReview: true,
} as const;
