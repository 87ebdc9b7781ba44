// Real Git, beside a project.
import { execFile } from "node:child_process";
import { chmodSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { inject } from "vitest";
import { env } from "./git-program.ts";
import { succeeded } from "./http.ts";
import { runSync } from "./shell.ts";

export function remoteUrl({ projectId, organization }, token = organization.owner.token) {
  return `${organization.origin.replace("//", `//git:${token}@`)}/git/${projectId}`;
}

function checkoutAt(folder) {
  function attempt(args, input, encoding = "utf8") {
    const { status, stdout, stderr } = runSync(["git", ...args], { cwd: folder, input });
    return {
      status,
      stdout: encoding === "buffer" ? stdout : stdout.toString(encoding),
      stderr: String(stderr),
    };
  }
  function feed(input, ...args) {
    const { status, stdout, stderr } = attempt(args, input);
    if (status !== 0) throw new Error(`git ${args.join(" ")}: ${stderr}`);
    return stdout.trimEnd();
  }
  const git = (...args) => feed(undefined, ...args);

  /** Null deletes. */
  function write(files) {
    for (const [path, file] of Object.entries(files)) {
      const place = join(folder, path);
      rmSync(place, { force: true });
      if (file === null) continue;
      mkdirSync(dirname(place), { recursive: true });
      if (file.target) symlinkSync(file.target, place);
      else writeFileSync(place, file.executable ?? file);
      if (file.executable) chmodSync(place, 0o755);
    }
  }
  return {
    folder,
    git,
    feed,
    attempt,
    write,
    commit(files, message = "Change") {
      write(files);
      git("add", "--all");
      feed(message, "commit", "--allow-empty", "--cleanup=verbatim", "--file=-");
      return git("rev-parse", "HEAD");
    },
    /** For a command that talks to a server. Gives `{ ok, output }`. */
    talk: (...args) =>
      new Promise((resolve) => {
        execFile("git", args, { cwd: folder, env }, (error, stdout, stderr) =>
          resolve({ ok: !error, output: stdout + stderr }),
        );
      }),
  };
}

const emptyFolder = () => mkdtempSync(join(inject("scratch"), "git-"));

export function newCheckout(branch = "main") {
  const checkout = checkoutAt(emptyFolder());
  checkout.git("init", "--initial-branch", branch);
  return checkout;
}

export function worked({ ok, output }) {
  if (!ok) throw new Error(output);
}

export async function cloneOf(project, ...options) {
  const checkout = checkoutAt(emptyFolder());
  worked(await checkout.talk("clone", ...options, remoteUrl(project), "."));
  return checkout;
}

/** A checkout of these files, pushed into the project, which is its `origin`. */
export async function pushedInto(project, files) {
  const checkout = newCheckout();
  checkout.commit(files, "First");
  checkout.git("remote", "add", "origin", remoteUrl(project));
  worked(await checkout.talk("push", "--set-upstream", "origin", "main"));
  return checkout;
}

/** Saves files whatever their versions are. Null deletes. */
export async function save(project, files) {
  const changes = [];
  for (const [path, file] of Object.entries(files)) {
    const fileVersion = await versionOf(project, path);
    const content = file && Buffer.from(file.target ?? file.executable ?? file).toString("base64");
    const mode = file?.target ? "symlink" : file?.executable ? "executable" : "file";
    changes.push(
      file === null
        ? { op: "delete", path, fileVersion }
        : { op: "write", path, fileVersion, content, encoding: "base64", mode },
    );
  }
  succeeded(await project.call("workspace.files.apply", { changes }));
}

export async function versionOf(project, path) {
  return (await project.call("workspace.files.stat", { path })).version ?? null;
}

export async function commitIn(project, files, message = "Change") {
  await save(project, files);
  succeeded(await project.call("git.stage", { paths: ["."] }));
  return succeeded(await project.call("git.commit", { message })).commit;
}

/** Every page of a tool that is paged by offset. */
export async function allPages(project, tool, args = {}) {
  const pages = [];
  for (let offset = 0; offset !== null; offset = pages.at(-1).nextOffset)
    pages.push(succeeded(await project.call(tool, { ...args, offset })));
  return pages;
}

export const wholePatch = async (project, args) =>
  (await allPages(project, "git.patch", args)).map(({ patch }) => patch).join("");

/** All that a refused change must leave as it was. */
export async function stateOf(project) {
  // Its tables are made at its first call.
  await project.call("git.status");
  const tables = ["git", "git_refs", "git_index", "git_packs", "manifest"];
  const counts =
    "SELECT (SELECT count(*) FROM git_objects), (SELECT sum(pins) FROM blobs), (SELECT count(*) FROM git_pack_chunks)";
  return Promise.all([...tables.map((table) => `SELECT * FROM ${table}`), counts].map(project.sql));
}
