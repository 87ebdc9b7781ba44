import { complete } from "../../../shared/base/pacer.ts";
import { locateIn } from "../../../shared/rtl/design/locate.ts";
import { pathOf } from "../../../shared/rtl/design/scope.ts";
import { driverSteps } from "../../../shared/rtl/design/steps.ts";
import { instancesOf, readLibrary } from "../../../shared/sources/logic.ts";
import { memorySources } from "../../jobs/memory-sources.ts";
import { dependencies, netlistOf } from "./netlist.ts";

/** For each signal of the netlist, what the trace lacks and what it adds. */
export async function compare(files, core) {
  const { top, sources, includeDirs } = core;
  const modules = await netlistOf(files, core);
  // slang defines this macro itself.
  const project = memorySources(files, { top, sources, includeDirs, defines: { SYNTHESIS: 1 } });
  const { design } = complete(instancesOf(complete(readLibrary(project)), top));
  const rows = [];
  const open = [
    [design.tops[0], Object.values(modules).find(({ attributes }) => attributes.top) ?? modules[top]],
  ];
  for (const [scope, module] of open) {
    for (const [name, { type }] of Object.entries(module.cells)) {
      const inner = modules[type] && design.scopes.find(({ path }) => path === `${scope?.path}.${name}`);
      if (modules[type]) open.push([inner, modules[type]]);
    }
    const theirs = dependencies(module, modules);
    for (const [name, { found, lines }] of theirs) {
      const { isFound, steps, behind } = traced(design, scope, name);
      const processes = new Set(steps.map(({ link }) => link?.within));
      const isTemporary = (other) =>
        traced(design, scope, other).steps.some(
          ({ kind, link }) =>
            (kind === "always" || kind === "register") &&
            link.assignment.isBlocking &&
            processes.has(link.within),
        );
      const ours = beyond(behind, isTemporary, (other) => traced(design, scope, other).behind);
      const netlist = beyond(found, isTemporary, (other) => theirs.get(other)?.found ?? []);
      // A register that keeps its value depends on itself, which no statement says.
      const without = (some, others) => [...some.difference(others)].filter((other) => other !== name);
      rows.push({
        name: `${scope?.path}.${name}`,
        isFound,
        isIdentical: isFound && without(found, behind).length + without(behind, found).length === 0,
        lacks: without(netlist, ours),
        adds: without(ours, netlist),
        hasLines: lines.size > 0,
        hasLine: steps.some(({ at, endLine = at.line }) =>
          lines.values().some((line) => line >= at.line && line <= endLine),
        ),
      });
    }
  }
  return rows;
}

const traces = new WeakMap();

function traced(design, scope, name) {
  const signal = scope && locateIn(scope, name.split(".")).named;
  if (!signal) return { isFound: false, steps: [], behind: new Set() };
  if (!traces.has(signal))
    traces.set(
      signal,
      complete(driverSteps(design, signal)).steps.filter(({ kind }) => kind !== "initial"),
    );
  const steps = traces.get(signal);
  const behind = steps
    .flatMap(({ next, when }) => [...next, ...when])
    .map((each) => pathOf(each).slice(scope.path.length + 1));
  return { isFound: true, steps, behind: new Set(behind) };
}

/** Yosys puts a value in the place of a variable that the same process assigned with `=`, so both sides look past those. */
function beyond(names, isTemporary, behind) {
  const all = new Set(names);
  for (const name of all) if (isTemporary(name)) for (const other of behind(name)) all.add(other);
  return new Set([...all].filter((name) => !isTemporary(name)));
}
