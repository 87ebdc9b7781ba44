import { expect, inject, test } from "vitest";
import { simulate } from "./simulation.ts";

/** A run in which a part did nothing, or nothing went wrong, would prove nothing. */
const MUST_HAPPEN = {
  calls: [
    "kills",
    "evictions",
    "replays",
    "admin.policy.update",
    "NDA_PROJECT_PROTECTED",

    "workspace.changes.list",
  ],
  wire: ["wire.clone", "wire.fetch", "wire.push"],
  merges: ["git.commit", "git.switch", "merges done again by Git"],
  drafts: ["drafts.merge"],
  sync: ["bondpad.push", "bondpad.pull"],
  terminals: ["terminals.run", "terminals.write"],
  events: ["arrivals"],
  inbound: ["hook.deliver"],
  backup: ["admin.backup", "admin.restore"],
};

test("every part meets lost replies, protection, evictions and a kill, and leaves a history that its oracle explains", async () => {
  const { counts, violations } = await simulate(inject("scratch"), { seed: 1, operations: 500 });
  expect(violations).toEqual([]);
  const happened = (part) => Object.keys(counts[part]).filter((what) => counts[part][what] > 0);
  for (const [part, expected] of Object.entries(MUST_HAPPEN))
    expect(happened(part)).toEqual(expect.arrayContaining(expected));
  expect([...happened("calls"), ...happened("backup")]).toContain("workspace.changes.undo");
}, 120_000);
