import { createServer } from "node:http";
import { describe, expect, inject, test } from "vitest";
import { SCOPES } from "../../shared/scopes.ts";
import { connection, newOrganization, newProject, ownGateway, post, succeeded } from "../support/gateway.ts";
import { rpc } from "../support/mcp.ts";
import { formOf, newApp, REDIRECT } from "./app.ts";
import { listen } from "./helpers.ts";

const origin = String(inject("origin"));
const getJson = async (url) => (await fetch(url)).json();
const codeOf = async (who) => (await who.call("projects.list")).error?.code;
const answerOf = (response) => Object.fromEntries(new URL(response.headers.get("location")).searchParams);

describe("discovery", () => {
  test.each(["/mcp", "/mcp/plugin", "/mcp/read", "/mcp/execute?groups=files"])(
    "a 401 on %s leads to metadata for that exact URL",
    async (route) => {
      const { response } = await rpc({ origin, token: "" }, "ping", {}, { route });
      const [, url] = /resource_metadata="([^"]+)"/.exec(response.headers.get("www-authenticate"));
      expect(await getJson(url)).toMatchObject({
        resource: origin + route,
        authorization_servers: [origin],
        scopes_supported: SCOPES,
      });
    },
  );

  test("the server's metadata offers what ChatGPT and Claude need", async () => {
    expect(await getJson(`${origin}/.well-known/oauth-authorization-server`)).toMatchObject({
      issuer: origin,
      scopes_supported: SCOPES,
      code_challenge_methods_supported: ["S256"],
      client_id_metadata_document_supported: true,
      authorization_response_iss_parameter_supported: true,
      registration_endpoint: expect.any(String),
      revocation_endpoint: expect.any(String),
      token_endpoint_auth_methods_supported: expect.arrayContaining(["none", "private_key_jwt"]),
    });
  });

  test("behind a proxy the issuer is the public URL", async () => {
    const gateway = await ownGateway({ BONDPAD_PUBLIC_URL: "https://bondpad.example" });
    expect((await getJson(`${gateway.origin}/.well-known/oauth-authorization-server`)).issuer).toBe(
      "https://bondpad.example",
    );
  });
});

