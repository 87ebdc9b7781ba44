// The testbenches that a Bender package lists for its targets `test` and `simulation`.
import type { Work } from "../../base/pacer.ts";
import type { FileList } from "../../rtl/file-list.ts";
import { isTestbenchName } from "../../rtl/testbenches.ts";
import type { Sources } from "../../sources/design-files.ts";
import type { ListSource } from "../../sources/manifests.ts";
import { gapsOf, judgingSettings, unitsIn, usesUvm } from "./manifest-lists.ts";
import type { Target } from "./target.ts";

const FOR_TESTS = ["rtl", "simulation", "test"];
const FOR_VERILATOR = [...FOR_TESTS, "verilator"];

export function* benderTargets(path: string, sources: Sources, source: ListSource): Work<Target[]> {
  const { name } = source.package(path).content.package;
  const shared = { ...judgingSettings(sources), fileList: path };
  const listFor = (targets: string[]) => source.list(path, { ...shared, benderTargets: targets });
  const [plain, verilated] = [yield* listFor(FOR_TESTS), yield* listFor(FOR_VERILATOR)];
  // A dependency's testbenches are its own.
  const others = new Set((yield* listFor([...FOR_VERILATOR, `${name}:-simulation`, `${name}:-test`])).files);
  for (const each of (yield* listFor([...FOR_TESTS, `${name}:-simulation`, `${name}:-test`])).files)
    others.add(each);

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
    const needsUvm = usesUvm(sources, list.files) && !units.some((unit) => unit.name === "uvm_pkg");
    return benches.map(({ name: top }) => ({
      name: `${name}:${top}`,
      operation: "simulate",
      origin: "bender",
      top,
      path,
      rtl: { ...shared, benderTargets: targets, testbench: top },
      lacks,
      ...more,
      needs: [...(more.needs ?? []), ...needs, ...(needsUvm ? ["a simulator with UVM"] : [])],
    }));
  }

  const minds = plain.files.join("\n") !== verilated.files.join("\n");
  const needs = [`a simulator other than Verilator, for which ${path} leaves it out`];
  const found = minds
    ? [
        ...(yield* targetsOf(plain, FOR_TESTS, { needs })),
        ...(yield* targetsOf(verilated, FOR_VERILATOR, { engine: "verilator" })),
      ]
    : yield* targetsOf(plain, FOR_TESTS, {});
  return [...new Map(found.map((target) => [target.name, target])).values()];
}
