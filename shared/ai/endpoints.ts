// Where each AI provider is. Only the operator chooses an address.
import { z } from "zod";
import { CallError } from "../base/errors.ts";
import { SECOND } from "../base/limits.ts";
import { countOf, serviceUrl } from "../base/variables.ts";
import type { Env } from "../call/env.ts";

export const aiProvider = z.enum(["openai", "anthropic", "google", "compatible"]);
export type AiProvider = z.output<typeof aiProvider>;

export const AI_PAGE = "/console/ai";
export const AI_POLICY_PAGE = "/console/admin/ai";

export const PROVIDERS = {
  openai: { label: "OpenAI", variable: "BONDPAD_AI_OPENAI_URL", url: "https://api.openai.com/v1" },
  anthropic: {
    label: "Anthropic",
    variable: "BONDPAD_AI_ANTHROPIC_URL",
    url: "https://api.anthropic.com/v1",
  },
  google: {
    label: "Google",
    variable: "BONDPAD_AI_GOOGLE_URL",
    url: "https://generativelanguage.googleapis.com/v1beta",
  },
  compatible: { label: "OpenAI-compatible", variable: "BONDPAD_AI_COMPATIBLE_URL", url: undefined },
} as const;

export interface AiEndpoint {
  provider: AiProvider;
  /** The base URL, with the API's version and without a final slash. */
  url: string;
  /** In milliseconds. */
  timeout: number;
}

export type KeyedEndpoint = AiEndpoint & { key: string };

/** Undefined for `compatible`, until the operator lists one. */
export function findEndpoint(env: Env, provider: AiProvider): AiEndpoint | undefined {
  const { variable, url: byDefault } = PROVIDERS[provider];
  const given = env[variable]?.trim() || byDefault;
  if (!given) return undefined;
  const url = serviceUrl(env, variable, given);
  const timeout = (countOf(env, "BONDPAD_AI_TIMEOUT_SECONDS") || 120) * SECOND;
  return { provider, url, timeout };
}

export function endpointOf(env: Env, provider: AiProvider): AiEndpoint {
  const endpoint = findEndpoint(env, provider);
  if (endpoint) return endpoint;
  throw new CallError(
    "PROVIDER_ERROR",
    `This deployment lists no such endpoint. Use another provider, or ask the operator to set ${PROVIDERS[provider].variable}.`,
    { provider, reason: "not_configured" },
  );
}
