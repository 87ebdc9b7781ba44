// Driven by the catalog, so that a new tool is covered without anyone adding it here.
import { randomUUID } from "node:crypto";
import { beforeAll, describe, expect, inject, test } from "vitest";
import {
  connection,
  newOrganization,
  newProject,
  ownGateway,
  post,
  succeeded,
  tools,
} from "../support/gateway.ts";
import { launch } from "../support/launch.ts";
import { rpc } from "../support/mcp.ts";
import { sampleArguments } from "../support/sample-arguments.ts";

const FILES = { a: "secret_content", "secret_path.sv": "module secret_module; endmodule" };
const groups = [...new Set(tools.map((tool) => tool.group))];
const each = (selected) => selected.map((tool) => [tool.name, tool]);

async function overMcp(who, tool, args, route) {
  const { result } = await rpc(who, "tools/call", { name: tool.name, arguments: args }, { route });
  expect(result).toEqual({ isError: true, content: [{ type: "text", text: expect.any(String) }] });
  return JSON.parse(result.content[0].text);
}

async function contentOf(project) {
  return [
    await project.sql("SELECT * FROM manifest, settings"),
    await project.organization.sql("SELECT * FROM projects, members"),
  ];
}

/** The same refusal over HTTP and MCP, with nothing of the project in it and nothing changed. */
async function refusal(project, who, tool, projectId = project.projectId) {
  const before = await contentOf(project);
  const args = sampleArguments(tool, projectId);
  const reply = await who.call(tool.name, args);
  expect(await overMcp(who, tool, args)).toEqual(reply);
  expect(Object.keys(reply)).toEqual(["error"]);
  expect(reply.error.applied).toBe("no");
  expect(JSON.stringify(reply)).not.toContain("secret_");
  expect(await contentOf(project)).toEqual(before);
  return reply.error;
}

async function listed(who, route) {
  return (await rpc(who, "tools/list", {}, { route })).result.tools.map((tool) => tool.name);
}

let project;
beforeAll(async () => {
  project = await newProject(FILES);
});

describe("a closed gate refuses", () => {
  let unreleased, disabled;
  beforeAll(async () => {
    const gateways = await Promise.all([
      launch(inject("scratch"), {
        BONDPAD_DISABLED_GROUPS: groups.join(),
        BONDPAD_DISABLED_TOOLS: "identity.get",
      }),
      launch(inject("scratch"), { BONDPAD_DISABLED_TOOLS: tools.map((tool) => tool.name).join(", ") }),
    ]);
    [unreleased, disabled] = await Promise.all(gateways.map(({ origin }) => newOrganization(origin)));
    return () => Promise.all(gateways.map((gateway) => gateway.stop()));
  });

  const closed = (gate) => ({ code: "TOOL_NOT_AVAILABLE", details: { gate } });

  async function hiddenAndRefused(who, tool) {
    expect(await listed(who)).not.toContain(tool.name.replaceAll(".", "_"));
    return refusal(project, who, tool);
  }

  test.each(each(tools))("%s: profile", async (name, tool) => {
    const others = groups.filter((group) => group !== tool.group);
    const profiles = ["plugin", "read", "execute", "assist"].filter(
      (profile) => !tool.profiles.includes(profile),
    );
    for (const route of [`/mcp?groups=${others.join()}`, ...profiles.map((profile) => `/mcp/${profile}`)]) {
      const { owner } = project.organization;
      expect(await listed(owner, route)).not.toContain(name.replaceAll(".", "_"));
      expect(
        (await overMcp(owner, tool, sampleArguments(tool, project.projectId), route)).error,
      ).toMatchObject(closed("profile"));
    }
  });

  test.each(each(tools))("%s: service", async (_, tool) => {
    expect(await hiddenAndRefused(unreleased.owner, tool)).toMatchObject(closed("service"));
  });

  test.each(each(tools))("%s: catalog", async (_, tool) => {
    expect(await hiddenAndRefused(disabled.owner, tool)).toMatchObject(closed("catalog"));
  });

  test.each(each(tools))("%s: policy", async (name, tool) => {
    const { admin, owner } = project.organization;
    succeeded(await admin("policy/update", { deny: [name] }));
    const error = await hiddenAndRefused(owner, tool);
    succeeded(await admin("policy/update", { allow: [name] }));
    expect(error).toMatchObject(closed("policy"));
  });

  test.each(each(tools))("%s: consent", async (name, tool) => {
    const { connect, sql } = project.organization;
    const withoutTool = await connect({
      tools: tools.map((other) => other.name).filter((other) => other !== name),
    });
    expect(await hiddenAndRefused(withoutTool, tool)).toMatchObject(closed("consent"));

    const withoutScope = await connect();
    await sql(
      `UPDATE connections SET scopes = replace(scopes, '${tool.scopes[0]}', 'x') WHERE id = '${withoutScope.tokenId}'`,
    );
    expect(await hiddenAndRefused(withoutScope, tool)).toMatchObject(closed("consent"));
  });
});

