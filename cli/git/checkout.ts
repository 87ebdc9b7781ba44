// Questions to a user's checkout. None of them writes to it, runs a program that it names, or reaches a network.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { GiB } from "../../shared/base/limits.ts";
import { ancestors } from "../../shared/base/paths.ts";
import { CliError, errorCode } from "../base/errors.ts";

/** Why history cannot go to a project, and what to do about it. The files go all the same. */
export class HistoryError extends CliError {}

export interface ObjectStore {
  /** The hash function: sha1 or sha256. */
  format: string;
  objectsFolder: string;
  /** In a shallow clone, this file lists the commits whose parents are left out. */
  shallowFile: string;
}

export interface Checkout extends ObjectStore {
  branch: string;
  commit: string;
  /** Object IDs, by the tags' full names. */
  tags: Map<string, string>;
}

function runGit(cwd: string, args: string[]) {
  // Inside a hook, variables such as GIT_DIR would point at another repository.
  const inherited = Object.entries(process.env).filter(([name]) => !/^GIT_(?!CONFIG_|EXEC_PATH)/.test(name));
  // Allowing no protocol keeps a partial clone from fetching what it lacks.
  const env = { ...Object.fromEntries(inherited), LC_ALL: "C", GIT_ALLOW_PROTOCOL: "none" };
  const options = { cwd, env, encoding: "utf8", maxBuffer: GiB } as const;
  return spawnSync("git", ["-c", "core.fsmonitor=false", ...args], options);
}

/** Undefined if Git has no answer, as in a folder that is no checkout. */
export function gitOutput(folder: string, ...args: string[]): string | undefined {
  const { status, stdout } = runGit(folder, args);
  return status === 0 ? stdout.replace(/\n$/, "") : undefined;
}

export const headCommit = (folder: string): string | undefined =>
  gitOutput(folder, "rev-parse", "--verify", "HEAD");

export const listFiles = (folder: string, ...args: string[]): string[] =>
  (gitOutput(folder, "ls-files", "-z", ...args) ?? "").split("\0").filter(Boolean);

/** The files that Git tracks under a folder, and the folders that hold them. */
export const trackedPaths = (folder: string): Set<string> =>
  new Set(listFiles(folder).flatMap((file) => [file, ...ancestors(file)]));

/** Settings in the form of the environment variables from which Git reads them. */
export function configVariables(settings: [string, string][]): Record<string, string> {
  const variables: Record<string, string> = { GIT_CONFIG_COUNT: String(settings.length) };
  for (const [at, [key, value]] of settings.entries()) {
    variables[`GIT_CONFIG_KEY_${at}`] = key;
    variables[`GIT_CONFIG_VALUE_${at}`] = value;
  }
  return variables;
}

/** The top of the checkout that a folder lies in. */
export function checkoutRoot(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : checkoutRoot(dirname(folder));
}

export function readObjectStore(root: string): ObjectStore {
  const places = ["--path-format=absolute", "--git-path", "objects", "--git-path", "shallow"];
  const { error, status, stdout, stderr } = runGit(root, ["rev-parse", "--show-object-format", ...places]);
  if (errorCode(error) === "ENOENT") throw new HistoryError("git is not installed. Install it.");
  if (status !== 0)
    throw new HistoryError(`Git cannot read the checkout (${error?.message ?? stderr.split("\n")[0]}).`);
  // A Git that does not know an option prints it back.
  if (stdout.includes("\n--path-format")) throw new HistoryError("it needs Git 2.31 or later. Update Git.");
  const [format = "", objectsFolder = "", shallowFile = ""] = stdout.split("\n");
  return { format, objectsFolder, shallowFile };
}

export function readCheckout(root: string): Checkout {
  if (checkoutRoot(root) !== root)
    throw new HistoryError(
      `this folder is only a part of a checkout. Push ${checkoutRoot(root)} to send it.`,
    );
  const store = readObjectStore(root);
  if (store.format !== "sha1")
    throw new HistoryError(`the checkout's hashes are ${store.format}, and a project's are sha1.`);

  const commit = headCommit(root);
  if (!commit) throw new HistoryError("the checkout has no commits yet.");
  const branch = gitOutput(root, "symbolic-ref", "HEAD")?.replace(/^refs\/heads\//, "");
  if (!branch) throw new HistoryError("the checkout is on no branch. Make one with `git switch -c NAME`.");
  const tags = parseRefs(gitOutput(root, "show-ref", "--tags") ?? "");
  return { ...store, branch, commit, tags };
}

/** Where `HEAD` may have been at a time, the latest first. The reflog counts in whole seconds. */
export function headsAt(root: string, time: number): string[] {
  const options = ["-g", "--no-show-signature", "--date=unix", "--format=%H %gd"];
  const log = gitOutput(root, "log", ...options, "HEAD", "--");
  const heads: string[] = [];
  for (const [, id = "", seconds] of (log ?? "").matchAll(/^(\w+) .*\{(\d+)\}$/gm)) {
    if (Number(seconds) * 1000 <= time) heads.push(id);
    if ((Number(seconds) + 1) * 1000 <= time) break;
  }
  return heads;
}

/** Lines of an ID and a name, as IDs by name. */
export function parseRefs(text: string): Map<string, string> {
  return new Map(text.matchAll(/^([0-9a-f]{40})[ \t](.+)$/gm).map(([, id = "", name = ""]) => [name, id]));
}
