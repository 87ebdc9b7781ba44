// What the tool list takes of a model's context.
import { startGateway } from "../support/gateway.ts";
import { mcpReply, mcpRequest, VERSIONS } from "../support/mcp.ts";

const BUDGET = 700;

export default async function schemas({ scratch }) {
  await using gateway = await startGateway(scratch);
  const { result } = await mcpReply(gateway.origin, mcpRequest(gateway, VERSIONS[0], "tools/list"));
  const lengths = result.tools.map(
    ({ name, description, inputSchema }) => JSON.stringify({ name, description, inputSchema }).length,
  );
  const measured = lengths.reduce((sum, length) => sum + length) / lengths.length;
  return [{ name: "mean tool definition : budget", unit: "chars", measured, against: BUDGET, atMost: 1 }];
}
