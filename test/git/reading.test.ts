import { randomBytes } from "node:crypto";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { newProject, sha256, succeeded } from "../support/gateway.ts";
import { allPages, commitIn, newCheckout, pushedInto, save, wholePatch, worked } from "../support/git.ts";
import { rpc } from "../support/mcp.ts";

const many = (count, name) =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [name(at), String(at)]));

test("status, refs and a commit's files come in pages of 50 entries and 32 KiB, with one hash", async () => {
  const project = await newProject();
  const files = {
    ...many(60, (at) => `a/${at}`),
    ...many(60, (at) => `b/${`${"x".repeat(200)}/`.repeat(4)}${at}`),
  };
  const source = await pushedInto(project, files);
  worked(await source.talk("push", "origin", ...Object.keys(many(119, (at) => `HEAD:refs/tags/v${at}`))));
  await save(project, Object.fromEntries(Object.keys(files).map((path) => [path, "changed"])));

  const listings = { "git.status": "entries", "git.refs": "refs", "git.show": "files" };
  for (const [tool, field] of Object.entries(listings)) {
    const pages = await allPages(
      project,
      tool,
      tool === "git.show" ? { commit: source.git("rev-parse", "HEAD") } : {},
    );
    expect(pages.flatMap((page) => page[field])).toHaveLength(120);
    expect(Math.max(...pages.map((page) => page[field].length))).toBe(50);
    expect(Math.max(...pages.map((page) => JSON.stringify(page[field]).length))).toBeLessThanOrEqual(
      32 * 1024,
    );
    expect(new Set(pages.map((page) => page.snapshotSha256)).size).toBe(1);
  }
  const { snapshotSha256 } = await project.call("git.status");
  await save(project, { z: "new" });
  expect((await project.call("git.status")).snapshotSha256).not.toBe(snapshotSha256);
  expect((await project.call("git.status", { offset: 122 })).error.code).toBe("INVALID_ARGUMENT");
});

test("history is in the order of git log, with and without a path", async () => {
  const project = await newProject();
  const source = await pushedInto(project, { "rtl/a": "0", b: "0" });
  for (let round = 1; round < 5; round++) {
    source.git("switch", "-c", `side${round}`);
    source.commit({ "rtl/a": String(round) }, `Side ${round}`);
    source.git("switch", "main");
    source.commit({ b: String(round) }, `Main ${round}\ncontinued\n\nBody`);
    source.git(
      "merge",
      `side${round}`,
      ...(round === 2 ? ["--strategy=ours"] : []),
      "--strategy-option=theirs",
    );
  }
  worked(await source.talk("push", "--all"));
  for (const [ref, path] of [
    ["main", "."],
    ["main", "rtl"],
    ["side3", "b"],
    ["main~1", "rtl/a"],
    ["main", "absent"],
  ]) {
    const commits = (await allPages(project, "git.history", { ref, path, limit: 4 })).flatMap(
      (page) => page.commits,
    );
    const lines = commits.map(({ commit, parents, subject }) => `${commit} ${parents.join(" ")} ${subject}`);
    expect(lines.join("\n")).toBe(
      source.git("log", "--format=%H %P %s", ref, "--", ...(path === "." ? [] : [path])),
    );
  }
  const length = Number(source.git("rev-list", "--count", "main"));
  expect(await project.call("git.history", { offset: length })).toMatchObject({
    commits: [],
    nextOffset: null,
  });
  expect((await project.call("git.history", { offset: length + 1 })).error.code).toBe("INVALID_ARGUMENT");
});

