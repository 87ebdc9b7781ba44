// Where Cloudflare keeps an organization's objects. The same name is another object in each jurisdiction, so
// the choice must never change. It is therefore part of the organization's ID, which every token and backup holds.

// An ID holds positions in these lists. Add only at their ends, up to 15 entries.
export const JURISDICTIONS = ["eu", "us", "fedramp", "fedramp-high"] as const;
export const LOCATIONS = [
  "wnam",
  "enam",
  "sam",
  "weur",
  "eeur",
  "apac",
  "apac-ne",
  "apac-se",
  "oc",
  "afr",
  "me",
] as const;

export interface Placement {
  jurisdiction?: (typeof JURISDICTIONS)[number];
  location?: (typeof LOCATIONS)[number];
}

export interface Namespace<Api> {
  getByName(name: string, options?: { locationHint?: Placement["location"] }): Api;
  jurisdiction(name: NonNullable<Placement["jurisdiction"]>): Namespace<Api>;
}

/** A placed ID is a UUID of version 8, which is for custom layouts. The two digits after the version say where. */
const [VERSION_AT, PLACED] = [14, "8"];

export function newOrganizationId({ jurisdiction, location }: Placement): string {
  const id = crypto.randomUUID();
  if (!jurisdiction && !location) return id;
  const digit = (list: readonly string[], chosen = "") => (list.indexOf(chosen) + 1).toString(16);
  const mark = PLACED + digit(JURISDICTIONS, jurisdiction) + digit(LOCATIONS, location);
  return id.slice(0, VERSION_AT) + mark + id.slice(VERSION_AT + mark.length);
}

export function placementOf(organizationId: string): Placement {
  if (organizationId[VERSION_AT] !== PLACED) return {};
  const position = (offset: number) => Number.parseInt(organizationId.charAt(VERSION_AT + offset), 16) - 1;
  return { jurisdiction: JURISDICTIONS[position(1)], location: LOCATIONS[position(2)] };
}

/** Undefined on workerd, which runs on one machine and has no jurisdictions. */
export function within<Api>(namespace: Namespace<Api>, jurisdiction: Placement["jurisdiction"]) {
  try {
    return jurisdiction ? namespace.jurisdiction(jurisdiction) : namespace;
  } catch (error) {
    if (error instanceof Error && error.message.includes("not implemented in workerd")) return undefined;
    throw error;
  }
}

/** One of an organization's objects. A backup from a jurisdiction also opens on an operator's own server. */
export function placed<Api>(namespace: Namespace<Api>, organizationId: string, name: string): Api {
  const { jurisdiction, location } = placementOf(organizationId);
  return (within(namespace, jurisdiction) ?? namespace).getByName(
    name,
    location && { locationHint: location },
  );
}
