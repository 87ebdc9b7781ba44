// Real Git, without holding up the other actors, and the IDs that it gives to content.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { rmSync } from "node:fs";
import { env } from "../support/git-program.ts";

export function gitIn(folder, token = "") {
  const settings = ["transfer.fsckObjects=true", `http.extraHeader=Authorization: Bearer ${token}`];
  const attempt = (...args) =>
    new Promise((resolve) => {
      const all = [...settings.flatMap((setting) => ["-c", setting]), ...args];
      execFile("git", all, { cwd: folder, env }, (error, stdout, stderr) =>
        resolve({ ok: !error, status: error?.code ?? 0, stdout, output: stdout + stderr }),
      );
    });
  /** Gives the lines that it prints. */
  async function git(...args) {
    const { ok, stdout, output } = await attempt(...args);
    if (!ok) throw new Error(`git ${args.join(" ")}: ${output}`);
    return stdout.split("\n").filter(Boolean);
  }
  return { folder, git, attempt };
}

/** An empty folder for a clone, which goes when its scope ends. */
export function scratchGit(site, token) {
  const folder = site.home.folder(crypto.randomUUID());
  return { ...gitIn(folder, token), [Symbol.dispose]: () => rmSync(folder, { recursive: true }) };
}

/** Git checks each object's hash and form, and that none is missing. */
export const CLONE = ["clone", "--quiet", "--bare", "--template="];

export const objectId = (type, bytes) =>
  createHash("sha1").update(`${type} ${bytes.length}\0`).update(bytes).digest("hex");

/** Of pairs of a path and its bytes. */
export function treeId(files) {
  const entries = Map.groupBy(files, ([path]) => /^[^/]+\/?/.exec(path)[0]);
  const rows = [...entries.keys()]
    .toSorted((a, b) => (a < b ? -1 : 1))
    .flatMap((name) => {
      const below = entries.get(name).map(([path, bytes]) => [path.slice(name.length), bytes]);
      const [head, id] = name.endsWith("/")
        ? [`40000 ${name.slice(0, -1)}`, treeId(below)]
        : [`100644 ${name}`, objectId("blob", below[0][1])];
      return [Buffer.from(`${head}\0`), Buffer.from(id, "hex")];
    });
  return objectId("tree", Buffer.concat(rows));
}

/** Of what `download.texts` gives. */
export const treeOfTexts = (texts) =>
  treeId(Object.entries(texts).map(([path, text]) => [path, Buffer.from(text, "latin1")]));
