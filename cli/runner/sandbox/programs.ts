// Finds the programs that simulation needs, and fetches those that are missing.
import { accessSync, constants, existsSync, readFileSync, realpathSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { CliError } from "../../base/errors.ts";
import { say } from "../../base/terminal.ts";
import { cacheFolder, installFromCondaForge } from "../../launcher/conda.js";
import { type Bubblewrap, probe } from "./bubblewrap.ts";

export interface Missing {
  what: string;
  advice: string;
}

function toolFolder(): string {
  return cacheFolder("tools");
}

/** A program's real path. Bondpad's own copy comes first: it is there because no other would do. */
export function findProgram(name: string, firstIn: string[] = []): string | undefined {
  const folders = [...firstIn, join(toolFolder(), "bin"), ...(process.env.PATH ?? "").split(delimiter)];
  const paths = folders.filter(isAbsolute).map((folder) => join(folder, name));
  const found = paths.find(isExecutable);
  // The name stays, for a compiler acts on the name by which it is called.
  return found && [join(dirname(realpathSync(found)), name), found].find(isExecutable);
}

export function findTools() {
  const icarus = findProgram("iverilog");
  const verilator = findProgram("verilator_bin");
  const beside = verilator ? [dirname(verilator)] : [];
  return {
    bwrap: findProgram("bwrap"),
    icarus: icarus && isExecutable(join(dirname(icarus), "vvp")) ? icarus : undefined,
    verilator,
    compiler: findProgram(compilerOf(verilator), beside),
    make: findProgram("make", beside),
  };
}
export type Tools = ReturnType<typeof findTools>;

export const TOOLS = {
  bwrap: { what: "bubblewrap", conda: "bubblewrap", debian: "bubblewrap" },
  icarus: { what: "Icarus Verilog", conda: "iverilog", debian: "iverilog" },
  verilator: { what: "Verilator", conda: "verilator", debian: "verilator" },
  // conda-forge's Verilator brings the compiler that it was built for.
  compiler: { what: "C++ compiler for Verilator", conda: "verilator", debian: "g++" },
  make: { what: "make for Verilator", conda: "make", debian: "make" },
};
export const TOOL_NAMES = ["bwrap", "icarus", "verilator", "compiler", "make"] as const;

export function missingTool(name: keyof Tools): Missing {
  const { what, debian } = TOOLS[name];
  return { what, advice: `Run \`bondpad doctor --install\`, or \`sudo apt-get install ${debian}\`.` };
}

export async function findSandbox({ bwrap }: Tools): Promise<Bubblewrap | Missing> {
  const { what } = TOOLS.bwrap;
  if (process.platform !== "linux") {
    return { what, advice: "The sandbox needs Linux. Start a runner on a Linux machine." };
  }
  if (!bwrap) return missingTool("bwrap");
  const result = await probe(bwrap);
  if (!("problem" in result)) return result;
  const needs = "It needs version 0.8 or later, and a system that allows user namespaces.";
  return { what, advice: `${bwrap} cannot make a sandbox here (${result.problem}). ${needs}` };
}

/** Fetches what is missing from conda-forge into the tool folder. */
export function installMissingTools(): void {
  const tools = findTools();
  const wanted = TOOL_NAMES.filter(
    (name) => !tools[name] && (name !== "bwrap" || process.platform === "linux"),
  );
  const packages = [...new Set(wanted.map((name) => TOOLS[name].conda))];
  if (packages.length === 0) return;
  const prefix = toolFolder();
  say(`Fetching ${packages.join(", ")} from conda-forge into ${prefix}`);
  const { status, error } = installFromCondaForge(prefix, packages);
  if (status === 0) return;
  const debian = wanted.map((name) => TOOLS[name].debian).join(" ");
  const cause = error ? "micromamba is not installed. Install it" : "micromamba failed. Try again";
  throw new CliError(`${cause}, or run \`sudo apt-get install ${debian}\`.`);
}

/** The compiler that this Verilator's makefiles call. */
function compilerOf(verilator: string | undefined): string {
  const makefile = verilator && join(dirname(verilator), "../share/verilator/include/verilated.mk");
  const text = makefile && existsSync(makefile) ? readFileSync(makefile, "utf8") : "";
  return /^CXX = (?:\S*\/)?(\S+)/m.exec(text)?.[1] ?? "g++";
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
