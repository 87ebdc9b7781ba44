// Which targets of a FuseSoC core are tests, and the engine that each asks for.
import { CallError } from "../../base/errors.ts";
import type { Work } from "../../base/pacer.ts";
import type { Core } from "../../rtl/manifests/core.ts";
import { openTarget } from "../../rtl/manifests/core-list.ts";
import { attempt, attemptWork, mistakeIn } from "../../rtl/manifests/source.ts";
import type { RtlSettings } from "../../rtl/settings.ts";
import { isTestbenchName } from "../../rtl/testbenches.ts";
import type { Sources } from "../../sources/design-files.ts";
import type { ListSource } from "../../sources/manifests.ts";
import { brokenTarget, gapsOf, judgingSettings, unitsIn, uvmNeeds } from "./manifest-lists.ts";
import type { Target } from "./target.ts";

const MAX_IN_CORE = 500;

/** By Edalize's names. Any other tool synthesizes, proves or formats. */
const OWN_SIMULATORS = ["icarus", "verilator"];
const VENDOR_SIMULATORS = ["modelsim", "questa", "vcs", "xcelium", "xsim", "isim", "rivierapro", "cvc"];
const VHDL_SIMULATORS = ["ghdl", "nvc"];
const SIMULATORS = [...OWN_SIMULATORS, ...VENDOR_SIMULATORS, ...VHDL_SIMULATORS, "vunit"];
const OTHER_LINTERS = ["veriblelint", "verible", "ascentlint", "spyglass"];

const isTestName = (name: string) =>
  /(?:^|[_.-])(?:sim|simulat(?:e|ion)|tb|test(?:s|bench)?)\d*(?:$|[_.-])/i.test(name);
const isLintName = (name: string) => /(?:^|[_.-])lint(?:$|[_.-])/i.test(name);

export function* coreTargets(core: Core, sources: Sources, source: ListSource): Work<Target[]> {
  const targets: Target[] = [];
  const { path } = core;
  if (core.content.targets.size > MAX_IN_CORE)
    throw mistakeIn(path, core.lines.get("targets") ?? 1, `It has over ${MAX_IN_CORE} targets. Split it.`);
  for (const coreTarget of core.content.targets.keys()) {
    const name = `${core.vlnv.name}:${coreTarget}`;
    const rtl = { ...judgingSettings(sources), fileList: path, coreTarget, ...betterTool(core, coreTarget) };
    const details = yield* attemptWork(describe(core, rtl, sources, source));
    if (details instanceof CallError) targets.push({ ...brokenTarget(name, path, details.message), rtl });
    else if (details) targets.push({ name, origin: "fusesoc", path, rtl, ...details });
    yield;
  }
  return targets;
}

/** A target whose tool Bondpad lacks, or that names none, may have options for one that it has. */
function betterTool(core: Core, coreTarget: string): RtlSettings {
  const asked = attempt(() => openTarget(core, { coreTarget }));
  if (asked instanceof CallError || asked.flow) return {};
  const { tool, view } = asked;
  if (tool && !VENDOR_SIMULATORS.includes(tool) && !OTHER_LINTERS.includes(tool)) return {};
  const lints = isLintName(coreTarget) || OTHER_LINTERS.includes(tool ?? "");
  const coreTool = OWN_SIMULATORS.find((each) => {
    if (!view.target?.tools.has(each)) return false;
    const other = attempt(() => openTarget(core, { coreTarget, coreTool: each }));
    return !(other instanceof CallError) && (lints ? other.lints : !other.lints || !tool);
  });
  return coreTool ? { coreTool } : {};
}

/** Undefined for a target that is no test. */
function* describe(
  core: Core,
  rtl: RtlSettings & { coreTarget: string },
  sources: Sources,
  source: ListSource,
): Work<Pick<Target, "operation" | "top" | "engine" | "needs" | "lacks"> | undefined> {
  const { flow, tool, tops, lints: asksLint } = openTarget(core, rtl);
  const { coreTarget: name } = rtl;
  const isLinter = tool === "slang" || OTHER_LINTERS.includes(tool ?? "");
  const lints = asksLint || isLinter || (isLintName(name) && (!tool || SIMULATORS.includes(tool)));
  const simulates = tool ? SIMULATORS.includes(tool) : isTestName(name) || tops.some(isTestbenchName);
  const isTest = flow
    ? flow === "sim" || flow === "lint" || (flow === "generic" && simulates)
    : lints || simulates;
  if (!isTest || tops.length === 0) return undefined;

  const list = yield* source.list(core.path, rtl);
  const { needs, lacks } = gapsOf(list);
  const units = yield* unitsIn(sources, list.files);
  const top = tops.find(isTestbenchName) ?? tops[0] ?? null;
  const hasPorts = units.some((unit) => unit.name === top && unit.ports.length > 0);
  // Cores often name a simulator only to have FuseSoC gather a design's files.
  const isDriven = list.omissions.some(({ kind }) => kind === "harness");
  if (!lints && hasPorts && !isDriven && !isTestName(name) && !isTestbenchName(top ?? "")) return undefined;

  const engine = (lints ? ["verilator", "slang"] : OWN_SIMULATORS).find((each) => each === tool);
  if (tool && [...OTHER_LINTERS, ...VHDL_SIMULATORS, "vunit"].includes(tool))
    needs.unshift(`the tool ${tool}`);
  if (!lints) needs.push(...uvmNeeds(sources, units, top));
  return { operation: lints ? "analyze" : "simulate", top, needs, lacks, ...(engine && { engine }) };
}
