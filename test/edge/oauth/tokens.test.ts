import { describe, expect, inject, test } from "vitest";
import { connection, newOrganization, post } from "../../support/gateway.ts";
import { rpc } from "../../support/mcp.ts";
import { newApp } from "./app.ts";

const origin = String(inject("origin"));
const codeOf = async (who) => (await who.call("projects.list")).error?.code;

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