describe("a role that is too low refuses", () => {
  const TOO_LOW = {
    admin: ["stranger", "owner"],
    viewer: ["admin"],
    editor: ["admin", "viewer"],
    owner: ["admin", "viewer", "editor"],
    runtime: ["admin", "viewer", "editor"],
    "owner|admin": ["viewer", "editor"],
    "owner|submitter": ["admin", "viewer", "editor"],
  };
  const people = {};
  beforeAll(async () => {
    for (const role of ["viewer", "editor", "owner"]) people[role] = await project.newMember(role);
    people.admin = await project.organization.newPerson("admin");
    people.stranger = await project.organization.newPerson();
  });

  test.each(each(tools.filter((tool) => tool.role !== "member" && tool.role !== "viewer|admin")))(
    "%s",
    async (_, tool) => {
      for (const person of TOO_LOW[tool.role]) {
        expect(await refusal(project, people[person], tool)).toMatchObject({ code: "ROLE_REQUIRED" });
      }
    },
  );
});

describe("a project that the caller cannot see is as if it did not exist", () => {
  let outsiders;
  beforeAll(async () => {
    const { organization } = project;
    const pinned = await organization.connect({ projectId: (await organization.newProject()).projectId });
    outsiders = [(await newOrganization()).owner, await organization.newPerson(), pinned];
  });

  test.each(each(tools.filter((tool) => tool.home !== "organization")))("%s", async (_, tool) => {
    const absent = await refusal(project, project.organization.owner, tool, randomUUID());
    expect(absent.code).toBe("PROJECT_NOT_FOUND");
    for (const outsider of outsiders) expect(await refusal(project, outsider, tool)).toEqual(absent);
  });
});

describe("the NDA guard", () => {
  const guarded = tools.filter((tool) => tool.home === "workspace");
  let secret, unreadable;
  beforeAll(async () => {
    [secret, unreadable] = await Promise.all([newProject(FILES), newProject(FILES)]);
    await secret.protect();
    await unreadable.sql("UPDATE guard SET protected = 'garbled'");
  });

  test.each(each(guarded))("refuses %s on a protected project", async (_, tool) => {
    expect(await refusal(secret, secret.organization.owner, tool)).toMatchObject({
      code: "NDA_PROJECT_PROTECTED",
    });
  });

  test.each(each(guarded))("refuses %s when its record cannot be read", async (_, tool) => {
    expect(await refusal(unreadable, unreadable.organization.owner, tool)).toMatchObject({
      code: "NDA_PROTECTION_UNVERIFIED",
    });
  });

  test.each(each(tools.filter((tool) => !guarded.includes(tool))))(
    "leaves %s to its own checks, without content",
    async (name, tool) => {
      const own = await newProject(FILES);
      await own.protect();
      const reply = await own.organization.owner.call(name, sampleArguments(tool, own.projectId));
      expect(JSON.stringify(reply)).not.toMatch(/secret_|"NDA_|INTERNAL/);
    },
  );
});

test.each(
  each(tools.filter((tool) => tool.home === "workspace" && "generation" in tool.arguments.schema.shape)),
)("%s refuses another generation", async (name, tool) => {
  const reply = await project.organization.owner.call(name, {
    ...sampleArguments(tool, project.projectId),
    generation: 2,
  });
  expect(reply.error).toMatchObject({ code: "GENERATION_CONFLICT", details: { generation: 1 } });
});

test("a tool from a later release stays off until it is allowed and consented to again", async () => {
  const before = await ownGateway();
  const old = await newProject({}, before.origin);
  await before.stop();

  const { origin } = await ownGateway({ TEST_SLOW_TOOLS: "1" }, before.stateFolder);
  const { adminToken, owner } = old.organization;
  const admin = (path, body) => post(`${origin}/admin/${path}`, adminToken, body);
  const gateFor = async (token) => (await connection(origin, token).call("slow.read", {})).error.details.gate;

  expect((await admin("policy/get")).newTools).toEqual(["slow.read", "slow.write"]);
  expect(await gateFor(owner.token)).toBe("policy");
  succeeded(await admin("policy/update", { allow: ["slow.read"] }));
  expect(await gateFor(owner.token)).toBe("consent");
  const { token } = await admin("tokens/create", { name: "again", profile: "full" });
  expect(await listed({ origin, token })).toContain("slow_read");
});
