// One target of a FuseSoC core, with its dependencies, as a file list.
import { posix } from "node:path";
import { CallError } from "../../base/errors.ts";
import { forEach } from "../../base/pacer.ts";
import { clip, listSome } from "../../base/text.ts";
import type { RtlSettings } from "../settings.ts";
import { type Core, unreadKeys } from "./core.ts";
import { withDependencies } from "./core-dependencies.ts";
import { addFiles, reportUnread } from "./core-files.ts";
import type { CoreSource } from "./core-library.ts";
import { addParameters } from "./core-parameters.ts";
import { CoreView } from "./core-view.ts";
import { ListBuilder } from "./list-builder.ts";
import { addToolOptions, toolOptionsOf } from "./tool-options.ts";

/** What a target asks for, as far as its own core says. It reads no other file. */
export function openTarget(core: Core, { coreTarget = "default", coreTool, coreFlags = [] }: RtlSettings) {
  const bare = new CoreView(core, new Set(), coreTarget);
  if (!bare.target) {
    const names = listSome([...core.content.targets.keys()], 20, 80) || "none";
    const message = `${core.path} has no target ${clip(coreTarget)}. Set rtl.coreTarget to one that it has: ${names}.`;
    throw new CallError("INVALID_ARGUMENT", message, { path: core.path });
  }
  const values = new Map(bare.target.flags);
  const flagged = coreTool ?? bare.text(bare.target.default_tool);
  if (flagged) values.set("tool", flagged);
  values.set("target", coreTarget);
  for (const flag of coreFlags) values.set(flag.replace(/^[-+]/, ""), !flag.startsWith("-"));
  const flags = new Set(
    values.entries().flatMap(([name, value]) => {
      if (typeof value === "string" && value !== "0") return [`${name}_${bare.text(value)}`];
      return value === true ? [name] : [];
    }),
  );

  const view = new CoreView(core, new Set([...flags, "is_toplevel"]), coreTarget);
  const flow = view.text(bare.target.flow) || undefined;
  // FuseSoC sets no flag for a flow's tool.
  const tool = (flow ? toolOptionsOf([view], undefined, true).get("tool")?.[0] : flagged) || undefined;
  const options = toolOptionsOf([view], tool, flow !== undefined);
  const words = [...(options.get("mode") ?? []), ...(options.get("verilator_options") ?? [])].join(" ");
  const lints = flow === "lint" || /(?:^|[\s-])lint(?:-only)?(?:\s|$)/.test(words);
  const tops = view.list(bare.target.toplevel).flatMap((each) => each.match(/\S+/g) ?? []);
  return { view, flags, flow, tool, lints, tops };
}

export function* readCoreList(path: string, rtl: RtlSettings, source: CoreSource) {
  const { view: top, flags, flow, tool, lints, tops } = openTarget(source.core(path), rtl);
  const builder = new ListBuilder(source, rtl.variables);
  const views = yield* withDependencies(top, flags, source, builder);
  const guessesTypes = views.some((view) => view.list(view.target?.filters).includes("autotype"));
  yield* addFiles(views, { tool, lints, guessesTypes }, builder);
  yield* forEach(views, (view) => reportSteps(view, lints, builder));
  const { list } = builder;
  list.tops = tops;
  list.workingFolder = posix.dirname(path);
  addParameters(views, builder);
  const options = toolOptionsOf(views, tool, flow !== undefined);
  addToolOptions(options, builder);
  if (lints && tool === "verilator" && !options.get("verilator_options")?.join().includes("-Wno-fatal")) {
    const why =
      "FuseSoC's run of Verilator stops at a warning. Bondpad reports warnings, and fails only on errors.";
    builder.omit("detail", "failing on a warning", why);
  }
  return list;
}

/** What FuseSoC would run or load beside the simulator. */
function reportSteps(view: CoreView, lints: boolean, builder: ListBuilder): void {
  const { core, target } = view;
  if (!target) return;
  reportUnread(view, [...unreadKeys.ofCore(core), ...unreadKeys.ofTarget(target)], builder);
  const advice = "Run FuseSoC itself as a command in bondpad.json.";
  const generators = target.generate.flatMap((each) => (typeof each === "string" ? each : Object.keys(each)));
  for (const name of view.list(generators))
    builder.omit("elsewhere", `FuseSoC's generator ${name}`, `${core.path} makes sources with it. ${advice}`);
  for (const name of lints ? [] : view.list(target.vpi))
    builder.omit("harness", `the VPI library ${name}`, `${core.path} loads it into the simulator. ${advice}`);
  for (const [stage, scripts] of target.hooks) {
    // A script that follows the run may be what judges it.
    const kind = stage === "post_run" ? "harness" : stage === "post_build" ? "detail" : "script";
    for (const name of view.list(scripts))
      builder.omit(
        kind,
        `FuseSoC's ${stage} script ${name}`,
        `Bondpad runs no script of ${core.path}. ${advice}`,
      );
  }
  for (const name of view.list(target.filters).filter((each) => each !== "autotype" && each !== "dot"))
    builder.omit("detail", `FuseSoC's filter ${name}`, `It may change the files of ${core.path}. ${advice}`);
}
