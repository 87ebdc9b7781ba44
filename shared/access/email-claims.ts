// What an identity provider says of a person's address, in its ID token and at its userinfo endpoint.

type Claims = Readonly<Record<string, unknown>>;

const emailOf = ({ email }: Claims) => (typeof email === "string" && email !== "" ? email : undefined);

/** Undefined if the claims do not say. A value that is not a clear yes is a no. */
function isVerified({ email_verified, xms_edov }: Claims): boolean | undefined {
  if (email_verified !== undefined) return email_verified === true;
  // Entra ID has this claim instead: the owner of the address's domain is verified.
  return xms_edov === undefined ? undefined : xms_edov === true;
}

/** Whether no other source of claims is needed. */
export const settlesEmail = (claims: Claims): boolean =>
  emailOf(claims) !== undefined && isVerified(claims) !== undefined;

/**
 * A yes counts only for the address beside it, and a no from any source is final. If all are silent, the first
 * address counts when the provider is `trusted`.
 */
export function verifiedEmailIn(sources: Claims[], trusted: boolean): string | undefined {
  if (sources.some((claims) => isVerified(claims) === false)) return undefined;
  const withEmail = sources.filter(emailOf);
  const source = withEmail.find(isVerified) ?? (trusted ? withEmail[0] : undefined);
  return source && emailOf(source);
}
