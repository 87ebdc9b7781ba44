// The organization's AI policy, and its refusals.
import { z } from "zod";
import { CallError } from "../base/errors.ts";
import { parseStoredObject } from "../base/json.ts";
import { clip, formatCount } from "../base/text.ts";
import type { Env } from "../call/env.ts";
import { Tables } from "../storage/module.ts";
import { defaultAmong, effort, type Effort, effortsOf, matches, modelPattern } from "./efforts.ts";
import { AI_PAGE, type AiProvider } from "./endpoints.ts";
import { language } from "./languages.ts";

export const outputTokens = z.int().min(16).max(128_000);

export const aiPolicy = z.object({
  aiModels: z.array(modelPattern).max(200),
  aiEfforts: z.array(effort).max(effort.options.length),
  aiAllowContext: z.boolean(),
  aiMaxOutputTokens: outputTokens,
  /** An empty list allows any language. */
  aiLanguages: z.array(language).max(50),
  /** The limit for each person. 0 means no limit. */
  aiDailyCalls: z.int().min(0).max(1_000_000),
});
export type AiPolicy = z.output<typeof aiPolicy>;

export const aiPolicyChange = aiPolicy.partial();

const DEFAULTS: AiPolicy = {
  aiModels: ["*"],
  aiEfforts: effort.options,
  aiAllowContext: true,
  aiMaxOutputTokens: 16_384,
  aiLanguages: [],
  aiDailyCalls: 200,
};

export class AiPolicies extends Tables {
  current(): AiPolicy {
    const { changes } = this.database.one<{ changes: string }>("SELECT changes FROM ai_policy");
    return aiPolicy.parse({ ...DEFAULTS, ...parseStoredObject(changes) });
  }

  update(change: Partial<AiPolicy>): void {
    const patch = JSON.stringify(aiPolicyChange.parse(change));
    this.database.run("UPDATE ai_policy SET changes = json_patch(changes, ?)", patch);
  }
}

export interface AiSettings {
  maxOutputTokens: number | null;
  language: string | null;
}

export function settingsConflict(policy: AiPolicy, settings: AiSettings): CallError | undefined {
  const conflict = (setting: keyof AiSettings, cause: string) =>
    new CallError("AI_SETTINGS_CONFLICT", `${cause} Change it in the console, at ${AI_PAGE}.`, { setting });
  if (settings.maxOutputTokens !== null && settings.maxOutputTokens > policy.aiMaxOutputTokens) {
    const most = formatCount(policy.aiMaxOutputTokens);
    return conflict("maxOutputTokens", `Your output limit is above the organization's ${most} tokens.`);
  }
  const { aiLanguages } = policy;
  if (settings.language !== null && aiLanguages.length > 0 && !aiLanguages.includes(settings.language)) {
    return conflict(
      "language",
      `The organization allows only these reply languages: ${aiLanguages.join(", ")}.`,
    );
  }
  return undefined;
}

/** Whether the policy allows a model, and which of its efforts. */
export function termsFor(env: Env, policy: AiPolicy, provider: AiProvider, model: string) {
  const accepted = effortsOf(env, provider, model);
  const efforts = accepted.filter((each) => policy.aiEfforts.includes(each));
  return {
    allowed: policy.aiModels.some((pattern) => matches(pattern, provider, model)),
    // Sent without an effort, such a model would run at one that the policy forbids.
    hasNoAllowedEffort: accepted.length > 0 && efforts.length === 0,
    efforts,
  };
}

interface Choice {
  provider: AiProvider;
  model: string;
  effort?: Effort;
  context?: string;
}

/** Refuses what the policy does not allow, and gives the effort to send. */
export function admitChoice(env: Env, policy: AiPolicy, choice: Choice): Effort | undefined {
  const { allowed, hasNoAllowedEffort, efforts } = termsFor(env, policy, choice.provider, choice.model);
  const name = `${choice.provider}/${clip(choice.model)}`;
  if (!allowed) {
    const message = `The organization does not allow ${name}. Choose one from ai.models.list, or ask an administrator to add it to aiModels.`;
    throw new CallError("AI_MODEL_NOT_ALLOWED", message);
  }
  const effortRefusal = (message: string) => new CallError("AI_EFFORT_NOT_ALLOWED", message, { efforts });
  if (hasNoAllowedEffort) {
    throw effortRefusal(
      `The organization allows no effort that ${name} takes. Choose another model, or ask an administrator to change aiEfforts.`,
    );
  }
  if (choice.effort && !efforts.includes(choice.effort)) {
    const advice = efforts.length > 0 ? `Use ${efforts.join(" or ")}.` : "Leave effort out.";
    throw effortRefusal(`Effort ${choice.effort} is not allowed for ${name}. ${advice}`);
  }
  if (choice.context && !policy.aiAllowContext) {
    const message =
      "The organization does not allow context. Leave it out, or ask an administrator to set aiAllowContext.";
    throw new CallError("AI_CONTEXT_NOT_ALLOWED", message);
  }
  return choice.effort ?? defaultAmong(efforts);
}
