// The manual is the one source of each client's versions and configuration, so what it shows is what was run.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";

const PAGE = "docs/users/connecting.md";
const sections = readFileSync(join(import.meta.dirname, "../..", PAGE), "utf8").split(/^#+ /m);

/** The pinned packages and the block of code under a client's heading. */
export function fromManual(heading) {
  const section = sections.find((text) => text.startsWith(`${heading}\n`)) ?? "";
  const packages = [...section.matchAll(/`([@\w/-]+@\d+\.\d+\.\d+)`/g)].map(([, pinned]) => pinned);
  const code = /^```\w+\n([^]*?)^```/m.exec(section)?.[1];
  assert.ok(packages.length > 0 && code, `${PAGE} lacks the versions or the code for ${heading}.`);
  return { packages, code };
}
