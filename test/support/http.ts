/** The reply's JSON, whether it is a result or `{ error }`. */
export async function post(url, token, body = {}, headers = {}) {
  const response = await fetch(url, {
    method: "POST",
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json", ...headers },
    body: typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body),
  });
  return Object.defineProperty(await response.json(), "response", { value: response });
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
