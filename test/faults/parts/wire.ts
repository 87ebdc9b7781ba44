// Two people clone, fetch and push with real Git, while an assistant commits through the tools.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MiB } from "../../../shared/base/limits.ts";
import { succeeded } from "../../support/http.ts";
import { CLONE, gitIn, scratchGit, treeOfTexts } from "../git.ts";
import { openProject, surelyOnce } from "../project.ts";
import { openRelay } from "../relay.ts";

const BRANCHES = ["main", "side"];
const OVERTAKEN = /\(fetch first\)|\(non-fast-forward\)|moved during the push/;

export async function openWire(site) {
  const seeding = site.randomFor("texts");
  // Long enough for a commit of one line to travel, and to be stored, as a delta.
  const longText = () => Array.from({ length: 300 }, () => `// ${seeding.word()}\n`).join("");
  const files = { "tool.sv": longText(), "rtl/0.sv": longText(), "rtl/1.sv": longText() };
  const project = await openProject(site, files);
  const { projectId, token } = project;
  succeeded(await project.change("git.switch", { branch: "side", create: true }));
  succeeded(await project.change("git.switch", { branch: "main" }));
  const relay = await openRelay(site, { replays: true });
  const url = `${relay.origin}/git/${projectId}`;

  /** Each commit, by its subject: its `branch`, and `isKept`, which is undefined until anyone knows. */
  const commits = new Map();
  const keptSoFar = () => [...commits].filter(([, { isKept }]) => isKept);

  async function talk(name, { attempt }, ...args) {
    return site.note(name, projectId, async () => {
      const outcome = await attempt(...args);
      const code = OVERTAKEN.test(outcome.output)
        ? "GIT_CONFLICT"
        : /NDA_PROJECT_PROTECTED/.exec(outcome.output)?.[0];
      return { ...outcome, error: code && { code } };
    });
  }

  /** What was acknowledged or seen before a transfer began is in it, once, and what was refused is not. */
  async function verify({ git }, prefix, branch, expected) {
    const subjects = await git("log", "--format=%s", `${prefix}${branch}`);
    assert.equal(subjects.pop(), "First");
    assert.equal(new Set(subjects).size, subjects.length, `A commit is in ${branch} twice.`);
    for (const [subject, commit] of expected)
      assert(
        commit.branch !== branch || subjects.includes(subject),
        `${branch} has lost the commit ${subject}.`,
      );
    for (const subject of subjects) {
      const commit = commits.get(subject);
      assert(
        commit?.branch === branch && commit.isKept !== false,
        `${branch} has the refused commit ${subject}.`,
      );
      commit.isKept = true;
    }
  }

  async function clone(scratch) {
    const expected = keptSoFar();
    const outcome = await talk("wire.clone", scratch, ...CLONE, url, ".");
    if (outcome.ok) for (const branch of BRANCHES) await verify(scratch, "", branch, expected);
    return outcome;
  }

  /** A tag goes with each commit, to show that a push changes all of its refs or none. */
  async function commitAndPush(checkout, file, branch, random) {
    const { folder, git } = checkout;
    const subject = random.word();
    await git("checkout", "--quiet", "--detach", `origin/${branch}`);
    appendFileSync(join(folder, file), `// ${subject}\n`);
    // A pack of more than a mebibyte is taken in by steps.
    if (random.chance(0.02)) writeFileSync(join(folder, `${file}.bin`), randomBytes(MiB + 1000));
    await git("add", "--all");
    await git("commit", "--quiet", "--message", subject);
    const commit = { branch, isTagged: true };
    commits.set(subject, commit);
    const refs = [`HEAD:refs/heads/${branch}`, `HEAD:refs/tags/${subject}`];
    const { ok, output } = await talk("wire.push", checkout, "push", "--atomic", "origin", ...refs);
    assert(ok || !OVERTAKEN.test(output) || !commit.isKept, `The refused commit ${subject} was kept.`);
    if (ok || OVERTAKEN.test(output)) commit.isKept = ok;
    return ok;
  }

  async function newCheckout(name) {
    const checkout = gitIn(site.home.folder(name), token);
    await checkout.git("clone", "--quiet", "--template=", url, ".");
    return checkout;
  }

  async function person(index) {
    const checkout = await newCheckout(`person-${index}`);
    return surelyOnce(async (random) => {
      if (random.chance(0.15)) {
        using scratch = scratchGit(site, token);
        await clone(scratch);
      }
      const [branch, expected] = [random.pick(["main", ...BRANCHES]), keptSoFar()];
      const fetched = await talk("wire.fetch", checkout, "fetch", "--quiet", "--no-tags", "origin");
      if (fetched.ok) await verify(checkout, "origin/", branch, expected);
      return commitAndPush(checkout, `rtl/${index}.sv`, branch, random);
    });
  }

  async function assistant(random) {
    const [subject, before] = [random.word(), files["tool.sv"]];
    files["tool.sv"] += `// ${subject}\n`;
    assert(
      await project.replace("tool.sv", before, files["tool.sv"]),
      "A push changed a file that it did not touch.",
    );
    commits.set(subject, { branch: "main" });
    await project.commit(subject, ["tool.sv"]);
    commits.get(subject).isKept = true;
  }

  const outsider = await newCheckout("outsider");
  const probe = (random) =>
    random.chance(0.5)
      ? talk("wire.fetch", outsider, "fetch", "--quiet", "--no-tags", "origin")
      : talk("wire.push", outsider, "push", "origin", `HEAD:refs/heads/probe-${random.word()}`);

  async function finish() {
    await relay.idle();
    using scratch = scratchGit(site, token);
    const { ok, output } = await clone(scratch);
    assert(ok, `Git cannot clone the project: ${output}`);
    const tagged = keptSoFar().filter(([, { isTagged }]) => isTagged);
    assert.deepEqual(
      new Set(await scratch.git("tag")),
      new Set(tagged.map(([subject]) => subject)),
      "A push changed only some of its refs.",
    );
    const [tree] = await scratch.git("rev-parse", "main^{tree}");
    assert.equal(treeOfTexts(await project.texts()), tree, "The saved files are not those of main.");
    assert.deepEqual(
      succeeded(await project.call("git.status")).entries,
      [],
      "The index is not that of main.",
    );
  }

  return {
    actors: [[4, await person(0)], [4, await person(1)], [4, assistant], project.protector(probe)],
    finish,
  };
}
