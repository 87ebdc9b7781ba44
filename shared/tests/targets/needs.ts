// What keeps a testbench or a lint target from running.
import { CallError } from "../../base/errors.ts";
import { filter, map, type ResultOf, type Work } from "../../base/pacer.ts";
import { listSome } from "../../base/text.ts";
import type { FileEntry } from "../../files/files.ts";
import { missingSubmodules } from "../../files/submodules.ts";
import type { Use } from "../../jobs/selection/compilation.ts";
import { attemptWork } from "../../rtl/manifests/source.ts";
import { stemOf } from "../../rtl/testbenches.ts";
import { isVendorCell, isVendorCore } from "../../rtl/vendor-cells.ts";
import type { Sources } from "../../sources/design-files.ts";
import { ListSource } from "../../sources/manifests.ts";
import type { Surveyed } from "../../sources/survey.ts";
import { Vhdl } from "../../sources/vhdl.ts";
import { memoryLoads, unbuilt } from "./built-data.ts";
import { cachedReader, captures } from "./file-facts.ts";
import type { Modules } from "./modules.ts";
import type { Target } from "./target.ts";

type Followed = ResultOf<Modules["follow"]>;
/** `isWhole` is false if anything is missing, even what is left for the job to report. */
export type Wants = Pick<Target, "needs" | "lacks"> & { isWhole: boolean };

/** Each with a header that only its own runner supplies. */
const FRAMEWORKS = { VUnit: "vunit_defines.svh", SVUnit: "svunit_defines.svh", SVUT: "svut_h.sv" };

const FUSESOC_LIBRARY = /^vlog_(?:tb_utils|tap_generator|functions)$/;

const some = (names: string[]) => listSome(names, 3, 80);
const namesOf = (uses: Use[]) => [...new Set(uses.map(({ mention }) => mention.name))];
const isUvm = ({ mention: { kind, name } }: Use) => kind === "scope" && /^[uo]vm_pkg$/.test(name);

