// What a connection can call at this moment, and why it cannot call the rest, in words for a person.
import { z } from "zod";
import type { Tool } from "../call/tool.ts";
import { closedAmong, closedThrough, type Gates, ownClosedGate } from "./availability.ts";

export const connectionTools = z.object({
  open: z.array(z.string()),
  closed: z.array(z.object({ reason: z.string(), tools: z.array(z.string()) })),
});

const CLOSED = {
  service: "Closed by the operator",
  catalog: "Closed by the operator",
  policy: "Closed by the tool policy",
  consent: "Unticked at consent",
};

export function toolsOf(gates: Gates): z.output<typeof connectionTools> {
  const byReason = Map.groupBy(gates.catalog.tools, (tool) => reasonFor(tool, gates));
  const names = (tools: Tool[] = []) => tools.map(({ name }) => name);
  return {
    open: names(byReason.get(undefined)),
    closed: [...byReason].flatMap(([reason, tools]) => (reason ? [{ reason, tools: names(tools) }] : [])),
  };
}

function reasonFor(tool: Tool, gates: Gates): string | undefined {
  const gate = ownClosedGate(tool, gates);
  if (!gate) {
    const other = closedThrough(tool, gates);
    return other && `Closed with ${other.name}`;
  }
  const [closed] = closedAmong([tool.name], gates);
  if (closed) return CLOSED[closed.gate];
  if (gate === "policy") return "New, and not yet allowed by the tool policy";
  return gates.connection.tools.includes(tool.name) ? "Not for a pinned connection" : "Not granted";
}
