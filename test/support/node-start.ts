// The tests start `bondpad` hundreds of times. conda-forge's Node comes without a start-up snapshot, so
// it would compile its built-in modules each time, and then the program.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

export function buildNodeSnapshot(folder) {
  // The script stays empty: a snapshot in which `node:v8` is loaded crashes worker threads.
  writeFileSync(join(folder, "empty.cjs"), "");
  const args = ["--snapshot-blob", "node.snapshot", "--build-snapshot", "empty.cjs"];
  execFileSync(process.execPath, args, { cwd: folder });
  process.env.TEST_SNAPSHOT_FOLDER = folder;
}

/** The variables that start Node from the snapshot, with one cache of compiled code. None outside Vitest. */
export function quickStart() {
  const folder = process.env.TEST_SNAPSHOT_FOLDER;
  if (!folder) return {};
  return {
    NODE_OPTIONS: `--snapshot-blob="${join(folder, "node.snapshot")}"`,
    NODE_COMPILE_CACHE: join(folder, "compiled"),
  };
}
