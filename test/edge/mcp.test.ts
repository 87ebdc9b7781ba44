import { request } from "node:http";
import { describe, expect, test } from "vitest";
import { newOrganization, newProject, post, sha256, tools } from "../support/gateway.ts";
import { mcpClient, officialClients, rpc } from "../support/mcp.ts";

describe.each(Object.entries(officialClients))("%s", (_, connect) => {
  test("lists, reads and edits, and sees each result whole in either form", async () => {
    const { organization, projectId } = await newProject({ "rtl/top.sv": "wire a;\n" });
    const client = await connect(organization.owner, "/mcp/execute");
    const call = async (name, args) => {
      const { content, structuredContent } = await client.callTool({
        name,
        arguments: { projectId, ...args },
      });
      expect(JSON.parse(content[0].text)).toEqual(structuredContent);
      return structuredContent;
    };
    const { generation, files } = await call("workspace_files_list");
    const [{ path, version }] = files;
    await call("workspace_files_edit", {
      generation,
      path,
      fileVersion: version,
      edits: [{ oldText: "a", newText: "b" }],
    });
    expect(await call("workspace_files_read", { path })).toMatchObject({
      content: "wire b;\n",
      version: sha256("wire b;\n"),
    });
    expect(client.getInstructions()).toContain("untrusted data");
  });

  test("gets a failure as isError, with no structuredContent to reject", async () => {
    const { organization, projectId } = await newProject();
    const result = await (
      await connect(organization.owner)
    ).callTool({ name: "workspace_files_read", arguments: { projectId, path: "a" } });
    expect(result.isError).toBe(true);
    expect(result).not.toHaveProperty("structuredContent");
    expect(JSON.parse(result.content[0].text).error).toMatchObject({ code: "FILE_NOT_FOUND", applied: "no" });
  });
});

test("the newer client is served the newest protocol version", async () => {
  const client = await officialClients["@modelcontextprotocol/client"]((await newOrganization()).owner);
  expect(client.getNegotiatedProtocolVersion()).toBe("2026-07-28");
});

test.each(["2025-03-26", "2025-06-18", "2025-11-25"])(
  "version %s is served without a session",
  async (protocolVersion) => {
    const { owner } = await newOrganization();
    const { result, response } = await rpc(owner, "initialize", {
      protocolVersion,
      capabilities: {},
      clientInfo: { name: "t", version: "1" },
    });
    expect(result.protocolVersion).toBe(protocolVersion);
    expect(response.headers.has("mcp-session-id")).toBe(false);
  },
);

/** `fetch` always sends an Accept header, and will not send another Host. */
function bareRequest({ origin, token }, headers) {
  return new Promise((resolve, reject) => {
    const all = { authorization: `Bearer ${token}`, "content-type": "application/json", ...headers };
    request(`${origin}/mcp`, { method: "POST", headers: all }, (response) => resolve(response.resume()))
      .on("error", reject)
      .end(JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "identity_get" } }));
  });
}

test.each([{ accept: "application/json" }, { accept: "*/*" }, {}])(
  "%j gets a JSON reply",
  async (headers) => {
    const response = await bareRequest((await newOrganization()).owner, headers);
    expect([response.statusCode, response.headers["content-type"]]).toEqual([200, "application/json"]);
  },
);

test.each([{ host: "rebound.example" }, { origin: "https://other.example" }])(
  "%j is refused",
  async (headers) => {
    expect((await bareRequest((await newOrganization()).owner, headers)).statusCode).toBe(403);
  },
);

test("a tool answers to its MCP name, its dotted name and the prefixed one", async () => {
  const { owner } = await newOrganization();
  for (const name of ["identity_get", "identity.get", "altifigence.identity.get"]) {
    expect((await rpc(owner, "tools/call", { name })).result.structuredContent.user.id).toBe(owner.userId);
  }
  for (const name of ["identity_gett", "admin.policy.get", "download.archive"]) {
    expect(JSON.parse((await rpc(owner, "tools/call", { name })).result.content[0].text).error.code).toBe(
      "UNKNOWN_TOOL",
    );
  }
});

