export const MAX_SLUG_LENGTH = 48;

/** A name as a slug of `a-z0-9-`, with `suffix` kept whole at its end. */
export function slugFrom(name: string, suffix = ""): string {
  const words = name
    .normalize("NFKD")
    .replaceAll(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g) ?? ["project"];
  return (
    words
      .join("-")
      .slice(0, MAX_SLUG_LENGTH - suffix.length)
      .replace(/-$/, "") + suffix
  );
}