test("a long subject and author are cut, and the body is paged", async () => {
  const project = await newProject();
  const source = await pushedInto(project, {});
  const body = `${"b".repeat(8191)}😀${"\u0001".repeat(9000)}`;
  source.feed(
    `${"s".repeat(1023)}😀\n\n${body}\n`,
    "commit",
    "--allow-empty",
    "--file=-",
    `--author=${"a".repeat(2000)} <a@example.com>`,
  );
  worked(await source.talk("push"));
  const commit = source.git("rev-parse", "HEAD");

  const pages = [];
  for (let bodyOffset = 0; bodyOffset !== null; bodyOffset = pages.at(-1).nextBodyOffset)
    pages.push(succeeded(await project.call("git.show", { commit, bodyOffset })));
  expect(pages[0]).toMatchObject({
    subject: "s".repeat(1023),
    subjectTruncated: true,
    author: "a".repeat(1024),
    authorTruncated: true,
    nextBodyOffset: 8191,
    bodyLength: body.length,
    bodySha256: sha256(body),
  });
  expect(pages.map((page) => page.body).join("")).toBe(body);
  expect((await project.call("git.show", { commit, bodyOffset: 8192 })).error.details.argument).toBe(
    "bodyOffset",
  );
  expect((await project.call("git.show", { commit: "1".repeat(40) })).error.code).toBe("NOT_FOUND");
});

describe("a file's two sides", () => {
  test.each([
    ["a pair on one side", `${"a".repeat(8191)}😀z`, "b".repeat(20_000)],
    ["emoji that lie one unit apart", "😀".repeat(9000), `a${"😀".repeat(9000)}`],
    ["control characters", "\u0001".repeat(9000), "\u0002".repeat(9000)],
  ])("join up again, with %s", async (_, before, after) => {
    const project = await newProject();
    await commitIn(project, { a: before });
    await save(project, { a: after });
    const pages = await allPages(project, "git.diff", { path: "a" });
    for (const [side, text] of Object.entries({ before, after })) {
      expect(pages.map((page) => page[side].content).join("")).toBe(text);
      expect(
        pages.every((page) => page[side].content.isWellFormed() && page[side].content.length <= 8192),
      ).toBe(true);
      expect(pages[0][side]).toMatchObject({ length: text.length, sha256: sha256(text) });
    }
    const { projectId, generation } = project;
    const reply = await rpc(project.organization.owner, "tools/call", {
      name: "git_diff",
      arguments: { projectId, generation, path: "a" },
    });
    expect(JSON.stringify(reply).length).toBeLessThan(128 * 1024);
  });

  test("are null where it is absent, empty if it is binary, and lossy in Latin-1", async () => {
    const project = await newProject();
    const commit = await commitIn(project, { image: "\0\0", old: Buffer.from("// \xa9", "latin1") });
    expect(await project.call("git.show.file", { commit, path: "image" })).toMatchObject({
      before: null,
      after: { content: "", length: 2 },
      binary: true,
      nextOffset: null,
    });
    await save(project, { old: null });
    await project.call("git.stage", { paths: ["old"] });
    expect(await project.call("git.diff", { path: "old", staged: true })).toMatchObject({
      before: { content: "// \ufffd" },
      after: null,
      binary: false,
      lossy: true,
    });
    expect((await project.call("git.diff", { path: "absent" })).error.code).toBe("FILE_NOT_FOUND");
    expect((await project.call("git.show.file", { commit, path: "absent" })).error.code).toBe(
      "FILE_NOT_FOUND",
    );
  });
});

