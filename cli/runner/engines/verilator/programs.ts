import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { findProgram, type Program } from "../../sandbox/programs.ts";

const findVerilator = () => findProgram("verilator_bin");

function besideVerilator(name: string): string | undefined {
  const verilator = findVerilator();
  return findProgram(name, verilator ? [dirname(verilator)] : []);
}

/** The compiler that this Verilator's makefiles call. */
function compilerOf(verilator: string | undefined): string {
  const makefile = verilator && join(dirname(verilator), "../share/verilator/include/verilated.mk");
  const text = makefile && existsSync(makefile) ? readFileSync(makefile, "utf8") : "";
  return /^CXX = (?:\S*\/)?(\S+)/m.exec(text)?.[1] ?? "g++";
}

/**
 * Many Makefiles take VERILATOR_ROOT from `verilator -V | grep`, unless it is set. conda-forge's build prints NULs
 * there, so grep shows no line. Another Verilator, among the operator's tools, would refuse this value.
 */
export function verilatorEnvironment(toolFolders: string[] = []): Record<string, string> {
  const verilator = findVerilator();
  const prefix = verilator && dirname(dirname(verilator));
  const hasOther = toolFolders.some((folder) => existsSync(join(folder, "bin/verilator")));
  return prefix && !hasOther && existsSync(join(prefix, "conda-meta"))
    ? { VERILATOR_ROOT: join(prefix, "share/verilator") }
    : {};
}

export const VERILATOR_PROGRAMS: Program[] = [
  {
    what: "Verilator",
    conda: "verilator",
    debian: "verilator",
    companions: ["bin/verilator", "share/verilator"],
    find: findVerilator,
  },
  // conda-forge's Verilator brings the compiler that it was built for.
  {
    what: "C++ compiler for Verilator",
    conda: "verilator",
    debian: "g++",
    find: () => besideVerilator(compilerOf(findVerilator())),
  },
  { what: "make for Verilator", conda: "make", debian: "make", find: () => besideVerilator("make") },
];
