import assert from "node:assert/strict";
import { Connection, postRequest } from "./connection.ts";
import { compare, throughput } from "./measure.ts";

export const VERSIONS = ["2025-11-25", "2026-07-28"];

/** A request as a client of that protocol version sends it. */
export function mcpRequest({ origin, headers }, version, method, params = {}) {
  const fields = {
    ...headers,
    accept: "application/json, text/event-stream",
    "mcp-protocol-version": version,
  };
  const message = { jsonrpc: "2.0", id: 1, method, params };
  if (version < "2026") return postRequest(`${origin}/mcp`, fields, message);

  const _meta = {
    "io.modelcontextprotocol/protocolVersion": version,
    "io.modelcontextprotocol/clientInfo": { name: "bondpad-bench", version: "1" },
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const routing = { "mcp-method": method, ...(params.name && { "mcp-name": params.name }) };
  return postRequest(
    `${origin}/mcp`,
    { ...fields, ...routing },
    { ...message, params: { ...params, _meta } },
  );
}

/** The result in a successful reply's body, which is JSON or one server-sent event. */
export function resultIn(body) {
  const text = body.toString();
  const { result } = JSON.parse(/^data: (.+)$/m.exec(text)?.[1] ?? text);
  if (!result || result.isError) throw new Error(text);
  return result;
}

export async function mcpReply(origin, request) {
  using connection = await Connection.open(origin);
  const body = await connection.send(request);
  return { body, result: resultIn(body) };
}

/** Takes the `params` in turn. Each reply is checked once in full, and under load must equal that, which costs the client next to nothing. */
export async function side(server, version, method, params = [{}]) {
  using connection = await Connection.open(server.origin);
  const exchanges = [];
  for (const each of params) {
    const request = mcpRequest(server, version, method, each);
    // A first reply may be made another way than its repeats.
    if (exchanges.length === 0) await connection.send(request);
    const body = await connection.send(request);
    const check = (reply) => reply.equals(body) || assert.fail(`Unexpected reply: ${reply.toString()}`);
    exchanges.push({ request, check, result: resultIn(body), bytes: body.length });
  }
  let turn = 0;
  const next = () => exchanges[turn++ % exchanges.length];
  const sample = () => throughput(server.origin, next, { connections: 8, duration: 500 });
  return { ...exchanges[0], results: exchanges.map(({ result }) => result), sample };
}

export async function race(ours, theirs, rounds = 11) {
  const sides = { measured: ours.sample, against: theirs.sample };
  return { unit: "/s", ...(await compare(sides, { warmUps: 4, rounds })) };
}
