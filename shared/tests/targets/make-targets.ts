// The tests that `make` runs: cocotb's Makefiles, and the root Makefile's `test` or `check`.
import { posix } from "node:path";
import { map, type Work } from "../../base/pacer.ts";
import { fileName, isInside } from "../../base/paths.ts";
import { clip } from "../../base/text.ts";
import type { FileEntry } from "../../files/files.ts";
import { missingSubmodules } from "../../files/submodules.ts";
import type { Sources } from "../../sources/design-files.ts";
import { type Candidate, type Driven, folderOf, lastPart, literalGlob } from "./candidate.ts";
import { cachedReader } from "./file-facts.ts";
import { UNKNOWN, words } from "./make-expressions.ts";
import { type Mode, modesOf } from "./make-modes.ts";
import { Makefile } from "./makefile.ts";

/** In the order in which `make` looks for them. */
const DEFAULT_NAMES = ["GNUmakefile", "makefile", "Makefile"];
const OPEN_SIMULATORS = ["icarus", "verilator", "ghdl"];
const PUT_ASIDE = /[._-](?:old|bak|backup|orig|in|template|tpl|j2)$|~$/i;
/** cocotb 2's spelling, then cocotb 1's. */
const TOPS = ["COCOTB_TOPLEVEL", "TOPLEVEL"];
const MODULES = ["COCOTB_TEST_MODULES", "MODULE"];

export const isMakefile = (path: string): boolean =>
  /^(?:GNU)?makefile(?:$|[._-])|\.(?:mk|mak|make)$/i.test(fileName(path));

const glance = cachedReader((text) => ({
  namesCocotb: text.includes("Makefile.sim"),
  setsDefines: text.includes("iverilog") && /\s-D/.test(text),
  includes: /^[ \t]*[-s]?include\s/m.test(text),
}));

export interface MakeTests {
  targets: Candidate[];
  driven: Driven[];
  /** The Python modules that the cocotb targets run. */
  modules: Driven[];
  /** Whether the root's target runs pytest, and so the Python tests that it collects. */
  runsPytest: boolean;
  modes: Mode[];
}

export function* findMakeTests(
  sources: Sources,
  makefiles: FileEntry[],
  warnings: string[],
): Work<MakeTests> {
  const glances = yield* map(makefiles, (file) => glance(sources, file));
  const usesCocotb = glances.some(({ namesCocotb }) => namesCocotb);
  const root = defaultIn(sources, "");
  const read = new Map<string, Makefile>();
  const modes: Mode[] = [];
  for (const [index, { path }] of makefiles.entries()) {
    const { includes, setsDefines } = glances[index] ?? {};
    if (path !== root && !(usesCocotb && includes) && !setsDefines) continue;
    const makefile = yield* Makefile.read(sources, path);
    if (!makefile.isComplete)
      warnings.push(`${clip(path, 200)} is too long to be searched to its end for tests.`);
    read.set(path, makefile);
    if (setsDefines && !PUT_ASIDE.test(path)) modes.push(...(yield* modesOf(makefile)));
  }

  const found: MakeTests = { targets: [], driven: [], modules: [], runsPytest: false, modes };
  const included = new Set([...read.values()].flatMap((makefile) => [...makefile.included]));
  const submodules = missingSubmodules(sources.files);
  for (const [path, makefile] of read) {
    const isDefault = path === defaultIn(sources, makefile.folder);
    const isPart = included.has(path) && !(isDefault && testModules(makefile).length > 0);
    if (!makefile.cocotb || isPart || PUT_ASIDE.test(path)) continue;
    const { target, chosen } = yield* cocotbTarget(sources, path, makefile, submodules);
    found.targets.push(target);
    const files = inputsOf(chosen);
    found.driven.push(
      ...TOPS.flatMap((name) => chosen.possible(name)).map((name) => ({ name, by: path, files })),
    );
    found.modules.push(...testModules(chosen).map((name) => ({ name, by: path })));
  }

  const goal = ["test", "check"].find((name) => read.get(root ?? "")?.rules.has(name));
  if (root !== undefined && goal !== undefined) {
    const command = { line: `make ${goal}`, cwd: "", artifacts: [] };
    const target = { name: `make:${goal}`, operation: "command", engine: "shell", command, path: root };
    found.targets.push({ ...target, origin: "makefile", top: null, rtl: {}, needs: [], lacks: [] });
    found.runsPytest = read.get(root)?.recipes.get(goal)?.includes("pytest") ?? false;
  }
  return found;
}

