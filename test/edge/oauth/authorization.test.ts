import { createServer } from "node:http";
import { describe, expect, inject, test } from "vitest";
import { newOrganization, newProject } from "../../support/gateway.ts";
import { listen } from "../../support/listen.ts";
import { destinationOf, formOf, newApp, REDIRECT } from "./app.ts";

const origin = String(inject("origin"));
const answerOf = (response) => Object.fromEntries(new URL(destinationOf(response)).searchParams);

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
    const { organization, projectId, slug } = await newProject();
    const pageFor = async (person?, project = projectId) => {
      const app = await newApp(organization, { person });
      return (await app.open({ resource: `${origin}/mcp?project=${project}` })).text();
    };
    expect(await pageFor()).not.toContain("a project that you cannot use");
    expect(await pageFor(undefined, slug)).toContain(`<option value="${projectId}" selected`);
    expect(await pageFor(await organization.newPerson())).toContain("a project that you cannot use");
  });

  test("may return to a loopback address on any port", async () => {
    const app = await newApp(await newOrganization(), {
      metadata: { redirect_uris: ["http://localhost/callback"] },
    });
    expect(destinationOf(await app.submit({ redirect_uri: "http://localhost:41234/callback" }))).toMatch(
      /^http:\/\/localhost:41234\/callback\?code=/,
    );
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
    expect([response.status, destinationOf(response)]).toEqual([403, null]);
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
