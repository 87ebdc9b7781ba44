// A first `bondpad push`, against a first Git commit of the same files.
import assert from "node:assert/strict";
import { cpSync, mkdtempSync } from "node:fs";
import { basename, join } from "node:path";
import { MiB } from "../../../shared/base/limits.ts";
import { root, startGateway } from "../support/gateway.ts";
import { compare, milliseconds } from "../support/measure.ts";
import { gitIn, run } from "../support/programs.ts";
import { writeRtlTree } from "../support/rtl.ts";

export default async function push({ scratch, repo }) {
  const tree = join(scratch, "tree");
  const filter = (path) => basename(path) !== ".git";
  if (repo) cpSync(`${repo}/`, tree, { recursive: true, verbatimSymlinks: true, filter });
  else writeRtlTree(tree, 3000);

  await using gateway = await startGateway(scratch);
  const newFolder = () => mkdtempSync(join(scratch, "run-"));
  let pushed, committed;

  async function pushOnce() {
    const place = await gateway.newProject();
    const home = newFolder();
    const variables = {
      BONDPAD_URL: gateway.origin,
      BONDPAD_TOKEN: gateway.token,
      HOME: home,
      ...Object.fromEntries(["CONFIG", "DATA", "STATE", "CACHE"].map((kind) => [`XDG_${kind}_HOME`, home])),
    };
    const args = [join(root, "cli/bin.js"), "push", tree, "--project", place.projectId];
    const elapsed = await milliseconds(() => run(tree, process.execPath, args, variables));
    pushed = await gateway.call("workspace.manifest.get", place);
    return elapsed;
  }

  async function commitOnce() {
    const git = gitIn(tree, { GIT_DIR: newFolder(), GIT_WORK_TREE: tree });
    await git("init", "--quiet");
    const elapsed = await milliseconds(async () => {
      await git("add", "-A");
      await git("commit", "--quiet", "-m", "Import");
    });
    committed = (await git("ls-files", "-z")).stdout.split("\0").length - 1;
    return elapsed;
  }

  const figures = await compare({ measured: pushOnce, against: commitOnce }, { warmUps: 1, rounds: 5 });
  const source = repo ? basename(repo) : "a generated tree (name a real one with --repo DIR)";
  const size = `${Math.round(pushed.byteLength / MiB)} MiB`;
  const note = `From ${source}, push stored ${pushed.fileCount} files (${size}) and Git ${committed}.`;
  // A project refuses a few files that Git takes, such as very large ones.
  assert.ok(pushed.fileCount >= 0.95 * committed, note);
  return [{ name: "push : git add and commit", unit: "ms", atMost: 2, note, ...figures }];
}
