// The production bundle on workerd, with one organization, set up through the public routes.
import { randomUUID } from "node:crypto";
import { cpSync, mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startWorkerd } from "../../../cli/server/workerd.ts";
import { bundleWorker } from "../../../scripts/bundle-worker.ts";

export const root = join(import.meta.dirname, "../../..");

/** Bundles a copy of the Worker's source in which some files have other text, and gives its script. */
export function bundleWith(scratch, replaced) {
  const copy = join(scratch, "source");
  mkdirSync(copy);
  for (const name of ["functions", "shared", "package.json", "tsconfig.json", "wrangler.toml"])
    cpSync(join(root, name), join(copy, name), { recursive: true });
  for (const name of ["node_modules", "dist"]) symlinkSync(join(root, name), join(copy, name));
  for (const [path, text] of Object.entries(replaced)) writeFileSync(join(copy, path), text);
  bundleWorker(join(copy, "functions/index.ts"), join(scratch, "altered"));
  return join(scratch, "altered/index.js");
}

export async function startWorker(script, scratch, variables = {}, options = {}) {
  const stateFolder = mkdtempSync(join(scratch, "state-"));
  const workerd = await startWorkerd({
    script,
    stateFolder,
    port: 0,
    variables,
    onLog: (line) => line.startsWith('{"level":"info"') || console.error(line),
    ...options,
  });
  return { ...workerd, [Symbol.asyncDispose]: () => workerd.stop() };
}

export async function startGateway(scratch, { variables: more, ...options } = {}) {
  const secret = randomUUID();
  const variables = { BONDPAD_SECRET: secret, BONDPAD_HOSTNAMES: "127.0.0.1", ...more };
  const worker = await startWorker(join(root, "dist/worker/index.js"), scratch, variables, options);

  async function post(path, bearer, body) {
    const headers = { authorization: `Bearer ${bearer}`, "content-type": "application/json" };
    const reply = await fetch(worker.origin + path, { method: "POST", headers, body: JSON.stringify(body) });
    if (!reply.ok) throw new Error(`${path}: ${await reply.text()}`);
    return reply.json();
  }

  const founding = { name: "Bench", ownerEmail: "owner@example.com", ownerName: "Owner" };
  const { adminToken, organizationId } = await post("/admin/organizations/create", secret, founding);
  // Out of reach but not 0, so that calls are still counted.
  await post("/admin/policy/update", adminToken, { callsPerMinute: 10_000_000 });
  const { token } = await post("/admin/tokens/create", adminToken, { name: "bench", profile: "full" });
  const call = (tool, args) => post(apiPath(tool), token, args);

  /** `files` holds pairs of a path and its text or bytes. */
  async function newProject(files = []) {
    const { projectId } = await call("projects.create", { name: randomUUID() });
    const place = { projectId, generation: 1 };
    for (let start = 0; start < files.length; start += 200) {
      const changes = files.slice(start, start + 200).map(([path, content]) => ({
        op: "write",
        path,
        fileVersion: null,
        content: Buffer.from(content).toString("base64"),
        encoding: "base64",
      }));
      await call("workspace.files.apply", { ...place, changes });
    }
    return place;
  }

  /** Writes files over what is there, in requests that stay under the limit on size. */
  async function save(place, files) {
    const versions = new Map();
    for (let after; after !== null;) {
      const page = await call("workspace.files.list", { projectId: place.projectId, limit: 200, after });
      for (const { path, version } of page.files) versions.set(path, version);
      after = page.nextCursor;
    }
    const changes = [];
    let bytes = 0;
    for (const [at, [path, content]] of files.entries()) {
      const encoded = Buffer.from(content).toString("base64");
      changes.push({
        op: "write",
        path,
        fileVersion: versions.get(path) ?? null,
        content: encoded,
        encoding: "base64",
      });
      bytes += encoded.length;
      if (bytes < 8_000_000 && changes.length < 1000 && at < files.length - 1) continue;
      await call("workspace.files.apply", { ...place, changes: changes.splice(0) });
      bytes = 0;
    }
  }

  const admin = (path, body) => post(`/admin/${path}`, adminToken, body);
  const operate = (path, body) => post(`/admin/${path}`, secret, { organizationId, ...body });
  return {
    ...worker,
    admin,
    operate,
    token,
    headers: { authorization: `Bearer ${token}` },
    call,
    newProject,
    save,
  };
}

const apiPath = (tool) => `/api/${tool.replaceAll(".", "/")}`;
