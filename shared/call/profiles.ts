/** Each profile's MCP route. `full` holds every tool; a tool names the curated ones that hold it. */
export const PROFILE_ROUTES = {
  full: "/mcp",
  plugin: "/mcp/plugin",
  read: "/mcp/read",
  execute: "/mcp/execute",
  assist: "/mcp/assist",
} as const;

export type Profile = keyof typeof PROFILE_ROUTES;
export const PROFILES = ["full", "plugin", "read", "execute", "assist"] as const satisfies Profile[];

export function inProfile(tool: { profiles: Profile[] }, profile: Profile): boolean {
  return profile === "full" || tool.profiles.includes(profile);
}

/** What a request's URL offers: a profile, perhaps narrowed to some groups or pinned to one project. */
export interface Route {
  profile: Profile;
  groups?: string[];
  /** It may be a slug until the Organization has looked it up. */
  projectId?: string;
}

export const isOnRoute = (
  tool: { profiles: Profile[]; group: string },
  { profile, groups }: Route,
): boolean => inProfile(tool, profile) && groups?.includes(tool.group) !== false;
