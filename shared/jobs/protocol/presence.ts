// What a runner says it can do. Runners and gateways of different releases work together: a gateway ignores
// what it does not know, and offers a runner only what that has announced.
import { z } from "zod";
import { JOB_KINDS } from "../kinds/index.ts";

export const pairOf = (kind: string, engine: string): string => `${kind}/${engine}`;
const engineOf = (pair: string) => pair.slice(pair.indexOf("/") + 1);
export const enginesIn = (pairs: string[]): string[] => [...new Set(pairs.map(engineOf))];

const KNOWN = JOB_KINDS.flatMap(({ name, engines }) =>
  Object.keys(engines).map((engine) => pairOf(name, engine)),
);

/** The first release names only engines, which stand for these pairs. Its gateway refuses any other engine. */
const FIRST_RELEASE = [
  "analyze/slang",
  "synthesize/yosys",
  "simulate/icarus",
  "analyze/verilator",
  "simulate/verilator",
];

const load = z.object({
  /** How many jobs it runs at once. */
  slots: z.int().min(1),
  jobs: z.int().min(0),
  /** On this connection. The gateway knows by it how many of its offers are still on their way. */
  offersHeard: z.int().min(0),
});
export type Load = z.output<typeof load>;

/** The runner's state, sent when it connects and whenever that changes. */
export interface Presence {
  /** Pairs of kind and engine. */
  runs: string[];
  /** Whether it can take a job. */
  idle: boolean;
  /** Without it, a runner is offered one job each time that it says it is idle. */
  load?: Load;
  /** How many more runtimes it can hold. Absent if it has no terminals. */
  runtimes?: number;
  /** Whether it answers `askVersions`. */
  tellsVersions?: boolean;
}

export const writePresence = (state: Presence): string =>
  JSON.stringify({ ...state, engines: enginesIn(state.runs.filter((pair) => FIRST_RELEASE.includes(pair))) });

export const presence = z
  .object({
    runs: z.array(z.string()).optional(),
    engines: z.array(z.string()).default([]),
    idle: z.boolean(),
    load: load.optional(),
    runtimes: z.int().optional(),
    tellsVersions: z.boolean().optional(),
  })
  .transform(
    ({
      engines,
      runs = FIRST_RELEASE.filter((pair) => engines.includes(engineOf(pair))),
      ...state
    }): Presence => ({
      ...state,
      runs: [...new Set(runs)].filter((pair) => KNOWN.includes(pair)),
    }),
  );