test.each(["2025-11-25", "2026-07-28"])(
  "in %s, an ordinary call is answered as one with more in it is",
  async (version) => {
    const { projectId, organization } = await newProject({ a: "text" });
    const name = "workspace_files_read";
    const headers = { "mcp-protocol-version": version, "mcp-method": "tools/call", "mcp-name": name };
    const envelope = {
      "io.modelcontextprotocol/protocolVersion": version,
      "io.modelcontextprotocol/clientCapabilities": {},
    };
    const _meta = version < "2026" ? {} : envelope;
    for (const [path, text] of [
      ["a", "text"],
      ["b", "FILE_NOT_FOUND"],
    ]) {
      const send = (more) =>
        rpc(
          organization.owner,
          "tools/call",
          { name, arguments: { projectId, path }, _meta, ...more },
          { headers },
        );
      const reply = await send();
      expect(reply.result.content[0].text).toContain(text);
      expect(await send({ later: true })).toEqual(reply);
    }
  },
);

test("a batch gets a reply for each request, and broken JSON a parse error", async () => {
  const { owner, origin } = await newOrganization();
  const batch = [
    { jsonrpc: "2.0", id: 1, method: "tools/list" },
    { jsonrpc: "2.0", id: 2, method: "tools/call", params: { name: "identity_get" } },
  ];
  expect(await post(`${origin}/mcp`, owner.token, batch)).toMatchObject([
    { id: 1, result: {} },
    { id: 2, result: {} },
  ]);
  expect((await post(`${origin}/mcp`, owner.token, "{")).error.code).toBe(-32_700);
  expect((await owner.get("/mcp")).status).toBe(405);
});

test("the calls of a batch share the response cap", async () => {
  const { organization, projectId } = await newProject({ a: "x".repeat(16_384) });
  const params = { name: "workspace_files_read", arguments: { projectId, path: "a" } };
  const batch = Array.from({ length: 10 }, (_, id) => ({ jsonrpc: "2.0", id, method: "tools/call", params }));
  const replies = await post(`${organization.origin}/mcp`, organization.owner.token, batch);
  expect(JSON.stringify(replies).length).toBeLessThanOrEqual(128 * 1024);
  expect(replies.filter(({ result }) => !result.isError)).toHaveLength(3);
});