/** The macros that a script gives a simulator. */
const readScript = cachedReader((text) => captures(text, /(?:\s-D[ \t]?|\+define\+)["']?(\w+)/g));

export class Needs {
  readonly #modules: Modules;
  readonly #vhdl: Vhdl;
  readonly #cores: Set<string>;
  readonly #submodules: string[];
  readonly #packages: string[];
  readonly #scripts: FileEntry[];

  static *of(modules: Modules, scripts: FileEntry[]): Work<Needs> {
    const cores = yield* filter(modules.sources.files.scan(""), ({ path }) => isVendorCore(path));
    const names = new Set(cores.map(({ path }) => stemOf(path)));
    return new Needs(modules, names, scripts, yield* fetchedByBender(modules.sources));
  }

  private constructor(modules: Modules, cores: Set<string>, scripts: FileEntry[], packages: string[]) {
    this.#packages = packages;
    this.#modules = modules;
    this.#cores = cores;
    this.#scripts = scripts;
    this.#vhdl = new Vhdl(modules.sources.files, {}, {}).add(modules.survey.includes.vhdl());
    this.#submodules = missingSubmodules(modules.sources.files);
  }

  *of(top: Surveyed, { operation, rtl }: Target): Work<Wants> {
    const followed = yield* this.#modules.follow(top, operation, rtl);
    const { compilation, context, reached, uses } = followed;
    if (!reached.has(top.name) && !top.isGuessed && compilation.failedTests.size > 0) {
      const macros = some([...compilation.failedTests.keys()]);
      return {
        needs: [`defines under which ${top.name} is compiled (${macros})`],
        lacks: [],
        isWhole: false,
      };
    }
    const simulates = operation === "simulate";
    // A class with parameters, such as a mailbox, begins as an instance does.
    const absent = followed.unresolved.filter(
      ({ mention: { name } }) => this.#modules.instantiated.has(name) && !context.isBlackbox(name),
    );
    const {
      vhdl = [],
      vendor = [],
      other = [],
    } = Object.groupBy(simulates ? this.#certain(top, followed, namesOf(absent)) : namesOf(absent), (name) =>
      this.#kindOf(name),
    );
    const packages = namesOf(
      uses.filter(
        ({ mention: { kind, name } }) => kind === "scope" && /pkg$/i.test(name) && !reached.has(name),
      ),
    );
    const includes = [...compilation.missingIncludes.keys()];
    const missing = [...other, ...packages, ...includes];
    const frameworks = Object.entries(FRAMEWORKS).filter(([, header]) => includes.includes(header));
    const needs = [
      uses.some(isUvm) && "a simulator with UVM",
      ...frameworks.map(([name]) => `${name}, through a command in bondpad.json`),
      vhdl.length > 0 && `a simulator of mixed languages, for the VHDL of ${some(vhdl)}`,
      vendor.length > 0 && `models of the vendor cells ${some(vendor)}${simulates ? "" : ", or blackboxes"}`,
      simulates &&
        this.#modules.has(top, "dpi") &&
        "a command in bondpad.json that builds the C code which it imports",
    ].filter((need) => need !== false);
    const macros = [...compilation.undefinedMacros.keys()].filter(
      (name) => !this.#modules.index.macros.has(name),
    );
    if (needs.length + missing.length === 0)
      needs.push(...(simulates ? yield* this.#fromScripts(macros) : valuesFor(top, macros, rtl)));
    if (needs.length > 0) return { needs, lacks: [], isWhole: false };
    if (missing.length === 0)
      return { needs, lacks: simulates ? yield* this.#unbuiltData(top, followed) : [], isWhole: true };
    if (!simulates)
      return { needs: [`${some(missing)}, which the project lacks`], lacks: [], isWhole: false };
    const isFetched = missing.some((name) => FUSESOC_LIBRARY.test(name));
    if (isFetched || this.#packages.length > 0) {
      const source = isFetched ? "from cores that FuseSoC fetches" : `probably from ${some(this.#packages)}`;
      return { needs: [`${some(missing)}, ${source}`], lacks: [], isWhole: false };
    }
    // Any other gap may be a mistake of today's, so the job runs and reports it.
    return { needs, lacks: this.#inSubmodules(missing), isWhole: false };
  }

  #kindOf(name: string): "vhdl" | "vendor" | "other" {
    if (this.#vhdl.declaring(name) !== undefined) return "vhdl";
    return isVendorCell(name) || this.#cores.has(name) ? "vendor" : "other";
  }

  /** A module in a branch that the parameters may turn off is no reason to leave a test out. */
  #certain(top: Surveyed, { reached }: Followed, names: string[]): string[] {
    if (names.length === 0) return names;
    const certain = new Set([top.name]);
    for (const name of certain) {
      const path = reached.get(name)?.file.path;
      if (path === undefined) continue;
      for (const child of this.#modules.behaviour({ name, path }).certain) certain.add(child);
    }
    return names.filter((name) => certain.has(name));
  }

  /** A macro that no script gives either is more likely misspelt, which the job reports. */
  *#fromScripts(macros: string[]): Work<string[]> {
    if (macros.length === 0) return [];
    for (const file of this.#scripts) {
      const given = readScript(this.#modules.sources, file).filter((name) => macros.includes(name));
      if (given.length > 0) return [`defines for ${some(given)}, as ${file.path} gives them`];
      yield;
    }
    return [];
  }

  *#unbuiltData(top: Surveyed, followed: Followed): Work<string[]> {
    const { reached, context } = followed;
    const { sources } = this.#modules;
    const loads = yield* map(reached, ([module, { file }]) =>
      memoryLoads(sources, file).filter((load) => load.module === module),
    );
    const absent = loads.flat().filter(({ name }) => context.locator.bySuffix(name).length === 0);
    const [certain] = this.#certain(
      top,
      followed,
      absent.map(({ module }) => module),
    );
    const load = absent.find(({ module }) => module === certain);
    return load ? yield* unbuilt(sources, this.#scripts, load.name, top.path) : [];
  }

  #inSubmodules(missing: string[]): string[] {
    const named = this.#submodules.filter((folder) => missing.some((name) => name.includes(stemOf(folder))));
    const likely = named.length > 0 ? named : this.#submodules;
    return likely.length > 0 ? [`${some(missing)}, probably from the submodule ${some(likely)}`] : [];
  }
}

/** The root package's dependencies that lie outside the project. None, if it has lost a file of its own. */
function* fetchedByBender({ files, outlines }: Sources): Work<string[]> {
  if (!files.find("Bender.yml")) return [];
  const list = yield* attemptWork(new ListSource(files, outlines.manifests).list("Bender.yml", {}));
  if (list instanceof CallError || list.missing.length > 0) return [];
  return list.omissions.filter(({ kind }) => kind === "elsewhere").map(({ what }) => what);
}

/** What a design leaves for whoever instantiates it to give. */
function valuesFor({ parameters }: Surveyed, macros: string[], rtl: Target["rtl"]): string[] {
  const open = parameters.filter(
    (each) => each.default === null && rtl.parameters?.[each.name] === undefined,
  );
  return [
    macros.length > 0 && `defines for ${some(macros)}`,
    open.length > 0 && `parameters for ${some(open.map(({ name }) => name))}`,
  ].filter((need) => need !== false);
}
