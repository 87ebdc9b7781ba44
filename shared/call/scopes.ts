export const SCOPES = [
  "cloud.read",
  "cloud.write",
  "cloud.execute",
  "cloud.ai.read",
  "cloud.ai.infer",
  "cloud.ai.credentials.write",
] as const;

export type Scope = (typeof SCOPES)[number];

/** Bondpad's scopes among some that a client names. A URL that ends in a scope's name means that scope. */
export function knownScopes(named: string[]): Scope[] {
  return SCOPES.filter((scope) =>
    named.some((name) => name === scope || (URL.canParse(name) && name.endsWith(`/${scope}`))),
  );
}
