// Where each Git provider is, and the app that the operator has registered there.
import { z } from "zod";
import { CallError } from "../base/errors.ts";
import { SECOND } from "../base/limits.ts";
import { countOf, serviceUrl } from "../base/variables.ts";
import type { Env } from "../call/env.ts";

export const provider = z.enum(["github", "gitlab"]);
export type ProviderName = z.output<typeof provider>;

export const LABELS = { github: "GitHub", gitlab: "GitLab" } as const;
const PREFIXES = { github: "BONDPAD_GITHUB", gitlab: "BONDPAD_GITLAB" } as const;

export interface Host {
  provider: ProviderName;
  /** The base URL, without a final slash. GitLab may be installed under a path. */
  url: string;
  clientId: string;
  clientSecret: string;
  /** How long the provider may keep a request waiting, in milliseconds. */
  timeout: number;
}

export const variablesOf = (name: ProviderName) =>
  ({
    url: `${PREFIXES[name]}_URL`,
    clientId: `${PREFIXES[name]}_CLIENT_ID`,
    clientSecret: `${PREFIXES[name]}_CLIENT_SECRET`,
  }) as const;

/** Undefined until the operator has registered an app. */
export function findHost(env: Env, name: ProviderName): Host | undefined {
  const variables = variablesOf(name);
  const clientId = env[variables.clientId]?.trim();
  const clientSecret = env[variables.clientSecret]?.trim();
  if (!clientId || !clientSecret) return undefined;
  const url = serviceUrl(env, variables.url, env[variables.url] || `https://${name}.com`);
  const timeout = (countOf(env, "BONDPAD_PROVIDER_TIMEOUT_SECONDS") || 20) * SECOND;
  return { provider: name, url, clientId, clientSecret, timeout };
}

export function hostOf(env: Env, name: ProviderName): Host {
  const host = findHost(env, name);
  if (host) return host;
  const { clientId, clientSecret } = variablesOf(name);
  throw new CallError(
    "PROVIDER_ERROR",
    `${LABELS[name]} is not set up on this deployment. Its operator must set ${clientId} and ${clientSecret}.`,
    { provider: name, reason: "not_configured" },
  );
}
