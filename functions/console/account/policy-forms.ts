// What the forms of the tool policy do.
import type { z } from "zod";
import { KiB, MiB } from "../../../shared/base/limits.ts";
import type { Facts } from "../../../shared/call/forms.ts";
import { getPolicy, updatePolicy } from "../../admin/policy.ts";
import { allTools } from "../../tools/index.ts";
import { defineForm, readNow } from "../ui/define-form.tsx";
import { backWith } from "../ui/outcome.tsx";

export const POLICY_PAGE = "/console/admin/policy";

export type Policy = z.output<typeof getPolicy.output>;

/** Facts that give each of the named tools the same state. */
export const toolFacts = (names: string[], state: "on" | "off" | "new"): Facts =>
  Object.fromEntries(names.map((name) => [name, state]));

export const policyFacts = (policy: Policy): Facts => ({
  "Calls a minute": String(policy.callsPerMinute),
  "Workspace size": `${policy.workspaceBytes / MiB} MiB`,
  "Job policy": policy.jobPolicyText,
  "Source bundle": `${policy.jobBundleBytes / KiB} KiB`,
  "Time limit": `${policy.jobTimeoutSeconds} seconds`,
  ...toolFacts(policy.allowedTools, "on"),
  ...toolFacts(policy.deniedTools, "off"),
  ...toolFacts(policy.newTools, "new"),
});

export const policyForm = defineForm({
  name: "policy.save",
  action: updatePolicy,
  undoable: true,
  // A limit that was left alone is not saved, so one that follows the operator's goes on doing that.
  args({ fields, typed, shown, edited }) {
    const changed = (name: string) => (edited(name) && fields[name]) || undefined;
    const bytes = (name: string, unit: number) =>
      changed(name) && String(Math.round(Number(fields[name]) * unit));
    const shownAs = (...states: unknown[]) =>
      allTools.map(({ name }) => name).filter((name) => states.includes(shown[name]));
    return {
      allow: shownAs("off", "new").filter((name) => typed.has("tool", name)),
      deny: shownAs("on", "new").filter((name) => !typed.has("tool", name)),
      callsPerMinute: changed("callsPerMinute"),
      workspaceBytes: bytes("workspaceMiB", MiB),
      jobPolicyText: changed("jobPolicyText"),
      jobBundleBytes: bytes("jobBundleKiB", KiB),
      jobTimeoutSeconds: changed("jobTimeoutSeconds"),
    };
  },
  current: (_, context) => policyFacts(readNow(getPolicy, context)),
  wording: {
    workspaceBytes: { field: "workspaceMiB", message: "The size must be a number of MiB, 0 or more." },
    jobBundleBytes: { field: "jobBundleKiB", message: "The size must be from 24 to 16,384 KiB." },
  },
  done: backWith("saved"),
});
