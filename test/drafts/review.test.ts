import { expect, test } from "vitest";
import { newProject, succeeded } from "../support/gateway.ts";
import { poolRunner } from "../support/jobs.ts";
import { designWith, instantEngines, testbench } from "../tests/helpers.ts";
import { change, commitAll, draft, reviewOf } from "./review-helpers.ts";

const FIXED = "module dut(output q); assign q = 0; endmodule\n";
const byTarget = ({ checks }, field) =>
  Object.fromEntries(checks.map((check) => [check.target, check[field]]));

async function projectWith(files, decide) {
  const project = await newProject(files);
  await commitAll(project);
  await poolRunner(project.organization, instantEngines(decide));
  return project;
}

test("a check holds until something that it uses, or would use, changes", async () => {
  const project = await projectWith({
    ...designWith("a_tb"),
    "tb/b_tb.v": testbench("b_tb", '$readmemh("b.hex", m); $display("PASS");'),
  });
  await change(project, { "rtl/dut.v": FIXED });
  expect((await reviewOf(project)).warnings).toEqual([
    "No check has been run in this draft.",
    "Never run in this draft: a_tb, b_tb, lint:dut.",
  ]);

  succeeded(await project.call("tests.run"));
  const run = succeeded(await project.call("tests.run", { draft }));
  expect(succeeded(await project.call("jobs.status", { jobId: run.results[0].jobId }))).toMatchObject({
    draft,
  });
  const fresh = await reviewOf(project);
  expect(fresh.warnings).toEqual([]);
  expect(byTarget(fresh, "before")).toEqual({ a_tb: "passed", b_tb: "passed", "lint:dut": "passed" });

  const currentAfter = async (files) => (
    await change(project, files),
    byTarget(await reviewOf(project), "current")
  );
  expect(await currentAfter({ "README.md": "Words\n" })).toEqual({
    a_tb: true,
    b_tb: true,
    "lint:dut": true,
  });
  expect(await currentAfter({ "tb/b.hex": "00\n" })).toEqual({ a_tb: true, b_tb: false, "lint:dut": true });
  const config = JSON.stringify({ targets: { a_tb: { defines: { QUICK: 1 } } } });
  expect(await currentAfter({ "tb/b.hex": null, "bondpad.json": config })).toMatchObject({
    a_tb: false,
    b_tb: true,
  });
  expect(await currentAfter({ "bondpad.json": "{" })).toMatchObject({ a_tb: false, b_tb: false });
  expect((await reviewOf(project)).warnings.join()).toContain("targets cannot be read");
  expect(await currentAfter({ "bondpad.json": null, "tb/a_tb.v": null })).toMatchObject({
    a_tb: false,
    b_tb: true,
  });

  await project.add({ "rtl/other.v": "// Nothing yet\n" });
  const { warnings } = await reviewOf(project);
  expect(warnings).toContain("No longer in the draft, or renamed: a_tb.");
  expect(warnings.at(-1)).toMatch(/^No check has seen the merged result.*rtl\/other\.v/);

  const { settingsVersion } = succeeded(await project.call("workspace.settings.get"));
  succeeded(
    await project.call("workspace.settings.update", {
      settingsVersion,
      patch: { rtl: { defines: { X: 1 } } },
    }),
  );
  expect((await reviewOf(project)).checks.filter(({ current }) => current)).toEqual([]);
});

test("a job with other defines does not stand for its target, and a check says what it skipped", async () => {
  const skipped = [{ what: "the assertions", why: "They were off." }];
  const project = await projectWith(designWith("a_tb"), ({ plan }) =>
    plan.defines.EASY ? { skipped } : { passed: false, skipped: [] },
  );
  await change(project, { "rtl/dut.v": FIXED });
  succeeded(await project.call("jobs.run", { draft, operation: "simulate", top: "a_tb" }));
  succeeded(await project.call("jobs.run", { draft, target: "a_tb", defines: { EASY: 1, A: 2 } }));
  await change(project, { "README.md": "Words\n" });
  const { checks, warnings } = await reviewOf(project);
  expect(checks).toMatchObject([
    { target: "a_tb", outcome: "failed", before: null, current: true },
    { target: "a_tb (with EASY=1 A=2)", outcome: "passed", custom: true, current: true, skipped: 1 },
  ]);
  expect(checks[1].details).toEqual([{ title: "Skipped", names: ["the assertions"] }]);
  expect(warnings).toContain("Passed, but skipped something: a_tb (with EASY=1 A=2).");
});

test.each([
  ["its lint target", {}],
  ["no lint target", { "lint:*": null }],
  [
    "a proof and a comparison",
    { p: { operation: "prove", top: "dut" }, e: { operation: "equivalence", top: "dut" } },
  ],
])("points out what the tests use, whatever its name, where the design has %s", async (_, targets) => {
  const bench = testbench("top_tb", '$readmemh("golden.hex", m);').replace(
    "wire q;",
    "wire q; scoreboard s();",
  );
  const files = {
    "src/dut.v": '`include "width.vh"\n`include "both.vh"\nmodule dut(output q); endmodule\n',
    "src/run.v": `\`include "check.vh"\n\`include "both.vh"\n${bench}`,
    "src/width.vh": "",
    "src/both.vh": "",
    "src/check.vh": "",
    "src/golden.hex": "",
    "src/notes.txt": "",
    "src/scoreboard.v": "module scoreboard; endmodule\n",
    "src/files.f": "",
    "check/drive.py": "",
    Makefile: "",
    "tb/README.md": "",
    "bondpad.json": JSON.stringify({ targets }),
  };
  const project = await newProject(files);
  await change(project, Object.fromEntries(Object.entries(files).map(([path, text]) => [path, `${text}\n`])));
  const review = await reviewOf(project);
  const affecting = (wanted) =>
    review.files.filter(({ affects }) => affects === wanted).map(({ path }) => path);
  expect(affecting(undefined)).toEqual(["src/dut.v", "src/notes.txt", "src/width.vh", "tb/README.md"]);
  expect(affecting("targets")).toEqual(["bondpad.json"]);
  expect(review.warnings.join()).toMatch(/changes testbenches.*changes bondpad\.json/);
});

