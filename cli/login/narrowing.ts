import { PROFILE_ROUTES, PROFILES } from "../../shared/call/profiles.ts";
import { CliError } from "../base/errors.ts";

/** What an MCP URL limits a login to: its profile, groups and project. A part that cannot be kept is refused. */
export function narrowingOf(address: string): URLSearchParams {
  const { pathname, searchParams } = new URL(address);
  const path = pathname.replace(/\/+$/, "");
  const profile = PROFILES.find((each) => PROFILE_ROUTES[each] === (path || PROFILE_ROUTES.full));
  if (!profile || searchParams.keys().some((key) => key !== "project" && key !== "groups")) {
    throw new CliError(
      `A login cannot be limited to that address. Give the server's own, or one that ends in ${Object.values(PROFILE_ROUTES).join(", ")}, with project or groups as its query.`,
    );
  }
  if (profile !== "full") searchParams.set("profile", profile);
  return searchParams;
}
