import { readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { z } from "zod";
import { formatBytes, KiB } from "../../shared/base/limits.ts";
import { ancestors } from "../../shared/base/paths.ts";
import { clip, nearestName } from "../../shared/base/text.ts";
import { listOf } from "../../shared/base/variables.ts";
import type { Catalog } from "../../shared/call/catalog.ts";
import { CliError } from "../base/errors.ts";
import { tryParseJson } from "../base/json.ts";

export interface PolicyOptions {
  allow?: string[];
  policy?: string;
}

const SCOPES = ["read", "write", "execute"];
const MAX_POLICY_BYTES = 64 * KiB;

const nameList = z.array(z.string()).default([]);
const policyFile = z.strictObject({ allow: nameList, deny: nameList });

/** The names of the tools that may be called: those that read, and what is allowed, less what is denied. */
export function allowedTools(catalog: Catalog, root: string, options: PolicyOptions): Set<string> {
  const { allow, deny } =
    options.policy === undefined ? policyFile.parse({}) : readPolicy(root, options.policy);
  const toolsOf = (names: string[]) => names.flatMap((name) => toolsNamed(catalog, name));
  const denied = toolsOf(deny);
  const allowed = toolsOf(["read", ...allow, ...(options.allow ?? []).flatMap(listOf)]);
  return new Set(allowed.filter((name) => !denied.includes(name)));
}

function toolsNamed(catalog: Catalog, name: string): string[] {
  if (SCOPES.includes(name))
    return catalog.tools.filter(({ scope }) => scope === name).map((tool) => tool.name);
  const tool = catalog.findTool(name);
  if (tool) return [tool.name];
  const nearest = nearestName(name, [...SCOPES, ...catalog.tools.map((each) => each.name)]);
  throw new CliError(`${clip(name)} is not write, execute or a local tool. Did you mean ${nearest}?`);
}

function readPolicy(root: string, file: string) {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > MAX_POLICY_BYTES)
    throw new CliError(
      `${file} is not a file of at most ${formatBytes(MAX_POLICY_BYTES)}. Give a policy file.`,
    );
  // A link on the way, if it lies in the folder, could be pointed at another policy.
  const paths = [...ancestors(resolve(file)).filter(Boolean), resolve(file)];
  const places = paths.map((path) => join(realpathSync.native(dirname(path)), basename(path)));
  if ([...places, realpathSync.native(file)].some((place) => place.startsWith(join(root, "/"))))
    throw new CliError(
      `${file} is inside the folder, where a tool or a commit could change it. Move it out.`,
    );
  const parsed = policyFile.safeParse(tryParseJson(readFileSync(file, "utf8").replace(/^\ufeff/, "")));
  if (parsed.success) return parsed.data;
  throw new CliError(`${file} is not a policy. Write it as {"allow": ["write"], "deny": ["git.commit"]}.`);
}
