import { BaseSequencer } from "vitest/node";

/** The files that take longest. One that started late would keep the run going with a core idle. */
const LONG = [
  "cases/cases",
  "cli/runner/verilator",
  "cli/server/serve",
  "jobs/end-to-end",
  "tests/faults",
  "cli/sync/history",
  "git/model",
  "runtime/sync",
  "runtime/whole-files",
  "access/every-tool",
  "hooks/inbound-preset",
  "git/crash",
  "objects/backup/backup",
  "cli/runner/yosys",
  "cli/package",
  "objects/upgrade/upgrade",
  "hooks/outbound",
  "runtime/lost-runner",
  "cli/runner/left-out",
  "faults/simulation",
  "console/every-form",
  "git/remote",
  "cli/sync/moved-checkout",
];

const isLong = ({ moduleId }) => LONG.some((name) => moduleId.endsWith(`/test/${name}.test.ts`));

/** Vitest itself starts the longest first only once it has timed them. In a new checkout it goes by size. */
export class LongestFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).toSorted((a, b) => isLong(b) - isLong(a));
  }
}
