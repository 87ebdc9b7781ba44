// Seeded walks of real Git, push and pull, against a model that watches every step. SYNC_SEEDS=200 walks more.
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, inject, onTestFailed, test, vi } from "vitest";
import { randomFor } from "../../faults/random.ts";
import { save } from "../../support/git.ts";
import { movingPair } from "./moving.ts";

const SEEDS = Array.from({ length: Number(process.env.SYNC_SEEDS ?? 3) }, (_, seed) => seed);
const PATHS = ["a.v", "b.v", "rtl/c.v"];
const STEPS = 40;

beforeEach(() => void vi.stubEnv("XDG_STATE_HOME", mkdtempSync(join(inject("scratch"), "state-"))));

const each = (read) => Object.fromEntries(PATHS.map((path) => [path, read(path)]));

/** What the receiving side may hold afterwards. */
function rightOutcomes(direction, { source, target, base, isSeen, isObscure, followsCommits }) {
  const [copied, kept] = [source, target].map((result) => ({ result, isConflict: false }));
  const conflict = { result: target, isConflict: true };
  if (source === target) return [kept];
  if (isSeen && direction === "pull" && target !== base) return [kept, conflict];
  if (isSeen) return [copied, kept, conflict];
  const plain = target === base ? copied : source === base ? kept : conflict;
  return [plain, ...(isObscure ? [conflict] : []), ...(followsCommits ? [copied] : [])];
}

test.each(SEEDS)(
  "walk %i loses no edit, and has no needless conflict",
  { timeout: 120_000 },
  async (seed) => {
    const random = randomFor("moved", seed);
    const pair = await movingPair(each(() => "first"));
    const { project, checkout } = pair;
    const log = [];
    onTestFailed(() => console.error(log.join("\n")));
    const works = (...args) => checkout.attempt(args).status === 0;
    const at = (commit, path) => checkout.attempt(["show", `${commit}:${path}`]).stdout || null;
    const inProject = async () =>
      Object.fromEntries(await Promise.all(PATHS.map(async (path) => [path, await pair.theirs(path)])));

    /** The project's version from which the folder's comes. */
    const base = each(() => "first");
    /** Paths whose story the files and commits do not tell, where a conflict is a right answer too. */
    const obscure = new Set();
    const used = each(() => ["first"]);
    let furthest = checkout.git("rev-parse", "HEAD");
    let hasNews = false;

    function edit(side) {
      const path = random.pick(PATHS);
      const isOld = side === "folder" && random.chance(0.5);
      const text = isOld ? random.pick([null, ...used[path].slice(-3)]) : random.word();
      if (!isOld) used[path].push(text);
      log.push(`  ${path} = ${text}`);
      return { [path]: text };
    }

    async function gitPull(...flags) {
      if (!works("switch", "main")) return;
      const { ok } = await checkout.talk("pull", "--no-edit", ...flags, "origin", "main");
      if (!ok) return void works(flags.includes("--rebase") ? "rebase" : "merge", "--abort");
      const arrived = checkout.git("rev-parse", "FETCH_HEAD");
      for (const path of checkout
        .git("log", "--format=", "--name-only", "--no-renames", arrived, `^${furthest}`)
        .split("\n")) {
        if (!path || base[path] === at(arrived, path)) continue;
        if (base[path] !== at(furthest, path)) obscure.add(path);
        base[path] = at(arrived, path);
      }
      hasNews ||= furthest !== arrived;
      furthest = arrived;
    }

    /** Commits that come and go between two syncs do not count as seen, and the model has no way to unsee them. */
    async function goBack(...command) {
      if (hasNews) await sync(random.pick(["push", "pull"]));
      works(...command);
    }

    async function commitInProject() {
      await project.call("git.stage", { paths: ["."] });
      await project.call("git.commit", { message: random.word() });
    }

    async function sync(direction) {
      const [ours, theirs] = [each(pair.ours), await inProject()];
      const report = await pair[direction]();
      hasNews = false;
      log.push(`  (${direction})`);
      const [oursNow, theirsNow] = [each(pair.ours), await inProject()];
      const sentCommits = report.history?.sent && report.history.branch === "main";
      for (const path of PATHS) {
        const [source, target, result] =
          direction === "push"
            ? [ours, theirs, theirsNow].map((side) => side[path])
            : [theirs, ours, oursNow].map((side) => side[path]);
        const conflict = report.conflicts.find((notice) => notice.path === path);
        const committed = at("HEAD", path);
        const facts = {
          path,
          source,
          target,
          base: base[path],
          // A checkout that has the project's version in a commit has seen it.
          isSeen: theirs[path] === committed && committed !== base[path],
          isObscure:
            obscure.has(path) ||
            (Boolean(conflict?.reason.includes("Git moved")) && committed !== base[path]),
          followsCommits: sentCommits && at(furthest, path) === target,
        };
        log.push(`  ${JSON.stringify(facts)}`);
        expect(rightOutcomes(direction, facts)).toContainEqual({ result, isConflict: Boolean(conflict) });

        if (oursNow[path] === theirsNow[path]) {
          base[path] = oursNow[path];
          obscure.delete(path);
        } else if (facts.isSeen || facts.isObscure) obscure.add(path);
      }
      expect(direction === "push" ? oursNow : theirsNow).toEqual(direction === "push" ? ours : theirs);
      if (sentCommits) furthest = checkout.git("rev-parse", "HEAD");
      // What is in doubt is settled as a user would, so that the walk goes on from known ground.
      if (obscure.size + report.conflicts.length > 0 && random.chance(0.5)) await settle();
    }

    async function settle() {
      log.push("settle");
      await pair.pull(true);
      expect((await pair.push({ history: false })).conflicts).toEqual([]);
      expect(await inProject()).toEqual(each(pair.ours));
      Object.assign(base, each(pair.ours));
      obscure.clear();
    }

    const moves = {
      "edit the folder": [6, () => checkout.write(edit("folder"))],
      "edit the project": [2, () => save(project, edit("project"))],
      "commit in the project": [4, () => save(project, edit("project")).then(commitInProject)],
      "git commit": [2, () => checkout.commit({}, random.word())],
      "git pull": [4, () => gitPull("--no-rebase")],
      "git pull --rebase": [1, () => gitPull("--rebase")],
      "git stash and pull": [2, () => works("stash", "--include-untracked") && gitPull("--no-rebase")],
      "git stash": [1, () => works("stash")],
      "git stash pop": [1, () => works("stash", "pop") || works("reset", "--hard")],
      "git checkout": [2, () => goBack("checkout", random.pick(["main", "main", "HEAD~"]))],
      "git reset": [1, () => goBack("reset", random.pick(["--hard", "--mixed"]), "HEAD~")],
      push: [4, () => sync("push")],
      pull: [4, () => sync("pull")],
    };
    for (let step = 0; step < STEPS; step++) {
      const name = random.weighted(Object.entries(moves).map(([key, [weight]]) => [weight, key]));
      log.push(name);
      await moves[name][1]();
    }
    await sync("pull");
    await sync("push");
    await settle();
  },
);
