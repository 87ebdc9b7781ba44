// One organization on a gateway, and the ways into it.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { unpackTar } from "modern-tar";
import { sha256 } from "../../shared/base/hash.ts";
import { connection, post, succeeded } from "../support/http.ts";
import { SECRET } from "../support/launch.ts";
import { sessionFrom } from "../support/providers.ts";

/** Stands in for a reply that never came. */
export const NO_REPLY = { error: { code: "NO_REPLY", applied: "maybe" } };

export async function openWorld(origin) {
  const founding = { name: "Test Silicon", ownerEmail: "owner@example.com", ownerName: "Owner" };
  const founded = succeeded(await post(`${origin}/admin/organizations/create`, SECRET, founding));
  const { organizationId } = founded;
  let adminToken, unprotect;
  const admin = async (path, body) => succeeded(await post(`${origin}/admin/${path}`, adminToken, body));
  async function enterWith(token) {
    adminToken = token;
    unprotect = await signIn((await admin("users/sign-in-link")).signInUrl);
  }
  await enterWith(founded.adminToken);
  await admin("policy/update", { callsPerMinute: 0 });

  /** Without a project, the Organization. */
  function sql(projectId, query) {
    const name = projectId ? `${organizationId}/${projectId}` : organizationId;
    return post(`${origin}/test/sql`, "", { object: projectId ? "WORKSPACE" : "ORGANIZATION", name, query });
  }

  /** A client's line. `send` gives a result or `{ error }`, and rejects if the transport fails. */
  async function connect(overMcp) {
    const { token } = await admin("tokens/create", { name: "client", profile: "full" });
    const mcp = overMcp ? await mcpClient(origin, token) : undefined;
    async function send({ name, args, key }, signal) {
      if (name === "console.unprotect") return unprotect(args.projectId);
      if (name.startsWith("download.")) return download(connection(origin, token), name, args);
      const isAdmin = name.startsWith("admin.");
      if (mcp && !isAdmin) {
        const result = await mcp.callTool({ name, arguments: { ...args, ...(key && { operationId: key }) } });
        return JSON.parse(result.content[0].text);
      }
      const response = await fetch(`${origin}/${isAdmin ? "" : "api/"}${name.replaceAll(".", "/")}`, {
        method: "POST",
        headers: {
          authorization: `Bearer ${isAdmin ? adminToken : token}`,
          "content-type": "application/json",
          // Packing and unpacking small replies would only slow the run.
          "accept-encoding": "identity",
          ...(key && { "idempotency-key": key }),
        },
        body: JSON.stringify(args),
        signal,
      });
      return response.json();
    }
    return { send, token, canHangUp: !overMcp, close: () => mcp?.close() };
  }

  return {
    origin,
    organizationId,
    admin,
    enterWith,
    connect,
    sql: async (...args) => succeeded(await sql(...args)),
    evict: (projectId) => sql(projectId, "EVICT"),
  };
}

async function mcpClient(origin, token) {
  const client = new Client({ name: "faults", version: "1" }, { versionNegotiation: { mode: "auto" } });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${origin}/mcp`), { requestInit }));
  return client;
}

async function download({ get }, name, args) {
  const route = name === "download.file" ? "files/raw" : "archive";
  const response = await get(`/api/workspace/${route}?${new URLSearchParams(args)}`);
  if (!response.ok) return response.json();
  const bytes = new Uint8Array(await response.arrayBuffer());
  if (name === "download.file") return { version: sha256(bytes) };
  const entries = await unpackTar(bytes, { strict: true });
  if (name === "download.texts")
    return {
      texts: Object.fromEntries(
        entries.map(({ header, data }) => [header.name, Buffer.from(data ?? "").toString("latin1")]),
      ),
    };
  return { files: entries.map(({ header, data }) => ({ path: header.name, version: sha256(data ?? "") })) };
}

/** Only the console can switch protection off. */
async function signIn(signInUrl) {
  const session = await sessionFrom(signInUrl);
  return async (projectId) => {
    const page = `/console/projects/${projectId}/settings`;
    // Where protection is off already, the form offers the lock, ticked.
    const response = await session
      .submit(page, "settings.nda", { protected: "false", lock: "false" })
      .catch(() => undefined);
    if (!response) return NO_REPLY;
    await response.arrayBuffer();
    // A page does not say whether its refusal came before the change.
    return response.status === 303 ? {} : NO_REPLY;
  };
}
