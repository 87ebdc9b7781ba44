// A model on loopback that makes a fixed list of calls and then answers. It keeps what the client sent it.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const ANSWER = "The calls are made.";

/** Clients put the server's name before a tool's, in several ways. */
export const findTool = (tools, name) =>
  tools.find((tool) => tool.name.replace(/^(mcp_+)?bondpad_+/, "") === name);

/** Under a strict schema a model cannot leave a property out, and sends null for it. */
function withNulls(value, schema) {
  if (value === undefined) return null;
  if (typeof value !== "object" || value === null) return value;
  const key = Array.isArray(value) ? "items" : "properties";
  const formOf = (node) => (node[key] ? node : node.anyOf?.map(formOf).find(Boolean));
  const { items, properties } = formOf(schema);
  if (items) return value.map((item) => withNulls(item, items));
  return Object.fromEntries(
    Object.entries(properties).map(([name, node]) => [name, withNulls(value[name], node)]),
  );
}

/** It is also the client's proxy, which passes nothing on and notes the hosts in `outside`. */
export async function startMockModel(api, calls) {
  const seen = { tools: [], results: [], outside: [] };

  function nextTurn(body) {
    const [tools, results] = [api.tools(body), api.results(body)];
    const id = `call_${results.length}`;
    // A request without tools is the client's own, such as for a title.
    if (tools.length === 0) return { id, text: "Nothing to do." };
    Object.assign(seen, { tools, results: results.map((result) => JSON.stringify(result)) });
    const call = calls[results.length];
    const tool = call && findTool(tools, call.tool);
    if (!tool) return { id, text: call ? `${call.tool} was not offered.` : ANSWER };
    return { id, tool, args: tool.strict ? withNulls(call.args, tool.schema) : call.args };
  }

  async function answer(request, response) {
    const [path, query] = request.url.split("?");
    if (!path.startsWith("/")) seen.outside.push(new URL(path).host);
    if (request.method !== "POST" || !api?.path.test(path)) return response.writeHead(404).end();
    const body = await json(request);
    const { whole, events } = api.reply(nextTurn(body), body);
    const streams = body.stream || query?.includes("alt=sse");
    const format = (event) =>
      `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
    const text = streams ? events.map(format).join("") : JSON.stringify(whole);
    response.writeHead(200, { "content-type": streams ? "text/event-stream" : "application/json" }).end(text);
  }

  const server = createServer((request, response) => {
    answer(request, response).catch((error) => response.writeHead(400).end(`The mock model: ${error.stack}`));
  });
  server.on("connect", (request, socket) => {
    seen.outside.push(request.url);
    socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  return { url, seen, [Symbol.dispose]: () => server.close().closeAllConnections() };
}
