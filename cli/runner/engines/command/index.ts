// The engines that run a project's own command, such as `make test`.
import { realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { cacheFolder } from "../../../launcher/conda.js";
import { SYSTEM_PATH } from "../../sandbox/bubblewrap.ts";
import { isExecutable, type Program } from "../../sandbox/programs.ts";
import type { Engine } from "../common/engine.ts";
import { runCommand } from "./run.ts";

export const COCOTB: Program = {
  what: "cocotb",
  conda: "cocotb",
  debian: "python3-cocotb",
  // Its builds lag behind Python's, so it cannot share the Python that comes with Verilator.
  optional: { prefix: () => cacheFolder("cocotb"), alongWith: ["pytest"] },
  companions: ["lib/python3*/site-packages"],
  // One that is merely on the PATH may be a shim, or part of a venv, and would not work in the sandbox.
  find: (toolFolders = []) =>
    [...[...toolFolders, cacheFolder("cocotb")].map((folder) => join(folder, "bin")), ...SYSTEM_PATH]
      .map((folder) => join(folder, "cocotb-config"))
      .filter(isExecutable)
      // Its scripts name their Python by its real path, which is the one that the sandbox must show.
      .map((path) => join(realpathSync(dirname(path)), basename(path)))[0],
};

export const shell: Engine = { needs: [], usesAllPrograms: true, runs: { command: runCommand } };
export const cocotb: Engine = { ...shell, needs: [COCOTB] };
