import { describe, expect, test } from "vitest";
import {
  connection,
  newOrganization,
  newProject,
  ownGateway,
  post,
  succeeded,
} from "../../support/gateway.ts";
import { newApp } from "./app.ts";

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
