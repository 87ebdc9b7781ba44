// The real linter and its real configuration, on a few planted files.
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";

function lint(files) {
  const root = mkdtempSync(join(tmpdir(), "bondpad-layout-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const name of ["layout.ts", "oxlint.config.ts", "package.json"]) cpSync(name, join(root, name));
  symlinkSync(resolve("node_modules"), join(root, "node_modules"));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  const { status, stdout, stderr } = spawnSync("oxlint", Object.keys(files), { cwd: root, encoding: "utf8" });
  return status === 0 ? "passed" : stdout + stderr;
}

const A = "export type A = 1;";
const using = (path) => `import type { A as B } from "${path}";\nexport type A = B[];`;

test("a file may import from its own folder and from those above it", () => {
  const files = {
    "shared/base/a.ts": A,
    "shared/git/a.ts": using("../base/a.ts"),
    "shared/git/b.ts": using("./a.ts"),
  };
  expect(lint({ ...files, "cli/a.ts": using("../shared/git/b.ts") })).toBe("passed");
});

test.each([
  ["a type from a later feature", "shared/base/a.ts", using("../jobs/a.ts")],
  ["the same by a longer path", "shared/base/a.ts", using("../../shared/jobs/a.ts")],
  ["a parent folder that comes later", "shared/jobs/kinds/a.ts", using("../a.ts")],
  ["a subfolder that comes later", "shared/git/a.ts", using("./store/a.ts")],
  ["a dynamic import", "functions/a.ts", 'await import("../cli/a.ts");'],
  ["an export", "cli/base/a.ts", 'export * from "../commands/a.ts";'],
  ["an import in a page", "functions/console/a.tsx", using("../routes/a.ts")],
  ["an import in JavaScript", "cli/launcher/a.js", 'import "../base/a.ts";'],
  ["a file in a new subfolder", "shared/base/a.ts", using("./new/a.ts")],
  ["another tool group", "functions/tools/a.ts", using("./b.ts")],
])("the check refuses %s", (_, path, text) => {
  expect(lint({ [path]: text })).toContain("only from the folders above it");
});

test.each([
  ["shared/base/a.ts", 'export type A = import("../jobs/a.ts").A;', "consistent-type-imports"],
  ["shared/base/a.ts", 'export type A = typeof import("../jobs/a.ts");', "consistent-type-imports"],
  ["cli/launcher/a.js", 'require("../base/a.ts");', "no-require-imports"],
  ["shared/base/a.ts", "await import(`../jobs/a.ts`);", "Use a plain import"],
  ["shared/base/a.ts", 'declare module "../jobs/a.ts" {}', "Use a plain import"],
  ["cli/launcher/a.js", '/** @type {import("../base/a.ts").A} */\nexport const a = 1;', "Use a plain import"],
  [
    "cli/launcher/a.js",
    '/** @import { A } from "../base/a.ts" */\nexport const a = 1;',
    "Use a plain import",
  ],
])("the check refuses what the rule on folders cannot see, in %s: %s", (path, text, message) => {
  expect(lint({ [path]: text })).toContain(message);
});

test("the check refuses a cycle of types within a folder", () => {
  expect(lint({ "shared/git/a.ts": using("./b.ts"), "shared/git/b.ts": using("./a.ts") })).toContain("cycle");
});

test.each(["shared/a.ts", "shared/undeclared/a.ts", "cli/undeclared/a.mts"])(
  "the check refuses the loose file %s",
  (path) => {
    expect(lint({ [path]: A })).toContain(`no folder of layout.ts: ${path}`);
  },
);
