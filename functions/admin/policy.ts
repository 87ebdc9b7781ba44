import { z } from "zod";
import { aiPolicy, aiPolicyChange } from "../../shared/ai/policy.ts";
import { text, toolNames } from "../../shared/base/fields.ts";
import { KiB, MiB } from "../../shared/base/limits.ts";
import { changed } from "../../shared/call/audit-detail.ts";
import { defineAdminAction } from "../../shared/edge/actions/admin.ts";
import type { OrganizationContext } from "../../shared/edge/actions/contexts.ts";
import { workspaceBytes } from "../../shared/storage/quota.ts";
import { forAdmins } from "../internal/access.ts";

const names = z.array(z.string());
const policyFields = {
  allowedTools: names,
  deniedTools: names,
  newTools: names,
  callsPerMinute: z.int(),
  workspaceBytes: z.int(),
  jobPolicyText: z.string(),
  jobPolicyVersion: z.int(),
  jobBundleBytes: z.int(),
  jobTimeoutSeconds: z.int(),
  ...aiPolicy.shape,
};

function wholePolicy({ organization: { policy, catalog, jobPolicy, ai }, env }: OrganizationContext) {
  const decisions = policy.decisions();
  const record = policy.record();
  const jobs = jobPolicy.current();
  const decided = (decision: boolean | undefined) =>
    catalog.tools.map((tool) => tool.name).filter((name) => decisions.get(name) === decision);
  return {
    allowedTools: decided(true),
    deniedTools: decided(false),
    newTools: decided(undefined),
    callsPerMinute: record.callsPerMinute,
    workspaceBytes: workspaceBytes(env, record.workspaceBytes),
    jobPolicyText: jobs.text,
    jobPolicyVersion: jobs.version,
    jobBundleBytes: jobs.bundleBytes,
    jobTimeoutSeconds: jobs.timeoutSeconds,
    ...ai.policy.current(),
  };
}

export const getPolicy = defineAdminAction({
  path: "policy/get",
  description: "Show the policy. newTools came with a later release, and are off until they are allowed.",
  ...forAdmins,
  effect: "read",
  input: {},
  output: policyFields,
  run: (_, context) => wholePolicy(context),
});

export const updatePolicy = defineAdminAction({
  path: "policy/update",
  description:
    "Allow or deny tools by name, and set limits and the job and AI policy. What is left out stays; deny wins. 0 calls a minute is no limit.",
  ...forAdmins,
  effect: "destructive",
  input: {
    allow: toolNames.optional(),
    deny: toolNames.optional(),
    callsPerMinute: z.int().min(0).optional(),
    workspaceBytes: z.int().min(0).optional(),
    jobPolicyText: text(z.string().min(1).max(2000)).optional(),
    jobBundleBytes: z
      .int()
      .min(24 * KiB)
      .max(16 * MiB)
      .optional(),
    jobTimeoutSeconds: z.int().min(1).max(3600).optional(),
    ...aiPolicyChange.shape,
  },
  output: policyFields,
  detail({ allow, deny, ...limits }, context) {
    const { allowedTools, deniedTools, newTools: _, jobPolicyText, ...before } = wholePolicy(context);
    const dotted = (given?: string[]) => context.organization.catalog.named(given).map((tool) => tool.name);
    const denied = dotted(deny);
    const switchedOn = dotted(allow).filter((name) => !allowedTools.includes(name) && !denied.includes(name));
    const switchedOff = denied.filter((name) => !deniedTools.includes(name));
    return {
      ...(switchedOn.length > 0 && { switchedOn }),
      ...(switchedOff.length > 0 && { switchedOff }),
      ...((limits.jobPolicyText ?? jobPolicyText) !== jobPolicyText && { jobPolicyText: "rewritten" }),
      ...changed(before, limits),
    };
  },
  run({ allow, deny, ...limits }, context) {
    const { catalog, policy, jobPolicy, ai } = context.organization;
    const dotted = (given?: string[]) => catalog.named(given).map((tool) => tool.name);
    policy.update({ allow: dotted(allow), deny: dotted(deny), ...limits });
    jobPolicy.update(limits);
    ai.policy.update(limits);
    return wholePolicy(context);
  },
});

export default [getPolicy, updatePolicy];
