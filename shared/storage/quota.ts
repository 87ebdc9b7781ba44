import { CallError } from "../base/errors.ts";
import { formatBytes, GiB } from "../base/limits.ts";
import { formatCount } from "../base/text.ts";
import { countOf, type Variables } from "../base/variables.ts";

export interface Usage {
  fileCount: number;
  byteLength: number;
}

/** A workspace's limits, and how to word the refusal of a change that passes them. */
export interface Quota extends Usage {
  /** What Git's history and the open drafts take of `byteLength`. */
  bytesBesideFiles(): number;
  refuse(reason: string): CallError;
}

/** A change that does not grow the files passes even over the quota, so that there is a way back. */
export function requireWithin(quota: Quota, before: Usage, after: Usage): void {
  if (after.fileCount > Math.max(quota.fileCount, before.fileCount))
    throw quota.refuse(`A workspace can hold ${formatCount(quota.fileCount)} files.`);
  if (after.byteLength <= before.byteLength) return;
  const total = after.byteLength + quota.bytesBesideFiles();
  if (total > quota.byteLength) throw overQuota(quota, total);
}

export function overQuota(quota: Quota, total: number): CallError {
  const [limit, needed] = [quota.byteLength, total].map(formatBytes);
  const beside = quota.bytesBesideFiles() > 0 ? ", Git history and drafts included" : "";
  return quota.refuse(`A workspace can hold ${limit}${beside}, and this change would bring it to ${needed}.`);
}

/** An organization's policy may move the default either way, but never above what the operator set. */
export function workspaceBytes(env: Variables, byPolicy: number | null): number {
  const byOperator = countOf(env, "BONDPAD_WORKSPACE_BYTES");
  return Math.min(byPolicy ?? byOperator ?? GiB, byOperator ?? Infinity);
}

export function workspaceQuota(
  env: Variables,
  origin: string,
  byPolicy: number | null,
  bytesBesideFiles = () => 0,
): Quota {
  return {
    bytesBesideFiles,
    byteLength: workspaceBytes(env, byPolicy),
    fileCount: countOf(env, "BONDPAD_WORKSPACE_FILES") ?? 50_000,
    refuse: (reason) => storageRefusal(env, origin, "STORAGE_LIMIT_EXCEEDED", reason),
  };
}

export const maxProjects = (env: Variables): number => countOf(env, "BONDPAD_MAX_PROJECTS") ?? 1000;

export function storageRefusal(
  env: Variables,
  origin: string,
  code: "STORAGE_LIMIT_EXCEEDED" | "storage_limit_exceeded",
  reason: string,
): CallError {
  const guidance = (
    env.BONDPAD_STORAGE_GUIDANCE ?? "Delete what you no longer need, or ask for a higher limit."
  ).trim();
  const planUrl = URL.parse(env.BONDPAD_PLAN_URL ?? `${origin}/console/usage`);
  // Clients show the three details as one notice, so they come together or not at all.
  if (
    !/^\P{Cc}{1,1000}$/u.test(guidance) ||
    !planUrl ||
    !/^https?:$/.test(planUrl.protocol) ||
    planUrl.username ||
    planUrl.password
  ) {
    return new CallError(code, "The storage limit is reached. Delete something to make room.");
  }
  return new CallError(code, `${reason} ${guidance}`, { reason, guidance, planUrl: planUrl.href });
}
