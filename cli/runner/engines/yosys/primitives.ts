// A stub's ports are guessed. For a device's own cells Yosys knows better, so their stubs are written again.
import { stripVTControlCharacters } from "node:util";
import { decode } from "../../../../shared/base/text.ts";
import type { JobDiagnostic, Skip } from "../../../../shared/jobs/protocol/plan.ts";
import { skipping, someOf } from "../../../../shared/jobs/protocol/skipped.ts";
import { isVendorCell } from "../../../../shared/rtl/vendor-cells.ts";
import { type Job, NOWHERE } from "../common/engine.ts";
import { type Device, DEVICES } from "./flows.ts";
import { runInThread } from "./threads.ts";

/** Reading one takes seconds, and it holds nothing of a project. By cell, its declaration as RTLIL. */
const libraries = new Map<Device, Map<string, string>>();
const ROUNDED = "integer ";
const END = "bondpad~library";

async function cellsOf(device: Device, signal: AbortSignal): Promise<Map<string, string>> {
  const known = libraries.get(device);
  if (known) return known;
  const script = `${DEVICES[device].library}; tee -q blackbox =*; setattr -unset src =*; dump =*; log ${END}`;
  const { stdout } = await runInThread({ script, files: new Map(), outputs: [] }, signal);
  const text = stripVTControlCharacters(decode(stdout));
  if (!text.trimEnd().endsWith(END)) throw new Error("Yosys did not list the device's cells.");
  const modules = text.matchAll(/^module \\(\S+)\n([^]*?)^end$/gm);
  const cells = new Map(Array.from(modules, ([, name = "", body = ""]) => [name, body]));
  libraries.set(device, cells);
  return cells;
}

/** It keeps the parameters that the instances set. Every instance gets each of them, so their defaults matter. */
function declare(name: string, guessed: string, rtlil: string): string {
  const defaults = new Map(
    Array.from(rtlil.matchAll(/^ +parameter \\(\S+) (.+)$/gm), ([, each, value = ""]) => [
      each,
      value.replace(/^(\d+)'s?/, "$1'b"),
    ]),
  );
  const parameters = Array.from(
    guessed.matchAll(/parameter \\?(\S+) +=/g),
    // RTLIL has no default for a real, and the front end passes none on, so it is rounded.
    ([, each]) => `parameter ${defaults.has(each) ? "" : ROUNDED}\\${each} = ${defaults.get(each) ?? 0}`,
  ).join(", ");
  const ports = [...rtlil.matchAll(/^ +wire (?:width (\d+) )?.*?\b(input|output|inout) (\d+) .*?(\\\S+)$/gm)]
    .toSorted((a, b) => Number(a[3]) - Number(b[3]))
    .map(([, width = 1, direction, , port]) => `${direction} wire [${Number(width) - 1}:0] ${port} `);
  return `(* blackbox *) module ${name} ${parameters && `#(${parameters}) `}(${ports.join(", ")}); endmodule\n`;
}

/** `skipped` names the cells that will not be counted as the device's. */
export async function withPrimitives(
  job: Job,
  device: Device,
  signal: AbortSignal,
): Promise<{ job: Job; skipped: Skip[]; notes: JobDiagnostic[] }> {
  const { plan } = job;
  const cells = plan.stubs === "" ? new Map<string, string>() : await cellsOf(device, signal);
  const stubbed: string[] = [];
  const stubs = plan.stubs.replaceAll(/^.*? module (\S+) .*\n/gm, (guessed, name: string) => {
    stubbed.push(name);
    const known = cells.get(name);
    return known === undefined ? guessed : declare(name, guessed, known);
  });
  const foreign = stubbed.filter((name) => !cells.has(name));
  const modelled = plan.modules.filter((name) => isVendorCell(name) && !stubbed.includes(name));
  const skipped = [
    foreign.length > 0 &&
      skipping(
        `the inside of ${someOf(foreign)}`,
        `Yosys knows no such cell for ${device}. Each is a black box with guessed ports, and counts only in cells and otherCells.`,
      ),
    modelled.length > 0 &&
      skipping(
        `the device's own ${someOf(modelled)}`,
        "The project declares a module of this name, which is synthesized in its place. If that is a model for simulation, leave it out with rtl.exclude.",
      ),
  ].filter((skip) => skip !== false);
  const rounded = Array.from(
    stubs.matchAll(new RegExp(`parameter ${ROUNDED}\\\\(\\S+)`, "g")),
    ([, name = ""]) => name,
  );
  const message = `netlist.v has ${someOf(rounded)} rounded to whole numbers. No count depends on that.`;
  const notes: JobDiagnostic[] =
    rounded.length > 0 ? [{ severity: "info", code: "rounded-parameter", message, ...NOWHERE }] : [];
  return { job: { ...job, plan: { ...plan, stubs } }, skipped, notes };
}
