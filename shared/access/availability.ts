// The five gates between a connection and a tool.
import { CallError } from "../base/errors.ts";
import { listOf } from "../base/variables.ts";
import type { Catalog } from "../call/catalog.ts";
import { type ClosedTool, doesClosedWork } from "../call/closed-tools.ts";
import type { Env } from "../call/env.ts";
import { isOnRoute, type Route } from "../call/profiles.ts";
import { mcpName, type Tool } from "../call/tool.ts";
import type { Connection } from "./connections.ts";
import { ALWAYS_DOES } from "./overlaps.ts";
import type { Policy } from "./policy.ts";

/** What closes tools. Without a connection, only the operator and the policy do. */
interface Switches {
  catalog: Catalog;
  env: Env;
  policy: Policy;
  connection?: Connection;
}

export interface Gates extends Switches {
  route: Route;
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

export type Gate = keyof typeof GATE_ADVICE;

/** The first gate that is closed, if any. */
export const closedGate = (tool: Tool, gates: Gates): Gate | undefined =>
  ownClosedGate(tool, gates) ?? closedThrough(tool, gates)?.gate;

/** Checks the gates that the operator and the administrators control, which no user's consent can open. */
export const closedByOthers = (tool: Tool, switches: Switches): Gate | undefined =>
  notAllowed(tool, switches) ?? closedThrough(tool, switches)?.gate;

/** The closed tool whose work this one always does. */
export function closedThrough(tool: Tool, switches: Switches): ClosedTool | undefined {
  const other = ALWAYS_DOES[tool.name];
  return other === undefined ? undefined : closedAmong([other], switches)[0];
}

/** Those that someone has switched off. One that nobody has decided on, or that a token only lacks, is not. */
export function closedAmong(names: string[], { catalog, env, policy, connection }: Switches): ClosedTool[] {
  return names.flatMap((name): ClosedTool[] => {
    const tool = catalog.findTool(name);
    const gate = tool && closedByOperator(tool, env);
    if (gate) return [{ name, gate }];
    if (policy.decisions().get(name) === false) return [{ name, gate: "policy" }];
    return connection?.declined.includes(name) ? [{ name, gate: "consent" }] : [];
  });
}

export function ownClosedGate(tool: Tool, gates: Gates): Gate | undefined {
  const { route, connection } = gates;
  const needsAllProjects = tool.home === "organization" && !tool.worksPinned;
  if (!isOnRoute(tool, route)) return "profile";
  if (needsAllProjects && route.projectId) return "profile";
  const closed = notAllowed(tool, gates);
  if (closed) return closed;
  const consented =
    connection.tools.includes(tool.name) && tool.scopes.every((scope) => connection.scopes.includes(scope));
  return consented && !(needsAllProjects && connection.projectId) ? undefined : "consent";
}

const notAllowed = (tool: Tool, { env, policy }: Switches) =>
  closedByOperator(tool, env) ?? (policy.allows(tool.name) ? undefined : "policy");

function closedByOperator(tool: Tool, env: Env) {
  if (listOf(env.BONDPAD_DISABLED_GROUPS).includes(tool.group)) return "service";
  const isListed = listOf(env.BONDPAD_DISABLED_TOOLS).some((name) =>
    [tool.name, mcpName(tool)].includes(name),
  );
  return isListed ? "catalog" : undefined;
}

export function requireAvailable(tool: Tool, gates: Gates): void {
  const gate = ownClosedGate(tool, gates);
  if (!gate) {
    const other = closedThrough(tool, gates);
    if (other) throw doesClosedWork(tool.name, other);
    return;
  }
  // An OAuth client can ask for a missing scope by itself. It must name those it has too, or it loses them.
  const { kind, scopes } = gates.connection;
  const requiredScopes = [...new Set([...scopes, ...tool.scopes])];
  const canStepUp = gate === "consent" && kind === "oauth" && requiredScopes.length > scopes.length;
  const details = { gate, ...(canStepUp && { requiredScopes }) };
  throw new CallError("TOOL_NOT_AVAILABLE", `${tool.name} is not available: ${GATE_ADVICE[gate]}.`, details);
}
