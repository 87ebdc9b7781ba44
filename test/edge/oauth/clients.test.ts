// Each official client goes from a bare URL to a tool call, with a person deciding in a real browser.
import { createServer } from "node:https";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as SdkClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as SdkTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { expectAccessible, newPage } from "../../support/browser.ts";
import { newProject, succeeded } from "../../support/gateway.ts";
import { listen } from "../../support/listen.ts";
import { callTool } from "../../support/mcp.ts";
import { useTrustingGateway } from "../../support/tls.ts";
import { redirectReceiver } from "./helpers.ts";

const CLIENT_NAME = "<img src=x> Assistant";
const identity = { name: "bondpad-tests", version: "1" };

// A metadata document must be at an HTTPS URL.
const world = useTrustingGateway();
let origin;
beforeAll(() => void ({ origin } = world));

/** Like ChatGPT's, the document offers `private_key_jwt` beside `none`. */
async function publish(metadata) {
  const server = createServer(world.tls, (_, response) => {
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
