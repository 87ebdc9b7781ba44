// A flat design, as Yosys's `write_json` gives it.
import { z } from "zod";
import { decode } from "../../../../../shared/base/text.ts";

/** A net's number, or `0`, `1`, `x` or `z`. */
const nets = z.array(z.union([z.int(), z.string()]));
export type Net = z.output<typeof nets>[number];

const values = z.record(z.string(), z.string());
const cell = z.object({
  type: z.string(),
  parameters: values,
  attributes: values,
  connections: z.record(z.string(), nets),
  port_directions: values.optional(),
});
export type Cell = z.output<typeof cell>;

const netlist = z.object({
  attributes: values,
  ports: z.record(z.string(), z.object({ direction: z.string(), bits: nets })),
  cells: z.record(z.string(), cell),
  memories: z
    .record(z.string(), z.object({ width: z.int(), start_offset: z.int(), size: z.int() }))
    .default({}),
  netnames: z.record(
    z.string(),
    z.object({
      hide_name: z.int(),
      bits: nets,
      offset: z.int().default(0),
      upto: z.int().default(0),
      attributes: values,
    }),
  ),
});
export type Netlist = z.output<typeof netlist>;

/** The top module. Any other is a black box. */
export function readNetlist(json: Uint8Array): Netlist | undefined {
  const { modules } = z.object({ modules: z.record(z.string(), netlist) }).parse(JSON.parse(decode(json)));
  return Object.values(modules).find(({ attributes }) => attributes.top !== undefined);
}

export const numberOf = ({ parameters }: Cell, name: string): number =>
  Number.parseInt(parameters[name] || "0", 2);
