// The arguments that only some kinds take. A kind names its own in `options`, and a target can set them too.
import { z } from "zod";
import { revision } from "../../git/objects/names.ts";

export const MAX_DEPTH = 1000;

export const jobOptions = z
  .object({
    against: revision,
    depth: z.int().min(1).max(MAX_DEPTH),
    coverage: z.boolean(),
    device: z.enum(["ice40", "ecp5", "xilinx"]),
  })
  .partial();
export type JobOptions = z.output<typeof jobOptions>;
export type OptionName = keyof JobOptions;

export const OPTION_NAMES = jobOptions.keyof().options;

/** The options that are set in a request, a target's entry or a plan, in a fixed order. */
export const optionsIn = (source: JobOptions): JobOptions =>
  jobOptions.parse(Object.fromEntries(Object.entries(source).filter(([, value]) => value !== undefined)));

export const givenOptions = (source: JobOptions): OptionName[] =>
  OPTION_NAMES.filter((name) => source[name] !== undefined);
