import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

/** Node drops `console.Console` from a snapshot, so this puts it back. */
const SCRIPT = `const { Console } = console;
require("node:v8").startupSnapshot.addDeserializeCallback(() => (console.Console = Console));`;

/**
 * The tests start Node hundreds of times. From now on, each Node that this process starts begins from a
 * snapshot and shares one cache of compiled code. conda-forge's Node comes without a snapshot, so it would
 * compile its built-in modules at every start.
 */
export function speedUpNodeStarts(scratch) {
  const [script, snapshot] = [join(scratch, "snapshot.cjs"), join(scratch, "node.snapshot")];
  writeFileSync(script, SCRIPT);
  execFileSync(process.execPath, ["--snapshot-blob", snapshot, "--build-snapshot", script]);
  process.env.NODE_OPTIONS = `${process.env.NODE_OPTIONS ?? ""} --snapshot-blob="${snapshot}"`;
  process.env.NODE_COMPILE_CACHE = join(scratch, "compiled");
}

/** The same for a program that is given an environment of its own. */
export const nodeVariables = () => ({
  NODE_OPTIONS: process.env.NODE_OPTIONS,
  NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE,
});
