// Runs the blocks of docs/users/recipes.md, as they stand there.
import { execFile } from "node:child_process";
import { chmodSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { prepareCheckout } from "../../cli/launcher/checkout.js";
import { Home, numberedFiles } from "../cli/harness.ts";
import { eventually } from "../support/eventually.ts";
import { newProject } from "../support/gateway.ts";
import { poolRunner } from "../support/jobs.ts";
import { yosysEngines } from "../support/yosys-engines.ts";

const ROOT = join(import.meta.dirname, "../..");

const [testStep, curlLoop, ciStep, client, ...untested] = readFileSync(
  join(ROOT, "docs/users/recipes.md"),
  "utf8",
)
  .split(/^## /m)
  .slice(1)
  .map((section) => [...section.matchAll(/^```\w+\n([^]*?)^```/gm)].map(([, block]) => block));

/** A shell that has `bondpad`, and the variables that the page names. */
function shellFor({ organization, projectId }) {
  const home = new Home();
  onTestFinished(() => home.remove());
  const bin = home.folder("bin", { bondpad: `#!/bin/sh\nexec node "${ROOT}/cli/bin.js" "$@"\n` });
  chmodSync(join(bin, "bondpad"), 0o755);
  const env = {
    PATH: [bin, dirname(process.execPath), process.env.PATH].join(":"),
    HOME: home.path,
    npm_config_offline: "true",
    BONDPAD_URL: organization.origin,
    BONDPAD_TOKEN: organization.owner.token,
    PROJECT_ID: projectId,
  };
  const run = (script, cwd = home.path, variables = {}) =>
    new Promise((resolve) => {
      execFile("sh", ["-c", script], { cwd, env: { ...env, ...variables } }, (error, stdout, stderr) =>
        resolve({ status: error?.code ?? 0, stdout, stderr }),
      );
    });
  return { home, run };
}

test("every block of the page is run here", () => {
  expect([testStep, curlLoop, ciStep, client, ...untested].map((blocks) => blocks.length)).toEqual([
    1, 1, 1, 3,
  ]);
});

test("the test step does not pass a checkout that has no tests, and says so in its report", async () => {
  prepareCheckout();
  const { home, run } = shellFor(await newProject());
  const checkout = home.folder("checkout", { "README.md": "" });
  expect(await run(testStep[0], checkout)).toMatchObject({
    status: 2,
    stdout: expect.stringContaining("Nothing ran"),
  });
  expect(readFileSync(join(checkout, "reports/bondpad.xml"), "utf8")).toContain('errors="1"');
});

test("the curl loop prints a file of several chunks exactly, and fails on a missing one", async () => {
  const FILE = "rtl/a b&c.sv";
  const content = `${'// 100% "µ" \\n 😀 $HOME\r\n'.repeat(2000)}\n\n`;
  const { run } = shellFor(await newProject({ [FILE]: content }));
  expect(await run(curlLoop[0], undefined, { FILE })).toEqual({ status: 0, stdout: content, stderr: "" });
  expect(await run(curlLoop[0], undefined, { FILE: "missing.sv" })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("FILE_NOT_FOUND"),
  });
});

test("the CI step fails on a lint error, passes once that is mended, and leaves no project", async () => {
  // The program would otherwise install and build itself inside the bare shell.
  prepareCheckout();
  const project = await newProject();
  await poolRunner(project.organization, yosysEngines);
  function runOn(files) {
    const { home, run } = shellFor(project);
    return run(ciStep[0], home.folder("checkout", files));
  }
  const driving = (value) => `module top (output y);\n  assign y = ${value};\nendmodule\n`;
  expect(await runOn({ "top.sv": driving("missing") })).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("top.sv:2:14"),
  });
  expect(await runOn({ "top.sv": driving("1'b0") })).toMatchObject({ status: 0 });
  await eventually(async () => (await project.call("projects.list")).projects).toHaveLength(1);
});

test("the generated client lists every page, and its types hold", async () => {
  const files = numberedFiles(120);
  const { home, run } = shellFor(await newProject(files));
  const [config, program, commands] = client;
  const folder = home.folder("app", {
    "package.json": '{ "type": "module" }',
    "orval.config.ts": config,
    "list.ts": program,
  });
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));

  const listed = await run(commands, folder);
  expect(listed).toMatchObject({ status: 0 });
  const lines = Object.entries(files).map(([path, text]) => `${path} ${text.length}`);
  expect(new Set(listed.stdout.trim().split("\n"))).toEqual(new Set(lines));
  const check = "npx tsc --strict --noEmit --skipLibCheck --allowImportingTsExtensions --types node list.ts";
  expect(await run(check, folder)).toMatchObject({ status: 0, stdout: "" });
});
