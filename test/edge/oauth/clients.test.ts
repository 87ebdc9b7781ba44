// Each official client goes from a bare URL to a tool call, with a person deciding in a real browser.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as SdkClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as SdkTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { beforeAll, describe, expect, inject, onTestFinished, test, vi } from "vitest";
import { expectAccessible, newPage } from "../../support/browser.ts";
import { newProject, succeeded } from "../../support/gateway.ts";
import { launch } from "../../support/launch.ts";
import { listen } from "../../support/listen.ts";
import { callTool } from "../../support/mcp.ts";
import { redirectReceiver } from "./helpers.ts";

const CLIENT_NAME = "<img src=x> Assistant";
const identity = { name: "bondpad-tests", version: "1" };

let origin, tls;
beforeAll(async () => {
  // A metadata document must be at an HTTPS URL.
  const folder = mkdtempSync(join(inject("scratch"), "tls-"));
  const request =
    "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost -addext subjectAltName=DNS:localhost -keyout key -out cert";
  execFileSync("openssl", request.split(" "), { cwd: folder, stdio: "ignore" });
  tls = { key: readFileSync(join(folder, "key")), cert: readFileSync(join(folder, "cert")) };
  vi.stubEnv("NODE_EXTRA_CA_CERTS", join(folder, "cert"));
  const gateway = await launch(inject("scratch"), { BONDPAD_ALLOWED_HOSTS: "localhost" });
  vi.unstubAllEnvs();
  origin = gateway.origin;
  return () => gateway.stop();
});

/** Like ChatGPT's, the document offers `private_key_jwt` beside `none`. */
async function publish(metadata) {
  const server = createServer(tls, (_, response) => {
    const document = {
      ...metadata,
      client_id: url,
      token_endpoint_auth_methods_supported: ["none", "private_key_jwt"],
    };
    response.setHeader("content-type", "application/json").end(JSON.stringify(document));
  });
  const url = `https://localhost:${await listen(server)}/client.json`;
  return url;
}

async function newProvider(redirectUrl, registration) {
  const kept = {};
  const clientMetadata = {
    client_name: CLIENT_NAME,
    redirect_uris: [redirectUrl],
    grant_types: ["authorization_code", "refresh_token"],
    token_endpoint_auth_method: "none",
  };
  return {
    kept,
    redirectUrl,
    clientMetadata,
    clientMetadataUrl: registration === "by metadata document" ? await publish(clientMetadata) : undefined,
    clientInformation: () => kept.client,
    saveClientInformation: (client) => void (kept.client = client),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => void (kept.tokens = tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: (discovery) => void (kept.discovery = discovery),
    redirectToAuthorization: (url) => void (kept.authorizationUrl = url.href),
  };
}

describe.each([
  ["@modelcontextprotocol/sdk", () => new SdkClient(identity), SdkTransport, (answer) => answer.get("code")],
  [
    "@modelcontextprotocol/client",
    () => new Client(identity, { versionNegotiation: { mode: "auto" } }),
    StreamableHTTPClientTransport,
    (answer) => answer,
  ],
])("%s", (_, newClient, Transport, finishWith) => {
  test.each(["dynamically", "by metadata document"])(
    "registers %s, gets consent, calls a tool and refreshes",
    async (registration) => {
      const { organization, projectId } = await newProject({ "top.sv": "module top; endmodule" }, origin);
      const receiver = await redirectReceiver();
      const authProvider = await newProvider(receiver.url, registration);
      const newTransport = () => new Transport(new URL(`${origin}/mcp/execute`), { authProvider });
      const first = newTransport();
      await expect(newClient().connect(first)).rejects.toThrow(/Unauthorized/i);
      expect(authProvider.kept.client.client_id.startsWith("https:")).toBe(
        registration === "by metadata document",
      );

      const page = await newPage();
      await page.goto(authProvider.kept.authorizationUrl);
      await page
        .getByLabel("Sign-in link")
        .fill(succeeded(await organization.admin("users/sign-in-link")).signInUrl);
      await page.getByRole("button", { name: "Sign in with the link" }).click();
      await page.getByRole("heading", { name: `Connect ${CLIENT_NAME}` }).waitFor();
      expect(await page.locator("main").innerText()).toContain(receiver.url);
      await expectAccessible(page);
      await page.getByLabel("workspace.files.write").uncheck();
      await page.getByLabel("Projects", { exact: true }).selectOption(projectId);
      await page.getByRole("button", { name: "Allow" }).click();
      await page.getByText("Connected").waitFor();
      expect(receiver.answers[0].get("iss")).toBe(origin);
      await first.finishAuth(finishWith(receiver.answers[0]));

      const client = newClient();
      await client.connect(newTransport());
      onTestFinished(() => client.close());
      const names = (await client.listTools()).tools.map((tool) => tool.name);
      expect([names.includes("workspace_files_edit"), names.includes("workspace_files_write")]).toEqual([
        true,
        false,
      ]);
      expect((await callTool(client, "workspace_files_list")).files).toMatchObject([{ path: "top.sv" }]);

      const { refresh_token } = authProvider.kept.tokens;
      await organization.sql("UPDATE records SET expires_at = 1 WHERE key LIKE 'token:%'");
      expect((await callTool(client, "workspace_files_read", { path: "top.sv" })).content).toBe(
        "module top; endmodule",
      );
      expect(authProvider.kept.tokens.refresh_token).not.toBe(refresh_token);
    },
  );
});
