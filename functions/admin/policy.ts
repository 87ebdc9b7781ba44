import { z } from "zod";
import type { OrganizationContext } from "../../shared/action.ts";
import { defineOperation } from "../../shared/admin-operation.ts";
import { toolNames } from "../../shared/fields.ts";
import { workspaceBytes } from "../../shared/quota.ts";

const names = z.array(z.string());
const policyFields = {
  allowedTools: names,
  deniedTools: names,
  newTools: names,
  callsPerMinute: z.int(),
  workspaceBytes: z.int(),
};

function wholePolicy({ organization: { policy, catalog }, env }: OrganizationContext) {
  const decisions = policy.decisions();
  const record = policy.record();
  const decided = (decision: boolean | undefined) =>
    catalog.tools.map((tool) => tool.name).filter((name) => decisions.get(name) === decision);
  return {
    allowedTools: decided(true),
    deniedTools: decided(false),
    newTools: decided(undefined),
    callsPerMinute: record.callsPerMinute,
    workspaceBytes: workspaceBytes(env, record.workspaceBytes),
  };
}

export const getPolicy = defineOperation({
  path: "policy/get",
  description: "Show the policy. newTools came with a later release, and are off until they are allowed.",
  role: "admin",
  effect: "read",
  home: "organization",
  input: {},
  output: policyFields,
  run: (_, context) => wholePolicy(context),
});

export const updatePolicy = defineOperation({
  path: "policy/update",
  description:
    "Allow or deny tools by name, and set limits. What is left out stays; deny wins. 0 calls a minute is no limit.",
  role: "admin",
  effect: "destructive",
  home: "organization",
  input: {
    allow: toolNames.optional(),
    deny: toolNames.optional(),
    callsPerMinute: z.int().min(0).optional(),
    workspaceBytes: z.int().min(0).optional(),
  },
  output: policyFields,
  run({ allow, deny, ...limits }, context) {
    const { catalog, policy } = context.organization;
    const dotted = (given?: string[]) => catalog.named(given).map((tool) => tool.name);
    policy.update({ allow: dotted(allow), deny: dotted(deny), ...limits });
    return wholePolicy(context);
  },
});

export default [getPolicy, updatePolicy];