describe("an authorization request", () => {
  test.each([{ redirect_uri: "https://other.example/callback" }, { client_id: "unknown" }])(
    "with %j gets a page, and no redirect",
    async (parameters) => {
      const response = await (await newApp(await newOrganization())).open(parameters);
      expect([response.status, response.headers.get("location")]).toEqual([400, null]);
      expect(await response.text()).toContain("Nothing was shared");
    },
  );

  test.each([
    [{ code_challenge: undefined, code_challenge_method: undefined }, "invalid_request"],
    [{ code_challenge_method: "plain" }, "invalid_request"],
    [{ resource: "https://other.example/mcp" }, "invalid_target"],
    [{ response_type: "token" }, "unsupported_response_type"],
  ])("with %j goes back as %s, also for a client that has a secret", async (parameters, error) => {
    const app = await newApp(await newOrganization(), {
      metadata: { token_endpoint_auth_method: "client_secret_post" },
    });
    expect(answerOf(await app.open(parameters))).toMatchObject({ error, state: "s", iss: origin });
  });

  test("that is faulty sends nobody who is signed out on to the app's address", async () => {
    const app = await newApp(await newOrganization());
    const response = await app.open({ response_type: "token" }, { headers: { cookie: "" } });
    expect([response.status, response.headers.get("location")]).toEqual([400, null]);
    expect(await response.text()).toContain(`href="${REDIRECT}?error=unsupported_response_type`);
  });

  test("that is shown again keeps what was unticked", async () => {
    const app = await newApp(await newOrganization());
    const response = await app.submit({}, (form) => {
      form.delete("scope");
      form.delete("tool", "projects.delete");
    });
    const again = formOf(await response.text());
    expect([response.status, again.getAll("scope")]).toEqual([400, []]);
    expect([again.has("tool", "projects.delete"), again.has("tool", "projects.list")]).toEqual([false, true]);
  });

  test("warns when the project in its URL cannot be pinned", async () => {
    const { organization, projectId } = await newProject();
    const pageFor = async (person?) => {
      const app = await newApp(organization, { person });
      return (await app.open({ resource: `${origin}/mcp?project=${projectId}` })).text();
    };
    expect(await pageFor()).not.toContain("a project that you cannot use");
    expect(await pageFor(await organization.newPerson())).toContain("a project that you cannot use");
  });

  test("may return to a loopback address on any port", async () => {
    const app = await newApp(await newOrganization(), {
      metadata: { redirect_uris: ["http://localhost/callback"] },
    });
    expect(
      (await app.submit({ redirect_uri: "http://localhost:41234/callback" })).headers.get("location"),
    ).toMatch(/^http:\/\/localhost:41234\/callback\?code=/);
  });

  test("that is denied goes back as access_denied, and leaves no connection", async () => {
    const organization = await newOrganization();
    const response = await (await newApp(organization)).submit({}, (form) => form.set("decision", "deny"));
    expect(answerOf(response)).toEqual(
      expect.objectContaining({ error: "access_denied", state: "s", iss: origin }),
    );
    expect(await organization.sql("SELECT 1 FROM connections WHERE kind = 'oauth'")).toEqual([]);
  });

  test.each([
    ["another origin", undefined, { origin: "https://other.example" }],
    ["a sibling site", undefined, { "sec-fetch-site": "same-site" }],
    ["a page without the form's token", (form) => form.delete("formToken"), {}],
  ])("posted from %s is refused", async (_, edit, headers) => {
    const response = await (await newApp(await newOrganization())).submit({}, edit, headers);
    expect([response.status, response.headers.get("location")]).toEqual([403, null]);
    expect(await response.text()).toContain("another site");
  });

  test("does not make the server fetch from this machine", async () => {
    let connections = 0;
    const port = await listen(createServer().on("connection", () => connections++));
    const app = await newApp(await newOrganization());
    for (const host of ["127.0.0.1", "localhost"]) {
      expect(await (await app.open({ client_id: `https://${host}:${port}/client.json` })).text()).toContain(
        "metadata document",
      );
    }
    expect(connections).toBe(0);
  });
});

describe("a code", () => {
  test("needs its PKCE verifier", async () => {
    const app = await newApp(await newOrganization());
    const code = await app.code();
    expect((await app.exchange({ code, code_verifier: undefined })).error).toBe("invalid_request");
    expect((await app.exchange({ code, code_verifier: "x".repeat(43) })).error).toBe("invalid_grant");
    expect(await codeOf(connection(origin, code))).toBe("UNAUTHENTICATED");
  });

  test("used again is refused, and ends the tokens that it gave", async () => {
    const app = await newApp(await newOrganization());
    const code = await app.code();
    const first = connection(origin, (await app.exchange({ code })).access_token);
    expect(await codeOf(first)).toBeUndefined();
    expect((await app.exchange({ code })).error).toBe("invalid_grant");
    expect(await codeOf(first)).toBe("UNAUTHENTICATED");
  });

  test("exchanged ten times at once gives one set of tokens", async () => {
    const app = await newApp(await newOrganization());
    const code = await app.code();
    const replies = await Promise.all(Array.from({ length: 10 }, () => app.exchange({ code })));
    expect(replies.filter((reply) => reply.error === "invalid_grant")).toHaveLength(9);
  });
});

