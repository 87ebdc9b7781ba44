// Calls go through `node:http`, because `fetch` spends as much CPU time on one as the gateway does.
import { Agent, request } from "node:http";
import { json } from "node:stream/consumers";

/** Well below the five seconds after which a server closes an idle connection. */
const IDLE_MILLISECONDS = 2000;

const idleSince = new WeakMap();
const agent = new Agent({ keepAlive: true }).on("free", (socket) => idleSince.set(socket, performance.now()));

/** This goes by the clock, because no timer fires while a test waits synchronously for Git. */
function closeIdleConnections() {
  for (const socket of Object.values(agent.freeSockets).flat())
    if (performance.now() - idleSince.get(socket) > IDLE_MILLISECONDS) socket.destroy().emit("agentRemove");
}

/** The reply's JSON, whether it is a result or `{ error }`. Its `response` has the status and the headers. */
export async function post(url, token, body = {}, headers = {}) {
  closeIdleConnections();
  const { promise, resolve, reject } = Promise.withResolvers();
  const usual = { authorization: `Bearer ${token}`, "content-type": "application/json", accept: "*/*" };
  request(url, { method: "POST", agent, headers: { ...usual, ...headers } }, resolve)
    .on("error", reject)
    .end(typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body));
  const response = await promise;
  return Object.defineProperty(await json(response), "response", {
    get: () => ({ status: response.statusCode, headers: new Headers(response.headers) }),
  });
}

export function succeeded(reply) {
  if (reply.error) throw new Error(`${reply.error.code}: ${reply.error.message}`);
  return reply;
}

export function connection(origin, token) {
  return {
    origin,
    token,
    call: (tool, args, headers) => post(`${origin}/api/${tool.replaceAll(".", "/")}`, token, args, headers),
    get: (path, init) => fetch(origin + path, { headers: { authorization: `Bearer ${token}` }, ...init }),
  };
}
