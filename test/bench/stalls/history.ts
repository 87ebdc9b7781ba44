import assert from "node:assert/strict";
import { join } from "node:path";
import { KiB } from "../../../shared/base/limits.ts";
import { filled, times, toolsOf } from "../support/heavy.ts";
import { writeHistory } from "../support/history.ts";

const COMMITS = 25_000;

export default async function history({ gateway, scratch, during }) {
  const commits = times(COMMITS, (at) => [[at === 0 ? "first.v" : `${at % 50}.v`, `// ${at}\n`]]);
  const git = await writeHistory(join(scratch, "long"), commits);
  const { call, remote } = toolsOf(gateway, await gateway.newProject());
  await during("git push, 25,000 commits", () => git("push", remote, "main"));
  const found = await during("git.history by path, the same", () => call("git.history", { path: "first.v" }));
  assert.equal(found.commits.length, 1);
  const { ranges } = await during("git.blame, the same", () => call("git.blame", { path: "first.v" }));
  assert.equal(ranges[0].commit, found.commits[0].commit);
  await during("git.patch from their merge base", () =>
    call("git.patch", { from: found.commits[0].commit, mergeBase: true }),
  );
  await during("git clone, the same", () => git("clone", "--bare", remote, join(scratch, "clone")));

  const rules = filled(256 * KiB, (at) => `${at % 7 === 0 ? "!" : ""}*[a-z]*${at}?*x\n`);
  const paths = times(3, (at) => [`${"long_name_".repeat(20)}${at}.v`, ""]);
  const ignoring = toolsOf(gateway, await gateway.newProject([[".gitignore", rules], ...paths]));
  const { total } = await during("git.status, 256 KiB of ignore rules", () => ignoring.call("git.status"));
  assert.equal(total, 4);
}
