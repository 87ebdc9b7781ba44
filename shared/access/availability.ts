// The five gates between a connection and a tool.
import { CallError } from "../base/errors.ts";
import { listOf } from "../base/variables.ts";
import type { Env } from "../call/env.ts";
import { isOnRoute, type Route } from "../call/profiles.ts";
import { mcpName, type Tool } from "../call/tool.ts";
import type { Connection } from "./connections.ts";
import type { Policy } from "./policy.ts";

export interface Gates {
  route: Route;
  env: Env;
  policy: Policy;
  connection: Connection;
}

const GATE_ADVICE = {
  profile: "this URL's profile, groups or project leave it out. Connect to /mcp to get every tool",
  service: "its group is not released on this deployment. The operator can release it",
  catalog: "it is disabled on this deployment. The operator can enable it",
  policy: "the organization does not allow it. An administrator can allow it in the tool policy",
  consent:
    "this connection was not granted it. Its user can connect again, or make a new token, with this tool",
};

type Gate = keyof typeof GATE_ADVICE;

/** The first gate that is closed, if any. */
export function closedGate(tool: Tool, { route, env, connection, policy }: Gates): Gate | undefined {
  const needsAllProjects = tool.home === "organization" && !tool.worksPinned;
  if (!isOnRoute(tool, route)) return "profile";
  if (needsAllProjects && route.projectId) return "profile";
  const closed = closedByOthers(tool, env, policy);
  if (closed) return closed;
  const consented =
    connection.tools.includes(tool.name) && tool.scopes.every((scope) => connection.scopes.includes(scope));
  return consented && !(needsAllProjects && connection.projectId) ? undefined : "consent";
}

/** Checks the gates that the operator and the administrators control, which no user's consent can open. */
export function closedByOthers(
  tool: Pick<Tool, "name" | "group" | "alsoDoes">,
  env: Env,
  policy: Policy,
): Gate | undefined {
  if (listOf(env.BONDPAD_DISABLED_GROUPS).includes(tool.group)) return "service";
  if (listOf(env.BONDPAD_DISABLED_TOOLS).some((name) => name === tool.name || name === mcpName(tool)))
    return "catalog";
  return policy.allows(tool.name) ? tool.alsoDoes && closedByOthers(tool.alsoDoes, env, policy) : "policy";
}

export function requireAvailable(tool: Tool, gates: Gates): void {
  const gate = closedGate(tool, gates);
  if (!gate) return;
  // An OAuth client can ask for a missing scope by itself. It must name those it has too, or it loses them.
  const { kind, scopes } = gates.connection;
  const requiredScopes = [...new Set([...scopes, ...tool.scopes])];
  const canStepUp = gate === "consent" && kind === "oauth" && requiredScopes.length > scopes.length;
  const details = { gate, ...(canStepUp && { requiredScopes }) };
  const other =
    tool.alsoDoes && closedByOthers(tool.alsoDoes, gates.env, gates.policy) === gate && tool.alsoDoes;
  const subject = other ? `${tool.name} does the work of ${other.name}, which` : tool.name;
  throw new CallError("TOOL_NOT_AVAILABLE", `${subject} is not available: ${GATE_ADVICE[gate]}.`, details);
}
