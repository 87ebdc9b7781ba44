import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { inject } from "vitest";
import { Home } from "../../cli/harness.ts";
import { connection, post, sha256, succeeded } from "../../support/gateway.ts";
import { SECRET } from "../../support/launch.ts";

export const home = new Home(inject("scratch"));

export const operator = (origin, path, body, secret = SECRET) =>
  post(`${origin}/admin/${path}`, secret, body);

export const admin = (origin, args, secret = SECRET) =>
  home.run(["admin", "--json", ...args], { env: { BONDPAD_URL: origin, BONDPAD_SECRET: secret } });

export async function backUp({ origin, organizationId }) {
  const file = join(home.path, `${randomUUID()}.gz`);
  succeeded((await admin(origin, ["backup", file, "--organization", organizationId])).json);
  return file;
}

/** Restores, and gives the report with the owner's new access. */
export async function restore(origin, file, secret) {
  const { status, json, stderr } = await admin(origin, ["restore", file, "--replace"], secret);
  const asAdmin = (path, body) => post(`${origin}/admin/${path}`, succeeded(json).adminToken, body);
  const { token } = succeeded(await asAdmin("tokens/create", { name: "after", profile: "full" }));
  return { ...json, status, stderr, origin, admin: asAdmin, owner: connection(origin, token) };
}

export const linesOf = (file) =>
  gunzipSync(readFileSync(file))
    .toString()
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

/** A copy of a backup with a change in it, and a checksum that fits. */
export function altered(file, change) {
  const lines = linesOf(file).slice(0, -1);
  change(lines);
  const text = lines.map((line) => `${JSON.stringify(line)}\n`).join("");
  const copy = `${file}.${randomUUID()}`;
  writeFileSync(copy, gzipSync(`${text}${JSON.stringify({ sha256: sha256(text) })}\n`));
  return copy;
}

export const tableIn = (lines, name) =>
  lines.flatMap(({ tables = [] }) => tables).find(({ table }) => table === name);
