// Organizations, people and projects for tests, made and used through the public routes.
import { createHash, randomUUID } from "node:crypto";
import { beforeAll, inject, onTestFinished } from "vitest";
import { groups } from "../../functions/tools/index.ts";
import { connection, post, succeeded } from "./http.ts";
import { launch, SECRET } from "./launch.ts";

export { connection, post, succeeded };

export const tools = groups.flatMap((group) => group.tools);
export const sha256 = (data) => createHash("sha256").update(data).digest("hex");

/** A gateway with variables of its own, for the length of one test. */
export async function ownGateway(variables, stateFolder, port) {
  const gateway = await launch(inject("scratch"), variables, stateFolder, port);
  let stopped;
  const stop = () => (stopped ??= gateway.stop());
  onTestFinished(stop);
  return { ...gateway, stop };
}

/** The same for the length of one file, or of one `describe`. It has its `origin` once the tests run. */
export function useGateway(variables) {
  const gateway = {};
  beforeAll(async () => {
    Object.assign(gateway, await launch(inject("scratch"), variables));
    return () => gateway.stop();
  });
  return gateway;
}

async function sql(origin, object, name, query) {
  return succeeded(await post(`${origin}/test/sql`, "", { object, name, query }));
}

export async function newOrganization(origin = String(inject("origin"))) {
  const founding = { name: "Test Silicon", ownerEmail: "owner@example.com", ownerName: "Owner" };
  const { organizationId, userId, adminToken } = succeeded(
    await post(`${origin}/admin/organizations/create`, SECRET, founding),
  );
  const adminWith = (token) => (path, body) => post(`${origin}/admin/${path}`, token, body);
  const admin = adminWith(adminToken);

  async function connect(options = {}) {
    const request = { name: "test", ...(options.tools ? {} : { profile: "full" }), ...options };
    const { token, tokenId } = succeeded(await admin("tokens/create", request));
    return { ...connection(origin, token), tokenId, userId: options.userId ?? userId };
  }

  async function newPerson(role = "member", email = `${randomUUID()}@example.com`) {
    const person = succeeded(await admin("users/create", { email, name: `A ${role}`, role }));
    const { token } = succeeded(
      await admin("tokens/create", { name: "admin", admin: true, userId: person.userId }),
    );
    return { ...(await connect({ userId: person.userId })), email, admin: adminWith(token) };
  }

  const owner = await connect();
  const organization = { organizationId, origin, adminToken, admin, owner, connect, newPerson };
  return Object.assign(organization, {
    sql: (query) => sql(origin, "ORGANIZATION", organizationId, query),
    newProject: (files) => addProject(organization, files),
  });
}

/** A project in an organization of its own. `files` maps paths to text or bytes. */
export async function newProject(files, origin) {
  return (await newOrganization(origin)).newProject(files);
}

async function addProject(organization, files = {}) {
  const { owner, origin, organizationId } = organization;
  const { projectId, slug } = succeeded(await owner.call("projects.create", { name: "Chip" }));
  const place = { projectId, generation: 1 };

  /** Calls a tool, with `projectId` and `generation` where it takes them. A browse tool gets any generation's files. */
  const callAs = (who) => (name, args, headers) => {
    const tool = tools.find((each) => each.name === name);
    const fields = tool?.arguments.schema.shape ?? place;
    const common = Object.entries(tool?.group === "browse" ? { projectId } : place).filter(
      ([field]) => field in fields,
    );
    return who.call(name, { ...Object.fromEntries(common), ...args }, headers);
  };
  const call = callAs(owner);
  const manifestVersion = async () => succeeded(await call("workspace.manifest.get")).manifestVersion;

  async function add(added) {
    const changes = Object.entries(added).map(([path, content]) => ({
      op: "write",
      path,
      fileVersion: null,
      content: Buffer.from(content).toString("base64"),
      encoding: "base64",
    }));
    for (let start = 0; start < changes.length; start += 1000) {
      succeeded(await call("workspace.files.apply", { changes: changes.slice(start, start + 1000) }));
    }
  }

  await add(files);
  return {
    ...place,
    slug,
    organization,
    call,
    callAs,
    add,
    manifestVersion,
    sql: (query) => sql(origin, "WORKSPACE", `${organizationId}/${projectId}`, query),
    protect: async () => succeeded(await organization.admin("projects/nda", { projectId, protected: true })),
    /** Frees the content that is kept only for undo. */
    clearChanges: async () => succeeded(await organization.admin("projects/clear-changes", { projectId })),
    write: async (path, content, rest) =>
      call("workspace.files.write", {
        path,
        content,
        fileVersion: null,
        manifestVersion: await manifestVersion(),
        ...rest,
      }),
    async bytes(path) {
      const response = await owner.get(
        `/api/workspace/files/raw?${new URLSearchParams({ projectId, path })}`,
      );
      if (!response.ok) succeeded(await response.json());
      return Buffer.from(await response.arrayBuffer());
    },
    async newMember(role) {
      const person = await organization.newPerson();
      succeeded(await call("members.set", { userId: person.userId, role }));
      return person;
    },
  };
}
