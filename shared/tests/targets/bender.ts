// The testbenches that a Bender package lists for its targets `test` and `simulation`.
import type { Work } from "../../base/pacer.ts";
import type { FileList } from "../../rtl/file-list.ts";
import { targetsIn } from "../../rtl/manifests/bender.ts";
import { isTestbenchName } from "../../rtl/testbenches.ts";
import type { Sources } from "../../sources/design-files.ts";
import type { ListSource } from "../../sources/manifests.ts";
import { gapsOf, judgingSettings, unitsIn, uvmNeeds } from "./manifest-lists.ts";
import type { Target } from "./target.ts";

/** Besides `test`, these are what packages call the target that holds their testbenches. */
const testTargetsOf = (name: string) => ["tb", "tests", "testbench", `${name}_test`, `${name}_tb`];

export function* benderTargets(path: string, sources: Sources, source: ListSource): Work<Target[]> {
  const { content } = source.package(path);
  const { name } = content.package;
  const shared = { ...judgingSettings(sources), fileList: path };
  const listFor = (targets: string[]) => source.list(path, { ...shared, benderTargets: targets });
  const mentioned = new Set(targetsIn(content.sources));
  const own = testTargetsOf(name).filter((target) => mentioned.has(target));
  const forTests = ["rtl", "simulation", "test", ...own.map((target) => `${name}:${target}`)];
  const forVerilator = [...forTests, "verilator"];
  const [plain, verilated] = [yield* listFor(forTests), yield* listFor(forVerilator)];

  // What is listed even without the package's own tests is its design, or belongs to a dependency.
  const without = ["simulation", "test", ...own].map((target) => `${name}:-${target}`);
  const others = new Set([
    ...(yield* listFor([...forTests, ...without])).files,
    ...(yield* listFor([...forVerilator, ...without])).files,
  ]);

  function* targetsOf(list: FileList, targets: string[], more: Partial<Target>): Work<Target[]> {
    const units = yield* unitsIn(sources, list.files);
    const used = new Set(units.flatMap(({ instances }) => instances.map(({ module }) => module)));
    const benches = units.filter(
      (unit) =>
        unit.kind === "module" &&
        !others.has(unit.path) &&
        !used.has(unit.name) &&
        unit.ports.length === 0 &&
        (unit.instances.length > 0 || isTestbenchName(unit.name)),
    );
    const { needs, lacks } = gapsOf(list);
    return benches.map(({ name: top }) => ({
      name: `${name}:${top}`,
      operation: "simulate",
      origin: "bender",
      top,
      path,
      rtl: { ...shared, benderTargets: targets, testbench: top },
      lacks,
      ...more,
      needs: [...(more.needs ?? []), ...needs, ...uvmNeeds(sources, units, top)],
    }));
  }

  const minds = plain.files.join("\n") !== verilated.files.join("\n");
  const needs = [`a simulator other than Verilator, for which ${path} leaves it out`];
  const found = minds
    ? [
        ...(yield* targetsOf(plain, forTests, { needs })),
        ...(yield* targetsOf(verilated, forVerilator, { engine: "verilator" })),
      ]
    : yield* targetsOf(plain, forTests, {});
  return [...new Map(found.map((target) => [target.name, target])).values()];
}