describe("git apply takes a patch", () => {
  async function expectApplies(before, after) {
    const project = await newProject();
    const source = await pushedInto(project, before);
    await save(project, after);
    const unstaged = await wholePatch(project);
    await project.call("git.stage", { paths: ["."] });
    expect(await wholePatch(project, { staged: true })).toBe(unstaged);
    const { commit } = await project.call("git.commit", { message: "Change" });
    expect(await wholePatch(project, { commit })).toBe(unstaged);
    source.feed(unstaged, "apply", "--index");
    expect(source.git("write-tree")).toBe((await project.call("git.show", { commit })).tree);
    return { patch: unstaged, source };
  }

  test("of every kind of change", async () => {
    const latin = (text) => Buffer.from(text, "latin1");
    const odd = 'with "quotes" and é.sv';
    await expectApplies(
      {
        dos: "a\r\nb\r\n",
        open: "no end",
        latin: latin("\xa9\n1\n"),
        image: randomBytes(999),
        mode: "x",
        kind: "x",
        gone: "x\n",
        hollow: "",
        "a b": "1\n",
        [odd]: "1\n",
        bom: "\ufeff1\n",
      },
      {
        dos: "a\r\nc\r\n",
        open: "no end\n",
        latin: latin("\xa9\n2\n"),
        image: randomBytes(100_000),
        mode: { executable: "x" },
        kind: { target: "dos" },
        gone: null,
        hollow: null,
        "a b": "2\n",
        [odd]: "2\n",
        bom: "\ufeff2\n",
        empty: "",
        "new/file": "😀".repeat(40_000),
      },
    );
  });

  test("of random edits", async () => {
    const text = fc
      .array(fc.constantFrom("a\n", "b\n", "end\n", "\n", "c"), { maxLength: 60, size: "max" })
      .map((lines) => lines.join(""));
    const pairs = await fc.sample(fc.tuple(text, text), { seed: 1, numRuns: 150 });
    const side = (at) => Object.fromEntries(pairs.map((pair, name) => [`f${name}`, pair[at]]));
    await expectApplies(side(0), side(1));
  });

  test("that reads as Git's own", async () => {
    const lines = Array.from({ length: 30_000 }, (_, at) => `// ${at}\n`);
    const changed = lines
      .with(0, "// first\n")
      .with(500, "// one\n")
      .with(507, "// near\n")
      .toSpliced(900, 2);
    const { patch, source } = await expectApplies({ a: lines.join("") }, { a: changed.join("") });
    expect(patch).toBe(`${source.git("diff", "--staged", "--full-index")}\n`);
  });
});

test("a patch between branches can start where they parted, and be narrowed", async () => {
  const project = await newProject();
  await commitIn(project, { a: "0\n" });
  await project.call("git.switch", { branch: "side", create: true });
  await commitIn(project, { "rtl/b": "1\n", "rtl.f": "1\n" });
  await project.call("git.switch", { branch: "main" });
  await commitIn(project, { a: "1\n" });
  const namesIn = async (args) => (await wholePatch(project, args)).match(/(?<=^diff --git a\/)\S+/gm);
  expect(await namesIn({ from: "main", to: "side" })).toEqual(["a", "rtl.f", "rtl/b"]);
  expect(await namesIn({ from: "main", to: "side", mergeBase: true })).toEqual(["rtl.f", "rtl/b"]);
  expect(await namesIn({ from: "side", paths: ["rtl"] })).toEqual(["rtl/b"]);
  for (const args of [{ to: "side" }, { staged: true, from: "side" }])
    expect((await project.call("git.patch", args)).error.code).toBe("INVALID_ARGUMENT");
});

test("random .gitignore files cover what they do in Git", async () => {
  const part = fc.constantFrom(
    "a",
    "b",
    "*",
    "**",
    "?",
    "*.v",
    "[ab]",
    "[!a]*",
    "a*",
    "\\#c",
    "[",
    "d ",
    "d\\ ",
  );
  const rule = fc
    .tuple(
      fc.constantFrom("", "", "!"),
      fc.constantFrom("", "", "/"),
      fc.array(part, { minLength: 1, maxLength: 3 }),
      fc.constantFrom("", "", "/"),
    )
    .map(([negation, root, parts, end]) => negation + root + parts.join("/") + end);
  const rules = fc.array(rule, { maxLength: 4 }).map((lines) => lines.join("\n"));
  const cases = await fc.sample(fc.tuple(rules, rules), { seed: 1, numRuns: 120 });
  const inside = ["x.v", "#c", "d ", "b", "a/b", "a/x.v", "a/a/b/x.v", "ab/d"];
  const files = Object.fromEntries(
    cases.flatMap(([outer, inner], at) => [
      [`${at}/.gitignore`, outer],
      [`${at}/a/.gitignore`, inner],
      ...inside.map((path) => [`${at}/${path}`, ""]),
    ]),
  );
  const [project, real] = [await newProject(files), newCheckout()];
  real.commit(files);
  const listed = (await allPages(project, "git.status")).flatMap(({ entries }) =>
    entries.map(({ path }) => path),
  );
  expect(listed).toEqual(real.git("ls-files", "-z").split("\0").filter(Boolean));
});

test("a .gitignore made to backtrack does not stall status", async () => {
  const project = await newProject({ ".gitignore": `${"*a".repeat(30)}b`, ["a".repeat(250)]: "" });
  expect((await project.call("git.status")).total).toBe(2);
});