describe("a token", () => {
  test("works for its own resource only, and never as an admin token or a session", async () => {
    const organization = await newOrganization();
    const app = await newApp(organization);
    const read = await app.connect({ resource: `${origin}/mcp/read?groups=browse` });
    expect((await rpc(read, "tools/list", {}, { route: "/mcp/read" })).result.tools).toHaveLength(5);
    const { error, response } = await rpc(read, "tools/list");
    expect([response.status, error.message]).toEqual([
      401,
      expect.stringContaining(`is for ${origin}/mcp/read`),
    ]);
    expect(await codeOf(read)).toBe("UNAUTHENTICATED");

    const full = await app.connect();
    expect((await post(`${origin}/admin/policy/get`, full.token)).error.code).toBe("UNAUTHENTICATED");
    const cookie = app.cookie.replace(/=.*/, `=${full.token}`);
    expect(
      (await fetch(`${origin}/console`, { redirect: "manual", headers: { cookie } })).headers.get("location"),
    ).toBe("/console/sign-in");
    expect(await codeOf(connection(origin, app.cookie.split("=")[1]))).toBe("UNAUTHENTICATED");
    expect(await codeOf(connection(origin, full.refresh_token))).toBe("UNAUTHENTICATED");
  });

  test("is stored only as a hash, and expires", async () => {
    const organization = await newOrganization();
    const tokens = await (await newApp(organization)).connect();
    const stored = JSON.stringify(await organization.sql("SELECT * FROM records"));
    for (const secret of [tokens.access_token, tokens.refresh_token])
      expect(stored).not.toContain(secret.split(":")[2]);
    await organization.sql(
      "UPDATE records SET value = json_set(value, '$.expiresAt', 1) WHERE key LIKE 'token:%'",
    );
    expect(await codeOf(tokens)).toBe("UNAUTHENTICATED");
  });

  test("that lacks a tool's scope gets a 403 challenge for it", async () => {
    const tokens = await (
      await newApp(await newOrganization())
    ).connect({ scope: "https://api.example/cloud.read offline_access" });
    expect(tokens.scope).toBe("cloud.read");
    const { result, response } = await rpc(tokens, "tools/call", {
      name: "projects_create",
      arguments: { name: "a" },
    });
    const challenge = response.headers.get("www-authenticate");
    expect([response.status, challenge]).toEqual([
      403,
      expect.stringMatching(/resource_metadata=.*error="insufficient_scope".*scope="cloud.read cloud.write"/),
    ]);
    expect(result).toMatchObject({ isError: true, _meta: { "mcp/www_authenticate": [challenge] } });
    expect(JSON.parse(result.content[0].text).error).toMatchObject({
      code: "TOOL_NOT_AVAILABLE",
      details: { gate: "consent" },
    });
  });

  test("gets no tool that was not offered, or whose scope was unticked", async () => {
    const app = await newApp(await newOrganization());
    const forged = await app.connect({ scope: "cloud.read" }, (form) => {
      form.append("scope", "cloud.write");
      form.append("tool", "projects.create");
    });
    const unticked = await app.connect({}, (form) => form.delete("scope", "cloud.write"));
    const narrowed = await app.refresh(await app.connect(), { scope: "cloud.read" });
    for (const who of [forged, unticked, narrowed])
      expect((await who.call("projects.create", { name: "a" })).error.code).toBe("TOOL_NOT_AVAILABLE");
  });

  test("can be refreshed with the scope that its client first named, even if that is none of Bondpad's", async () => {
    const app = await newApp(await newOrganization());
    const tokens = await app.connect({ scope: "offline_access" });
    const refreshed = await app.refresh(tokens, { scope: "offline_access" });
    expect([refreshed.error, refreshed.scope]).toEqual([undefined, tokens.scope]);
  });

  test("is rotated by a refresh, and an old refresh token that comes back ends the grant", async () => {
    const app = await newApp(await newOrganization());
    const first = await app.connect();
    const third = await app.refresh(await app.refresh(first));
    expect((await app.refresh({ refresh_token: third.refresh_token.replace(/[^:]*$/, "guess") })).error).toBe(
      "invalid_grant",
    );
    expect(await codeOf(third)).toBeUndefined();

    expect((await app.refresh(first)).error).toBe("invalid_grant");
    expect([await codeOf(third), (await app.refresh(third)).error]).toEqual([
      "UNAUTHENTICATED",
      "invalid_grant",
    ]);
  });

  test.each(["access_token", "refresh_token"])(
    "stops at once when its client revokes the %s",
    async (kind) => {
      const app = await newApp(await newOrganization());
      const tokens = await app.connect();
      await app.revoke(tokens[kind]);
      expect(await codeOf(tokens)).toBe("UNAUTHENTICATED");
    },
  );
});

