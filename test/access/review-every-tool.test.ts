// Driven by the catalog, so that a new tool is covered without anyone adding it here.
import { beforeAll, describe, expect, test } from "vitest";
import { changesState } from "../../shared/call/action.ts";
import { newProject, sha256, succeeded, tools, useGateway } from "../support/gateway.ts";
import { commitIn, save } from "../support/git.ts";
import { sampleArguments } from "../support/sample-arguments.ts";
import { guardedState, REFUSED, requireReview } from "./review-helpers.ts";

const each = (selected) => selected.map((tool) => [tool.name, tool]);
const SOURCE = { provider: "github", remoteUrl: "https://github.com/team/chip", executionMode: "cloud" };

/** It has a branch to merge, a staged and an unstaged change, a source, and a submitted draft. */
async function busyProject(origin) {
  const project = await newProject({}, origin);
  const done = async (name, args) => succeeded(await project.call(name, args));
  await commitIn(project, { "top.sv": "old", unstaged: "old" });
  await done("git.switch", { branch: "side", create: true });
  await commitIn(project, { side: "new" });
  await done("git.switch", { branch: "main" });
  await save(project, { staged: "new", unstaged: "new" });
  await done("git.stage", { paths: ["staged"] });
  await done("projects.source.set", SOURCE);
  const draft = await done("workspace.files.write", {
    draft: "mine",
    path: "new",
    content: "",
    fileVersion: null,
  });
  await done("drafts.submit", { draft: "mine", title: "Add a file" });
  return {
    ...project,
    draftVersion: draft.manifestVersion,
    changeId: (await done("workspace.changes.list")).changes[0].changeId,
    settingsVersion: (await done("workspace.settings.get")).settingsVersion,
  };
}

const top = { path: "top.sv", fileVersion: sha256("old") };

/** Arguments that change `busyProject`. Any other tool gets the smallest ones that its schema takes. */
const CHANGES = {
  "workspace.files.write": () => ({ ...top, content: "new" }),
  "workspace.files.delete": () => top,
  "workspace.files.rename": () => ({ ...top, newPath: "moved.sv" }),
  "workspace.files.edit": () => ({ ...top, edits: [{ oldText: "old", newText: "new" }] }),
  "workspace.files.apply": () => ({ changes: [{ op: "delete", ...top }] }),
  "workspace.settings.update": ({ settingsVersion }) => ({
    settingsVersion,
    patch: { rtl: { top: "other" } },
  }),
  "workspace.changes.undo": ({ changeId }) => ({ changeId }),
  "sources.replace": () => ({ query: "old", replacement: "new", files: [top] }),
  "git.stage": () => ({ paths: ["."] }),
  "git.unstage": () => ({ paths: ["."] }),
  "git.commit": () => ({ message: "Unreviewed" }),
  "git.switch": () => ({ branch: "other", create: true }),
  "git.merge": () => ({ ref: "side" }),
  "git.restore": () => ({ from: "side", files: [{ path: "unstaged", fileVersion: sha256("new") }] }),
  "drafts.merge": ({ draftVersion }) => ({ draft: "mine", draftVersion }),
  "projects.source.set": () => ({ ...SOURCE, remoteUrl: "https://github.com/other/chip" }),
  "projects.source.remove": () => ({}),
  "projects.delete": () => ({}),
};
const changing = tools.filter((tool) => tool.name in CHANGES);

const argumentsFor = (tool, project) =>
  CHANGES[tool.name]?.(project) ?? sampleArguments(tool, project.projectId);

/** Calls a tool, and gives its reply once it is clear that nothing changed. */
async function withoutChange(project, tool, more) {
  const before = await guardedState(project);
  const reply = await project.call(tool.name, { ...argumentsFor(tool, project), ...more });
  expect(await guardedState(project)).toEqual(before);
  return reply;
}

function useReviewedProject(gateway) {
  const project = {};
  beforeAll(async () => requireReview(Object.assign(project, await busyProject(gateway?.origin))));
  return project;
}

test("the table names only tools that exist", () => {
  expect(changing).toHaveLength(Object.keys(CHANGES).length);
});

test.each(each(changing))("without the switch, %s changes the project", async (name, tool) => {
  const project = await busyProject();
  const before = await guardedState(project);
  succeeded(await project.call(name, argumentsFor(tool, project)));
  expect(await guardedState(project)).not.toEqual(before);
});

describe("under required review", () => {
  const project = useReviewedProject();

  const isRefused = (tool) =>
    tool.name in CHANGES ||
    (changesState(tool) &&
      tool.home !== "organization" &&
      !(tool.needsNoReview ?? tool.arguments.shape.required?.includes("draft")));

  test.each(each(tools.filter(isRefused)))("%s is refused, and changes nothing", async (_, tool) => {
    expect((await withoutChange(project, tool)).error).toMatchObject(REFUSED);
  });

  test.each(each(tools.filter((tool) => !isRefused(tool))))(
    "%s is let through, and changes nothing",
    async (_, tool) => {
      expect(String((await withoutChange(project, tool)).error?.code)).not.toMatch(
        /REVIEW_REQUIRED|INTERNAL/,
      );
    },
  );

  const inDrafts = changing.filter(
    (tool) => tool.group !== "drafts" && "draft" in tool.arguments.schema.shape,
  );
  test.each(each(inDrafts))("%s changes a draft, and nothing else", async (name, tool) => {
    const draft = name.replaceAll(".", "-");
    const { manifestVersion } = succeeded(await project.write("begun", "", { draft }));
    succeeded(await withoutChange(project, tool, { draft }));
    expect(await project.sql(`SELECT version FROM drafts WHERE name = '${draft}'`)).not.toEqual([
      { version: manifestVersion },
    ]);
  });
});

describe("a tool that wrongly declares that it needs no review", () => {
  const gateway = useGateway({ TEST_MISDECLARED: "1" });
  const project = useReviewedProject(gateway);

  test.each(each(changing.filter((tool) => tool.home === "workspace")))("is stopped: %s", async (_, tool) => {
    // A tool that goes file by file has the refusal in its receipts.
    expect(JSON.stringify(await withoutChange(project, tool))).toContain("REVIEW_REQUIRED");
  });

  test("is stopped when its call began before the switch", async () => {
    const early = await newProject({}, gateway.origin);
    const reply = early.call("slow.write");
    await expect.poll(() => early.sql("SELECT 1 FROM sqlite_master WHERE name = 'held'")).toHaveLength(1);
    await requireReview(early);
    await early.sql("DELETE FROM held");
    expect((await reply).error).toMatchObject(REFUSED);
    expect((await early.call("workspace.settings.get")).settings).toEqual({});
  });
});
