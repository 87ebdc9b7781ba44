import { expect, test } from "vitest";
import { blameByGit, lineByLine } from "../corpus/blame/by-git.ts";
import { blameComparer } from "../corpus/blame/compare.ts";
import { gitIn, importCommits, seeded } from "../corpus/merges/history.ts";
import { seededHistory } from "../corpus/merges/seeded.ts";
import { newProject } from "../support/gateway.ts";
import { commitIn, newCheckout, pushedInto, save, worked } from "../support/git.ts";
import { succeeded } from "../support/http.ts";

const SCALE = Number(process.env.FUZZ_SCALE ?? 1);
const wires = (names) => names.replaceAll(/(\w+) ?/g, "wire $1;\n");

async function blamed(project, path, args = {}) {
  const lines = [];
  for (let startLine = args.startLine ?? 1; startLine !== null;) {
    const page = succeeded(await project.call("git.blame", { path, ...args, startLine }));
    lines.push(...lineByLine(path, page.ranges));
    startLine = page.nextLine;
  }
  return lines;
}

test("lines are followed through a merge and a rename, and unsaved ones have no commit", async () => {
  const project = await newProject();
  const checkout = await pushedInto(project, { "old.v": wires("a b c d e f g h") });
  const byGit = (...args) => blameByGit(gitIn(checkout.folder), ...args);
  checkout.git("switch", "--create", "topic");
  const topic = checkout.commit({ "old.v": wires("a B c d e f g h") }, "Widen b\n\nThe body.");
  checkout.git("switch", "main");
  checkout.commit({ "old.v": null, "rtl/new.v": wires("a b c d e f g H") });
  checkout.git("merge", "--no-edit", "topic");
  worked(await checkout.talk("push", "origin", "main", "topic"));

  expect(await blamed(project, "rtl/new.v")).toEqual(byGit("rtl/new.v"));
  expect(await blamed(project, "old.v", { ref: "topic" })).toEqual(byGit("old.v", "topic"));
  expect(await project.call("git.blame", { path: "rtl/new.v", startLine: 2, endLine: 2 })).toMatchObject({
    ranges: [{ startLine: 2, endLine: 2, commit: topic, subject: "Widen b", path: "old.v" }],
    totalLines: 8,
    nextLine: null,
  });

  const moved = { "rtl/new.v": null, "moved.v": wires("z a B c d e f g H") };
  await save(project, moved);
  checkout.write(moved);
  checkout.git("add", "--all");
  const lines = await blamed(project, "moved.v");
  expect(lines).toEqual(byGit("moved.v"));
  expect([lines[0], lines[2]]).toEqual(["moved.v", `${topic} old.v`]);
});

test("during a merge, the other side's lines keep their commit", async () => {
  const project = await newProject();
  await commitIn(project, { "a.v": wires("base") });
  succeeded(await project.call("git.switch", { branch: "topic", create: true }));
  const theirs = await commitIn(project, { "a.v": wires("theirs") });
  succeeded(await project.call("git.switch", { branch: "main" }));
  const ours = await commitIn(project, { "a.v": wires("ours") });
  succeeded(await project.call("git.merge", { ref: "topic" }));
  const { ranges } = await project.call("git.blame", { path: "a.v" });
  expect(ranges.map(({ commit }) => commit)).toEqual([null, ours, null, theirs, null]);
});

test("a long answer comes in pages, in any encoding and line ending", async () => {
  const project = await newProject();
  const text = (mark) =>
    Buffer.from(
      Array.from({ length: 1500 }, (_, at) => `// é ${at} ${at % 2 ? mark : ""}\r\n`).join(""),
      "latin1",
    );
  const checkout = await pushedInto(project, { "a.v": text("old") });
  checkout.commit({ "a.v": text("new") });
  worked(await checkout.talk("push"));
  expect((await project.call("git.blame", { path: "a.v" })).nextLine).toBeGreaterThan(1);
  expect(await blamed(project, "a.v")).toEqual(blameByGit(gitIn(checkout.folder), "a.v"));
});

test("what has no such lines is refused, with the cause", async () => {
  const project = await newProject({ "a.v": wires("a b"), empty: "" });
  const call = (args) => project.call("git.blame", args);
  const refusal = (code, words) => ({ error: { code, message: expect.stringContaining(words) } });
  await save(project, { "rom.bin": "\0\0", "mac.v": "wire a;\rwire b;\r" });
  expect((await call({ path: "a.v" })).ranges).toMatchObject([{ startLine: 1, endLine: 2, commit: null }]);
  expect((await call({ path: "a.v" })).note).toContain("no commits");
  expect(await call({ path: "empty" })).toMatchObject({ ranges: [], totalLines: 0, nextLine: null });
  expect(await call({ path: "A.v" })).toMatchObject(refusal("FILE_NOT_FOUND", "Did you mean a.v"));
  expect(await call({ path: "a.v", startLine: 3 })).toMatchObject(refusal("INVALID_ARGUMENT", "has 2 lines"));
  expect(await call({ path: "mac.v" })).toMatchObject(refusal("INVALID_ARGUMENT", "CR alone"));
  expect(await call({ path: "rom.bin" })).toMatchObject(refusal("INVALID_ARGUMENT", "binary"));
  expect(await call({ path: "a.v", ref: "main" })).toMatchObject(refusal("NOT_FOUND", "no commits yet"));
});

/** Edits that copy a file's own blocks, so that most could stand in several places. */
function repetitiveHistory(seed) {
  const { below, pick } = seeded(seed);
  const line = () =>
    pick(["", "  ", "    ", "\t"]) + pick(["", "", "begin", "end", "end", `a <= ${below(40)};`]);
  const lines = Array.from({ length: pick([5, 40, 400]) }, line);
  return Array.from({ length: 6 }, (_, time) => {
    for (let edits = 1 + below(4); edits > 0; edits--) {
      const at = below(lines.length + 1);
      lines.splice(at, pick([0, 0, below(5)]), ...pick([lines.slice(at, at + below(9)), [line()], []]));
    }
    return {
      name: `edits-${seed}/${time}`,
      parents: time > 0 ? [`edits-${seed}/${time - 1}`] : [],
      time,
      files: new Map([["a.v", { content: lines.join("\n") + pick(["\n", "\n", "\n", ""]) }]]),
    };
  });
}

test("seeded histories are blamed as Git blames them", { timeout: 60_000 * SCALE }, () => {
  using comparer = blameComparer(newCheckout().folder);
  const ask = (...args) => comparer.git(args).toString().trim();
  const seeds = Array.from({ length: 40 * SCALE }, (_, seed) => seed).filter((seed) => seed % 10 !== 9);
  importCommits(comparer.git, [...seeds.flatMap(seededHistory), ...seeds.flatMap(repetitiveHistory)]);
  const results = seeds
    .flatMap((seed) => [`${seed}/ours`, `edits-${seed}/5`])
    .flatMap((branch) => {
      const commit = ask("rev-parse", branch);
      const paths = Array.from(ask("ls-tree", "-r", commit).matchAll(/ blob \w+\t(.*)/g), ([, path]) => path);
      return paths.map((path) => ({ branch, path, ...comparer.compare(commit, path) }));
    });
  expect(results.filter(({ differing }) => differing > 0)).toEqual([]);
  expect(results.reduce((sum, { lines }) => sum + lines, 0)).toBeGreaterThan(5000);
});
