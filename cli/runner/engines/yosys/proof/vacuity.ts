// Whether the assumptions leave anything to prove.
import type { Circuit } from "../model/circuit.ts";
import { type Bit, FALSE, not, REGISTER, TRUE } from "../model/graph.ts";
import type { Solver } from "../model/solver.ts";
import { fromStep } from "./search.ts";

const MAX_SECONDS = 15;
const [SHORT_RUN, LONG_RUN] = [24, 300];

/**
 * A sentence, unless some run keeps to the assumptions for `depth` steps, or without a depth for ever.
 * `secondsLeft` gives the time that there still is.
 */
export async function whyVacuous(
  circuit: Circuit,
  solve: Solver,
  breach: Bit,
  depth: number | undefined,
  secondsLeft: () => number,
): Promise<string | undefined> {
  if (breach === FALSE) return undefined;
  const { graph } = circuit;
  const holds = not(graph.or(breach, graph.wasEver(breach)));
  const lasts = async (steps: number) => {
    const goal = graph.and(holds, fromStep(graph, steps - 1));
    const { run, clearSteps } = await solve({
      goal,
      steps: { from: steps - 1, to: steps },
      seconds: secondsLeft() / 2,
    });
    return run ? true : clearSteps >= steps ? false : undefined;
  };
  const repeats = depth === undefined ? graph.and(holds, returns(circuit, breach)) : FALSE;
  if ((await solve({ goal: repeats, steps: { from: 0, to: SHORT_RUN }, seconds: secondsLeft() / 3 })).run)
    return undefined;

  let [possible, impossible] = [0, depth ?? LONG_RUN];
  const isLong = await lasts(impossible);
  if (isLong && depth !== undefined) return undefined;
  if (isLong !== false) {
    const { run, clearSteps } = await solve({ goal: repeats, seconds: Math.min(secondsLeft(), MAX_SECONDS) });
    if (run) return undefined;
    return clearSteps === Infinity && depth === undefined
      ? "The assumptions end every run or stop a clock at some step, and from there on anything holds."
      : "The time ran out before a run was found that keeps to the assumptions throughout, so they may contradict each other.";
  }
  while (impossible - possible > 1) {
    const middle = (possible + impossible) >>> 1;
    if ((await lasts(middle)) === false) impossible = middle;
    else possible = middle;
  }
  return `Nothing satisfies the assumptions${possible > 0 ? ` from step ${possible} on` : ""}, so anything holds.`;
}

/** True when all that the assumptions depend on is as in an earlier step, and each clock has ticked since. */
function returns({ graph, timing, inputClocks }: Circuit, breach: Bit): Bit {
  const ticks = inputClocks.map((clock) => timing.ticks(clock));
  const state = graph.cone([breach, ...ticks]).filter((node) => graph.kinds[node] === REGISTER);
  const saves = graph.free("input");
  const isSaved = graph.wasEver(saves);
  const isSame = state.map((node) => {
    const copy = graph.register(FALSE, (held) => graph.mux(isSaved, held, 2 * node));
    return not(graph.xor(copy, 2 * node));
  });
  const ticked = ticks.map((tick) =>
    tick === TRUE ? TRUE : graph.wasEver(graph.and(tick, graph.or(saves, isSaved))),
  );
  return graph.all([isSaved, ...isSame, ...ticked]);
}