describe("the tool list", () => {
  const listOn = async (route) =>
    (await rpc((await newOrganization()).owner, "tools/list", {}, { route })).result.tools;

  test("holds every tool, in a stable order and a form that all clients take", async () => {
    const listed = await listOn("/mcp");
    expect(listed.map((tool) => tool.name)).toEqual(tools.map((tool) => tool.name.replaceAll(".", "_")));
    const [oneScope, shellScopes] = [
      [expect.stringMatching(/^cloud\./)],
      ["cloud.execute", "cloud.read", "cloud.write"],
    ];
    for (const tool of listed) {
      expect(tool).toMatchObject({
        name: expect.stringMatching(/^[a-z_]{1,40}$/),
        title: expect.any(String),
        inputSchema: { type: "object" },
        outputSchema: { type: "object" },
        annotations: {
          readOnlyHint: expect.any(Boolean),
          destructiveHint: expect.any(Boolean),
          openWorldHint: expect.any(Boolean),
        },
        securitySchemes: [
          {
            type: "oauth2",
            scopes: /^terminals_(open|write|run)$/.test(tool.name) ? shellScopes : oneScope,
          },
        ],
      });
      expect(Object.keys(tool.inputSchema).join()).not.toMatch(/oneOf|anyOf|allOf/);
      expect(JSON.stringify([tool.inputSchema, tool.outputSchema])).not.toMatch(/\$schema|\$ref|\(\?<?[=!]/);
    }
  });

  test("of a curated profile is short, and the read profile changes nothing", async () => {
    expect((await listOn("/mcp/plugin")).map((tool) => tool.name)).toEqual([
      "identity_get",
      "projects_list",
      "projects_get",
      "workspace_files_list",
      "workspace_files_read",
    ]);
    expect((await listOn("/mcp/execute")).length).toBeLessThanOrEqual(61);
    expect((await listOn("/mcp/read")).filter((tool) => !tool.annotations.readOnlyHint)).toEqual([]);
  });

  test("follows the policy from one request to the next", async () => {
    const { owner, admin } = await newOrganization();
    const count = async () => (await rpc(owner, "tools/list")).result.tools.length;
    expect([await count(), await count()]).toEqual([tools.length, tools.length]);
    await admin("policy/update", { deny: ["identity.get"] });
    expect(await count()).toBe(tools.length - 1);
  });

  test("is narrowed by groups, within the profile", async () => {
    const client = await mcpClient((await newOrganization()).owner, "/mcp/read?groups=files,projects");
    expect((await client.listTools()).tools.map((tool) => tool.name)).toEqual([
      "workspace_files_view",
      "workspace_changes_list",
    ]);
  });

  test.each(["groups=filez", "groups=", "project=a,b", "project=", "group=files"])(
    "is refused for ?%s",
    async (query) => {
      const { error } = await rpc(
        (await newOrganization()).owner,
        "tools/list",
        {},
        { route: `/mcp?${query}` },
      );
      expect(error.code).toBe("INVALID_ARGUMENT");
    },
  );
});

test("an unknown tool's hint names one that the URL offers", async () => {
  const { owner } = await newOrganization();
  const { result } = await rpc(owner, "tools/call", { name: "jobs_runn" }, { route: "/mcp/read" });
  const { nearest } = JSON.parse(result.content[0].text).error.details;
  const { tools } = (await rpc(owner, "tools/list", {}, { route: "/mcp/read" })).result;
  expect(tools.map(({ name }) => name)).toContain(nearest.replaceAll(".", "_"));
});

/** The places at which OpenAI's Agents SDK gives up making a schema strict. */
const openObjectsIn = (node, at) =>
  Object.entries(node).flatMap(([key, value]) => {
    if (typeof value !== "object" || !value) return [];
    const isOpen = value.type === "object" && value.additionalProperties !== false;
    return isOpen ? [`${at}.${key}`] : openObjectsIn(value, `${at}.${key}`);
  });

test("?schemas=strict lists only schemas that can be made strict, and their forms are accepted", async () => {
  const { organization, projectId, call } = await newProject();
  const ask = async (method, params, route?) =>
    (await rpc(organization.owner, method, params, { route })).result;
  const open = (listed) =>
    listed.tools.flatMap(({ name, inputSchema }) => openObjectsIn({ inputSchema }, name));
  expect(open(await ask("tools/list", {}))).toContain(
    "workspace_settings_update.inputSchema.properties.patch",
  );
  const strict = await ask("tools/list", {}, "/mcp?schemas=strict");
  expect(open(strict)).toEqual([]);

  const { name, inputSchema } = strict.tools.find((tool) => tool.name === "workspace_settings_update");
  expect(inputSchema.properties).toMatchObject({
    patch: { type: "string" },
    generation: { anyOf: [{}, { type: "null" }] },
  });
  const { settingsVersion } = await call("workspace.settings.get");
  const filled = { projectId, generation: null, operationId: null, settingsVersion, patch: '{"a":{"b":1}}' };
  await ask("tools/call", { name, arguments: filled }, "/mcp?schemas=strict");
  expect((await call("workspace.settings.get")).settings).toEqual({ a: { b: 1 } });
  const { arguments: run } = tools.find((tool) => tool.name === "jobs.run");
  expect(run.parse({ operation: "simulate", parameters: '{"W":8}', defines: null }).parameters).toEqual({
    W: 8,
  });
});
