import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { complete } from "../../shared/base/pacer.ts";
import { unifiedHunks } from "../../shared/diff/hunks.ts";
import { hexFiles } from "../bench/support/heavy.ts";
import { noise } from "../bench/support/history.ts";
import { newProject } from "../support/gateway.ts";
import { allPages, commitIn, newCheckout, save } from "../support/git.ts";

const hex = (seed, lines) => hexFiles(1, seed, lines)[0][1];

function applied(files, patch, path) {
  const checkout = newCheckout();
  checkout.write(files);
  checkout.feed(patch, "apply");
  return readFileSync(join(checkout.folder, path));
}

test("a regenerated memory image gets a patch that keeps lines, and that Git applies", () => {
  const [before, after] = [hex(1, 4096), hex(2, 4096)];
  const { bytes, isCoarse } = complete(unifiedHunks(Buffer.from(before), Buffer.from(after)));
  expect(isCoarse).toBe(false);
  expect(applied({ a: before }, `--- a/a\n+++ b/a\n${bytes.toString()}`, "a").toString()).toBe(after);
});

test("a patch says where it gave up tracing lines, and still applies", async () => {
  const around = (middle) => `same\n${middle}end`;
  const [before, after] = [around(hex(1, 300_000)), around(hex(2, 300_000))];
  const project = await newProject();
  await commitIn(project, { "rom.hex": before, "a.v": "wire a;\n" });
  await save(project, { "rom.hex": after, "a.v": "wire b;\n" });
  const pages = await allPages(project, "git.patch");
  for (const { note } of pages) expect(note).toMatch(/^Too many lines moved to trace in rom\.hex, so/);
  const patch = pages.map((page) => page.patch).join("");
  expect(applied({ "rom.hex": before, "a.v": "wire a;\n" }, patch, "rom.hex").toString() === after).toBe(
    true,
  );
  expect(await project.call("git.patch", { paths: ["a.v"] })).not.toHaveProperty("note");
});

test("a binary file that is deflated in several pieces applies", async () => {
  const bytes = Buffer.concat([noise(1, 1000), Buffer.alloc(700_000, 255), noise(2, 1000)]);
  const [{ patch }] = await allPages(await newProject({ "a.bin": bytes }), "git.patch");
  expect(applied({}, patch, "a.bin").equals(bytes)).toBe(true);
});
