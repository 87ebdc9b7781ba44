import { expect, test } from "vitest";
import { MISCOUNTED_PINS } from "../faults/checks/storage.ts";
import { apply, contents, create, numbered, replace, rewrite } from "../files/helpers.ts";
import { backUp, restore } from "../objects/backup/helpers.ts";
import { withHeldEngine } from "../jobs/helpers.ts";
import { commentOnDraft } from "../support/draft-comment.ts";
import { eventually } from "../support/eventually.ts";
import { newProject, succeeded, tools } from "../support/gateway.ts";
import { commitIn, save } from "../support/git.ts";
import { DESIGN } from "../support/jobs.ts";
import { sampleArguments } from "../support/sample-arguments.ts";

test("twenty drafts are edited and merged at once, and each ends merged whole or in a conflict", async () => {
  const project = await newProject();
  const shared = numbered(100, (line) => `line ${line};\n`).join("");
  await commitIn(project, { shared });
  // Two drafts want each line, so exactly one of each pair must win.
  const drafts = numbered(20, (index) => ({ draft: `d${index}`, line: `line ${10 * (index % 10)};` }));
  await Promise.all(
    drafts.map(async ({ draft }) => succeeded(await apply(project, [create(draft, draft)], { draft }))),
  );

  const outcomes = await Promise.all(
    drafts.map(async ({ draft, line }) => {
      const { manifestVersion } = succeeded(
        await apply(project, [replace("shared", shared, line, `${draft};`)], { draft }),
      );
      const { error } = await project.call("drafts.merge", { draft, draftVersion: manifestVersion });
      return { draft, line, manifestVersion, code: error?.code };
    }),
  );
  const [merged, refused] = [undefined, "GIT_CONFLICT"].map((wanted) =>
    outcomes.filter(({ code }) => code === wanted),
  );
  expect([new Set(merged.map(({ line }) => line)).size, refused.length]).toEqual([10, 10]);
  expect(await contents(project)).toEqual({
    ...Object.fromEntries(merged.map(({ draft }) => [draft, draft])),
    shared: merged.reduce((text, { draft, line }) => text.replace(line, `${draft};`), shared),
  });
  expect((await project.call("git.history")).commits).toHaveLength(11);
  expect((await project.call("git.status")).entries).toEqual([]);
  for (const { draft, manifestVersion } of refused) {
    expect(await project.call("workspace.manifest.get", { draft })).toMatchObject({ manifestVersion });
    succeeded(await project.call("drafts.discard", { draft }));
  }
  expect(
    await project.sql(`SELECT id FROM ${MISCOUNTED_PINS} UNION ALL SELECT path FROM base_files`),
  ).toEqual([]);
});

test("a merge needs no room for its content twice, and a discard gives the room back", async () => {
  const project = await newProject();
  const content = "x".repeat(10_000);
  const { manifestVersion } = await apply(project, [create("a", content)], { draft: "kept" });
  await apply(project, [create("b", content)], { draft: "dropped" });
  // The file, its copy in the commit before that is packed, and a little for the commit itself.
  succeeded(await project.organization.admin("policy/update", { workspaceBytes: 21_000 }));
  const merge = () => project.call("drafts.merge", { draft: "kept", draftVersion: manifestVersion });
  expect((await merge()).error.code).toBe("STORAGE_LIMIT_EXCEEDED");
  succeeded(await project.call("drafts.discard", { draft: "dropped" }));
  succeeded(await merge());
  expect(await project.call("workspace.manifest.get")).toMatchObject({
    byteLength: 10_000,
    draftByteLength: 0,
  });
});

/** A submitted draft with a check and a comment, whose base the saved files have left. */
async function projectWithDraft() {
  const project = await withHeldEngine({ ...DESIGN, notes: "at the base\n" });
  const draft = "fix";
  succeeded(
    await apply(project, [rewrite("top.sv", DESIGN["top.sv"], "module top; wire secret; endmodule\n")], {
      draft,
    }),
  );
  await save(project, { notes: "later\n" });
  const running = project.call("jobs.run", { draft });
  await eventually(() => project.engine.runs.length).toBe(1);
  project.engine.runs[0].finish({});
  succeeded(await running);
  const { url } = succeeded(await project.call("drafts.submit", { draft, title: "Add a secret" }));
  await commentOnDraft(project.organization, url, "Why?");
  return { ...project, draft };
}

test("a draft, with its checks and comments, outlasts a restart and a restore, and goes with a reset", async () => {
  const project = await projectWithDraft();
  const { projectId, slug, organization, draft } = project;
  const views = [["drafts.review"], ["workspace.files.list"], ["workspace.files.read", { path: "notes" }]];
  const look = ({ owner }) =>
    Promise.all(
      views.map(async ([tool, args]) => ({
        ...succeeded(await owner.call(tool, { projectId, draft, ...args })),
        generation: 0,
      })),
    );
  const before = await look(organization);
  expect(before).toMatchObject([{ checks: [{ current: true }] }, {}, { content: "at the base\n" }]);
  expect(JSON.stringify(before[0].comments)).toContain("Why?");

  await project.sql("EVICT").catch(() => "it ends its own reply");
  expect(await look(organization)).toEqual(before);

  const file = await backUp(organization);
  succeeded(await project.call("drafts.discard", { draft }));
  const restored = await restore(organization.origin, file);
  expect(await look(restored)).toEqual(before);
  // The triggers are back too, so the base still stands while the saved files move.
  succeeded(
    await restored.owner.call("workspace.files.apply", { projectId, changes: [create("after", "")] }),
  );
  expect((await look(restored)).slice(1)).toEqual(before.slice(1));
  expect(await project.sql(`SELECT id FROM ${MISCOUNTED_PINS}`)).toEqual([]);

  succeeded(await restored.admin("projects/reset", { projectId, confirm: slug }));
  for (const table of ["drafts", "draft_files", "base_files", "draft_notes", "draft_checks", "blobs"])
    expect({ table, rows: await project.sql(`SELECT * FROM ${table}`) }).toEqual({ table, rows: [] });
});

test("the NDA guard covers every way to a draft", async () => {
  const project = await newProject();
  const { projectId, organization } = project;
  const draft = "fix";
  succeeded(await apply(project, [create("a", "secret")], { draft }));
  await project.protect();
  const takers = tools.filter((tool) => "draft" in tool.arguments.schema.shape);
  const replies = await Promise.all([
    ...takers.map((tool) =>
      organization.owner.call(tool.name, { ...sampleArguments(tool, projectId), draft }),
    ),
    ...["files/raw?path=a&", "archive?"].map(async (route) =>
      (
        await organization.owner.get(`/api/workspace/${route}${new URLSearchParams({ projectId, draft })}`)
      ).json(),
    ),
  ]);
  expect(new Set(replies.map(({ error }) => error?.code))).toEqual(new Set(["NDA_PROJECT_PROTECTED"]));
});
