import { describe, expect, inject, test } from "vitest";
import { SCOPES } from "../../../shared/call/scopes.ts";
import { ownGateway } from "../../support/gateway.ts";
import { rpc } from "../../support/mcp.ts";

const origin = String(inject("origin"));
const getJson = async (url) => (await fetch(url)).json();

describe("discovery", () => {
  test.each(["/mcp", "/mcp/plugin", "/mcp/read", "/mcp/assist", "/mcp/execute?groups=files"])(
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
