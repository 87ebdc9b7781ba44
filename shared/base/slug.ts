export const MAX_SLUG_LENGTH = 48;

/**
 * Tells a project's ID from its slug. What looks like an ID is never taken for a slug, or a project could
 * name itself after another's ID and get the calls that were meant for that one.
 */
export const isProjectId = (slugOrId: string): boolean =>
  /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(slugOrId);

/** Whether a caller's slug or ID, in lower case, names this project. */
export const namesProject = (slugOrId: string, project: { projectId: string; slug: string }): boolean =>
  slugOrId === (isProjectId(slugOrId) ? project.projectId : project.slug);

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
