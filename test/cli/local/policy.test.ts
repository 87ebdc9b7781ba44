import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { apply, create } from "../../files/helpers.ts";
import { newFolder, PROGRAM, serveFolder } from "./helpers.ts";

test.each([false, true])(
  "only read tools by default, on one pinned project (2026 protocol: %s)",
  async (modern) => {
    const folder = newFolder();
    const local = await serveFolder(folder, [], { modern });
    expect(local.client.getInstructions()).toContain("one folder of this machine");
    expect((await local.client.listPrompts()).prompts).toMatchObject([
      { name: "explain_module", arguments: [{ name: "module" }] },
    ]);
    expect(local.tools.map(({ name }) => name)).toEqual(
      expect.arrayContaining(["sources_search", "git_status"]),
    );
    for (const { annotations, inputSchema } of local.tools) {
      expect(annotations.readOnlyHint).toBe(true);
      expect(inputSchema.properties).not.toHaveProperty("draft");
      for (const name of ["projectId", "generation"]) expect(inputSchema.required ?? []).not.toContain(name);
    }
    expect((await local.call("workspace.files.list", { draft: "fix" })).error.code).toBe(
      "NOT_SUPPORTED_HERE",
    );
    const refusal = { code: "TOOL_NOT_AVAILABLE", details: { gate: "policy" } };
    expect((await apply(local, [create("a", "")])).error).toMatchObject({
      ...refusal,
      message: expect.stringContaining("--allow write"),
    });
    expect((await local.call("jobs.estimate")).error).toMatchObject(refusal);
    expect((await local.call("members.list")).error.code).toBe("UNKNOWN_TOOL");

    const [{ projectId, slug }] = (await local.call("projects.list")).projects;
    expect(await local.call("workspace.manifest.get", { projectId: slug })).toMatchObject({ projectId });
    expect(await local.call("projects.get")).toMatchObject({ projectId, generation: 1 });
    expect(await local.call("identity.get")).toMatchObject({ scopes: ["cloud.read"] });
    expect(await local.call("workspace.manifest.get", { projectId, generation: 1 })).toMatchObject({
      projectId,
      fileCount: 0,
    });
    expect((await local.call("workspace.manifest.get", { projectId: randomUUID() })).error.code).toBe(
      "PROJECT_NOT_FOUND",
    );
    expect((await local.call("workspace.manifest.get", { generation: 2 })).error.code).toBe(
      "GENERATION_CONFLICT",
    );
    expect(readdirSync(folder)).toEqual([]);
  },
);

test("a policy file allows and denies, and settings outlast the process", async () => {
  const [folder, file, variables] = [
    newFolder(),
    join(newFolder(), "policy.json"),
    { XDG_STATE_HOME: newFolder() },
  ];
  writeFileSync(file, JSON.stringify({ allow: ["write"], deny: ["git_commit"] }));
  const local = await serveFolder(folder, ["--policy", file, "--allow", "git.commit,jobs.list"], {
    variables,
  });
  const names = local.tools.map(({ name }) => name);
  expect(
    ["git_stage", "git_commit", "jobs_list", "jobs_submit"].filter((name) => names.includes(name)),
  ).toEqual(["git_stage", "jobs_list"]);
  const { settingsVersion, projectId } = await local.call("workspace.settings.get");
  await local.call("workspace.settings.update", { settingsVersion, patch: { rtl: { top: "soc" } } });
  const second = await serveFolder(folder, [], { variables });
  expect(await second.call("workspace.settings.get")).toMatchObject({
    projectId,
    settings: { rtl: { top: "soc" } },
  });
});

test("a bad start says why on standard error, and nothing on standard output", () => {
  const [folder, outside] = [newFolder(), newFolder()];
  writeFileSync(join(folder, "policy.json"), "{}");
  writeFileSync(join(outside, "bad.json"), '{"alow": []}');
  symlinkSync(outside, join(folder, "out"));
  for (const { args, words } of [
    { args: [join(folder, "absent")], words: "is not a folder" },
    { args: [folder, "--allow", "wirte"], words: "Did you mean write?" },
    { args: [folder, "--policy", join(folder, "policy.json")], words: "is inside the folder" },
    { args: [folder, "--policy", join(folder, "out/bad.json")], words: "is inside the folder" },
    { args: [folder, "--policy", join(outside, "bad.json")], words: "is not a policy" },
  ]) {
    const outcome = spawnSync(process.execPath, [PROGRAM, "mcp", ...args], { encoding: "utf8" });
    expect(outcome).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining(words) });
  }
});