const defaultIn = ({ files }: Sources, folder: string) =>
  DEFAULT_NAMES.map((name) => posix.join(folder, name)).find((path) => files.find(path));

const firstValue = (makefile: Makefile, names: string[]) =>
  names.map((name) => makefile.value(name)).find(Boolean) ?? "";
const testModules = (makefile: Makefile) => words(firstValue(makefile, MODULES).replaceAll(/[,"']/g, " "));
const inputsOf = (makefile: Makefile) =>
  ["VERILOG_SOURCES", "VHDL_SOURCES"]
    .flatMap((name) => words(makefile.value(name)))
    .map((word) => makefile.resolve(word));
const isKnown = (text: string | undefined): text is string => Boolean(text) && !text?.includes(UNKNOWN);
const quoted = (word: string) => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** The simulator that can take its sources, if there is one. */
function fittingSimulator(makefile: Makefile): string | undefined {
  const [verilog, vhdl] = [makefile.value("VERILOG_SOURCES"), makefile.value("VHDL_SOURCES")];
  if (verilog && vhdl) return undefined;
  return vhdl || makefile.value("TOPLEVEL_LANG") === "vhdl" ? "ghdl" : "icarus";
}

function* cocotbTarget(sources: Sources, path: string, makefile: Makefile, submodules: string[]) {
  const own = makefile.value("SIM").toLowerCase();
  const fitting = fittingSimulator(makefile);
  const isUsable =
    OPEN_SIMULATORS.includes(own) || !isKnown(own || "icarus") || (own === "" && fitting === "icarus");
  const simulator = !isUsable && makefile.isOverridable("SIM") ? fitting : undefined;
  const chosen = simulator ? yield* Makefile.read(sources, path, { SIM: simulator }) : makefile;
  const { folder, cocotb, rules } = chosen;
  const [[module], [top]] = [testModules(chosen), words(firstValue(chosen, TOPS))];

  // A rule above the include is the default goal, and it may be `help` or `clean`.
  const goal = cocotb?.firstGoal;
  const simulates = goal === undefined || goal === "all" || rules.get(goal)?.includes("sim");
  const results = chosen.value("COCOTB_RESULTS_FILE");
  const line = [
    "make",
    path !== defaultIn(sources, folder) && `-f ${quoted(fileName(path))}`,
    !simulates && "sim",
    simulator && `SIM=${simulator}`,
    results.includes(UNKNOWN) && "COCOTB_RESULTS_FILE=results.xml",
  ];
  const lacking = submodules.filter((each) => inputsOf(chosen).some((input) => isInside(input, each)));
  const target: Candidate = {
    name: `cocotb:${isKnown(module) ? lastPart(module) : fileName(folderOf(path)) || "tests"}`,
    operation: "command",
    origin: "cocotb",
    engine: "cocotb",
    top: isKnown(top) ? top : null,
    path,
    rtl: {},
    command: {
      line: line.filter(Boolean).join(" "),
      cwd: folder,
      results: literalGlob(chosen.resolve(isKnown(results) ? results : "results.xml")),
      artifacts: [],
    },
    needs: [
      !fittingSimulator(chosen) && "a simulator of mixed languages",
      !isUsable && !simulator && fitting && `the simulator ${clip(own)}, which its Makefile sets`,
      (module === undefined || !cocotb?.isActive) &&
        "a command in bondpad.json that gives make its variables, since it names no test by default",
    ].filter((need) => typeof need === "string"),
    lacks: lacking.map((each) => `the submodule ${each}`),
  };
  return { target, chosen };
}