describe("from the very next call, an OAuth connection obeys", () => {
  const devicesOf = async (who) => (await who.call("organization.devices")).devices;

  test.each([
    [
      "its revocation",
      "UNAUTHENTICATED",
      "invalid_grant",
      async ({ organization }, person) =>
        organization.admin("tokens/revoke", {
          tokenId: (await devicesOf(person)).find(({ kind }) => kind === "oauth").id,
        }),
    ],
    [
      "a narrower policy",
      "TOOL_NOT_AVAILABLE",
      undefined,
      ({ organization }) => organization.admin("policy/update", { deny: ["workspace.files.list"] }),
    ],
    [
      "its user's removal from the project",
      "PROJECT_NOT_FOUND",
      undefined,
      (project, { userId }) => project.call("members.remove", { userId }),
    ],
    ["NDA protection", "NDA_PROJECT_PROTECTED", undefined, (project) => project.protect()],
    [
      "signing out everywhere",
      "cloud_reauthorization_required",
      "invalid_grant",
      ({ organization }, { userId }) => organization.admin("users/sign-out", { userId }),
    ],
    [
      "deactivation",
      "UNAUTHENTICATED",
      "invalid_grant",
      ({ organization }, { userId }) => organization.admin("users/deactivate", { userId }),
    ],
  ])("%s, and a refresh does not undo it", async (_, code, refreshError, change) => {
    const project = await newProject();
    const person = await project.newMember("viewer");
    const app = await newApp(project.organization, { person });
    const tokens = await app.connect();
    const list = (who) => project.callAs(who)("workspace.files.list");
    succeeded(await list(tokens));

    succeeded(await change(project, person));
    expect((await list(tokens)).error.code).toBe(code);
    const refreshed = await app.refresh(tokens);
    expect(refreshed.error).toBe(refreshError);
    expect((await list(refreshed.error ? tokens : refreshed)).error.code).toBe(code);
  });
});

test("a tool from a later release stays off for a connection, even once it is allowed", async () => {
  const variables = { BONDPAD_PUBLIC_URL: "https://bondpad.example" };
  const before = await ownGateway(variables);
  const organization = await newOrganization(before.origin);
  const app = await newApp(organization);
  const { token } = await app.connect({ resource: "https://bondpad.example/mcp" });
  await before.stop();

  const after = await ownGateway({ ...variables, TEST_SLOW_TOOLS: "1" }, before.stateFolder);
  const gate = async () => (await connection(after.origin, token).call("slow.read")).error.details.gate;
  expect(await gate()).toBe("policy");
  succeeded(
    await post(`${after.origin}/admin/policy/update`, organization.adminToken, { allow: ["slow.read"] }),
  );
  expect(await gate()).toBe("consent");
});

test("each public route has a rate for each address", async () => {
  const gateway = await ownGateway({ BONDPAD_PUBLIC_RATE: "2" });
  const statuses = async (path, count, init, address = "192.0.2.1") => {
    const all = [];
    const headers = { "cf-connecting-ip": address, "sec-fetch-site": "none" };
    for (let request = 0; request < count; request++)
      all.push((await fetch(gateway.origin + path, { ...init, headers })).status === 429);
    return all.filter(Boolean).length;
  };
  const posted = { method: "POST", body: "{}" };
  expect([
    await statuses("/oauth/register", 3, posted),
    await statuses("/oauth/token", 21, posted),
    await statuses("/oauth/authorize", 5),
    await statuses("/console/sign-in/guess", 3),
    await statuses("/admin/organizations/create", 3, posted),
    await statuses("/oauth/register", 2, posted, "2001:db8::1"),
    await statuses("/oauth/register", 1, posted, "2001:db8:0:0:ffff::2"),
  ]).toEqual([1, 1, 1, 1, 1, 0, 1]);
});
