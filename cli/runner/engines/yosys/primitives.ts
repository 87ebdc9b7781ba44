// A stub's ports are guessed. For a device's own cells Yosys knows better, so their stubs are written again.
import { z } from "zod";
import { decode } from "../../../../shared/base/text.ts";
import type { Skip } from "../../../../shared/jobs/protocol/plan.ts";
import { skipping, someOf } from "../../../../shared/jobs/protocol/skipped.ts";
import { isVendorCell } from "../../../../shared/rtl/vendor-cells.ts";
import type { Job } from "../common/engine.ts";
import { type Device, DEVICES } from "./flows.ts";
import { runInThread } from "./threads.ts";

const cell = z.object({
  parameter_default_values: z.record(z.string(), z.string()).default({}),
  ports: z.record(
    z.string(),
    z.object({ direction: z.string(), bits: z.array(z.unknown()).transform(({ length }) => length) }),
  ),
});
type Cell = z.output<typeof cell>;
const library = z.object({ modules: z.record(z.string(), cell) });

/** Reading one takes seconds, and it holds nothing of a project. */
const libraries = new Map<Device, Map<string, Cell>>();

async function cellsOf(device: Device, signal: AbortSignal): Promise<Map<string, Cell>> {
  const known = libraries.get(device);
  if (known) return known;
  const script = `${DEVICES[device].library}; tee -q blackbox =*; tee -q write_json`;
  const text = decode((await runInThread({ script, files: new Map(), outputs: [] }, signal)).stdout);
  const json = text.slice(text.indexOf("{\n"), text.lastIndexOf("}") + 1);
  const cells = new Map(Object.entries(library.parse(JSON.parse(json)).modules));
  libraries.set(device, cells);
  return cells;
}

/** Yosys writes a number as its bits, and puts a space after a text that could be taken for some. */
const literal = (value: string) =>
  /^[01xz]+$/.test(value)
    ? `${value.length}'b${value}`
    : JSON.stringify(value.replace(/^([01xz]* *) $/, "$1"));

/** It keeps the parameters that the instances set. Every instance gets each of them, so their defaults matter. */
function declare(name: string, guessed: string, { parameter_default_values: defaults, ports }: Cell): string {
  const known = new Map(Object.entries(defaults));
  const parameters = Array.from(
    guessed.matchAll(/parameter (\S+) +=/g),
    ([, each = ""]) => `parameter \\${each.replace(/^\\/, "")} = ${literal(known.get(each) ?? "0")}`,
  ).join(", ");
  const list = Object.entries(ports).map(
    ([port, { direction, bits }]) => `${direction} wire [${bits - 1}:0] \\${port} `,
  );
  return `(* blackbox *) module ${name} ${parameters && `#(${parameters}) `}(${list.join(", ")}); endmodule\n`;
}

/** `skipped` names the cells that will not be counted as the device's. */
export async function withPrimitives(
  job: Job,
  device: Device,
  signal: AbortSignal,
): Promise<{ job: Job; skipped: Skip[] }> {
  const { plan } = job;
  const cells = plan.stubs === "" ? new Map<string, Cell>() : await cellsOf(device, signal);
  const stubbed: string[] = [];
  const stubs = plan.stubs.replaceAll(/^.*? module (\S+) .*\n/gm, (guessed, name: string) => {
    stubbed.push(name);
    const known = cells.get(name);
    return known ? declare(name, guessed, known) : guessed;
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
  return { job: { ...job, plan: { ...plan, stubs } }, skipped };
}