test("gives renames, binary files and conflicts, and a long patch in pages", async () => {
  const lines = (word, count) => Array.from({ length: count }, (_, at) => `${word} ${at}\n`).join("");
  const project = await newProject({ "old.txt": lines("kept", 9), "both.txt": "1\n" });
  const long = lines("a line that is new", 1500);
  await change(project, {
    "old.txt": null,
    "new.txt": `${lines("kept", 9)}more\n`,
    "both.txt": "2\n",
    "rom.bin": "\0\u0001",
    "z.txt": long,
  });
  const { version } = succeeded(await project.call("workspace.files.read", { path: "both.txt" }));
  succeeded(await project.write("both.txt", "3\n", { fileVersion: version }));
  const pages = [await reviewOf(project)];
  while (pages.at(-1).nextOffset !== null) pages.push(await reviewOf(project, pages.at(-1).nextOffset));
  expect(pages[0]).toMatchObject({
    conflicts: [{ path: "both.txt", kind: "content" }],
    files: [
      { path: "both.txt", status: "modified", added: 1, removed: 1 },
      { path: "new.txt", status: "renamed", from: "old.txt", added: 1, removed: 0 },
      { path: "rom.bin", status: "added", note: expect.stringContaining("binary") },
      { path: "z.txt", added: 1500 },
    ],
  });
  expect(pages.length).toBeGreaterThan(2);
  for (const page of pages) expect(JSON.stringify(page).length).toBeLessThan(20_000);
  expect(pages.map(({ patch }) => patch).join("")).toContain(long.replaceAll(/^a/gm, "+a"));
});

test("a submitted job is a check, of its target or of its own", async () => {
  const project = await projectWith(designWith("a_tb"), () => ({ passed: false, skipped: [] }));
  await change(project, { "rtl/dut.v": FIXED });
  for (const defines of [undefined, { EASY: 1 }]) {
    const request = { draft, operation: "simulate", top: "a_tb", defines };
    const { estimateId, offers, policy } = succeeded(await project.call("jobs.estimate", request));
    const [jobId, [{ offerId }]] = [crypto.randomUUID(), offers];
    const submission = { jobId, estimateId, offerId, policyId: policy.id, policyVersion: policy.version };
    succeeded(await project.call("jobs.submit", submission));
    succeeded(await project.call("jobs.status", { jobId, waitSeconds: 20 }));
  }
  await change(project, { "README.md": "Words\n" });
  expect((await reviewOf(project)).checks).toMatchObject([
    { target: "a_tb", outcome: "failed", current: true },
    { target: "simulate a_tb (with EASY=1)", outcome: "failed", current: true, custom: true },
  ]);
});

test("says beforehand what the commit would lack, and that the design prints its own verdict", async () => {
  const project = await newProject(designWith("a_tb"));
  const warnings = async () => (await reviewOf(project)).warnings.join("\n");
  await change(project, { "rtl/dut.v": 'module dut(output q); initial $display("PASS"); endmodule\n' });
  expect(await warnings()).toMatch(
    /prints a verdict there: rtl\/dut\.v[^]*commit nothing, since rtl\/dut\.v/,
  );
  expect((await reviewOf(project)).files).toMatchObject([{ affects: "tests" }]);
  await commitAll(project);
  expect(await warnings()).not.toContain("commit");

  await project.add({ "rtl/needed.vh": "\n" });
  succeeded(await project.call("drafts.update", { draft }));
  await change(project, { ".gitignore": "*.hex\n", "rom.hex": "00\n" });
  expect(await warnings()).toMatch(/would lack: rtl\/needed\.vh[^]*\.gitignore covers: rom\.hex/);
});

test("a merge names all who changed the draft, and its undo is told until that is undone", async () => {
  const project = await newProject();
  const { projectId, generation, organization } = project;
  const app = await organization.connect({ name: "Other app" });
  const author = await project.newMember("editor");
  const write = (path) => ({ projectId, generation, draft, path, content: "1\n", fileVersion: null });
  succeeded(await author.call("workspace.files.write", write("a")));
  succeeded(await app.call("workspace.files.write", write("b")));
  const { draftVersion } = await reviewOf(project);
  const { commit } = succeeded(await project.call("drafts.merge", { draft, draftVersion }));
  const { body } = succeeded(await project.call("git.show", { commit }));
  expect(body).toMatch(/^Via: .+\nVia: Other app\nChanged-by: Owner </m);

  const isUndone = async () => (await reviewOf(project)).warnings.join().includes("An undo has since");
  const undo = async ({ changeId }, dryRun) =>
    succeeded(await project.call("workspace.changes.undo", { changeId, dryRun }));
  const [merge] = succeeded(await project.call("workspace.changes.list")).changes;
  expect((await undo(merge, true)).notes.join()).toContain(`${commit.slice(0, 10)} stays`);
  expect(await isUndone()).toBe(false);
  const undone = await undo(merge);
  expect([undone.notes.length, await isUndone()]).toEqual([1, true]);
  const back = await undo(undone);
  expect([back.notes, await isUndone()]).toEqual([undefined, false]);
  await undo(back);
  expect(await isUndone()).toBe(true);
});
