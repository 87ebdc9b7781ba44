// Has the solver decide a design's checks.
import type { PropertyStatus } from "../../../../../shared/jobs/kinds/prove.ts";
import type { Statement } from "../assertions/statement.ts";
import type { Circuit } from "../model/circuit.ts";
import { firstSteps } from "../model/run.ts";
import type { Solver } from "../model/solver.ts";
import type { Check, Checks } from "./checks.ts";
import { type Reached, Search } from "./search.ts";
import { whyVacuous } from "./vacuity.ts";

export interface Wanted {
  /** `bmc` checks `depth` steps, and `cover` looks for the covers within them. `prove` knows no bound. */
  mode: "prove" | "bmc" | "cover";
  depth: number;
  /** Whether covers are looked for beside the assertions. */
  withCovers: boolean;
  seconds: number;
}

export interface Judged {
  statement: Statement;
  status: PropertyStatus;
  step: number | null;
  check?: Check;
  reached?: Reached;
}

export interface Judgement {
  judged: Judged[];
  /** Why the assertions hold for no good reason. */
  vacuous?: string;
  /** The concurrent assertions that never have anything to check. */
  idle: Statement[];
  /** Whether more time might have decided more. */
  isLate: boolean;
}

/** What is only of interest beside the verdict gets this long. */
const EXTRA_SECONDS = 5;

export async function judge(
  circuit: Circuit,
  checks: Checks,
  solve: Solver,
  wanted: Wanted,
): Promise<Judgement> {
  const { graph } = circuit;
  const { mode, depth } = wanted;
  const deadline = Date.now() + wanted.seconds * 1000;
  const secondsLeft = () => (deadline - Date.now()) / 1000;
  const extra = () => Math.min(EXTRA_SECONDS, secondsLeft() / 2);
  let isLate = false;
  const search = async (goals: number[], seconds: number, mostAreReached = true) => {
    const each = new Search(graph, solve, goals, seconds);
    if (mode !== "prove" || mostAreReached) await each.within(depth);
    if (mode === "prove") await each.always(mostAreReached ? 0 : depth);
    isLate ||= each.open.length > 0 && (mode === "prove" || each.clearSteps < depth);
    return each;
  };
  const judgedBy = (
    found: Search,
    list: Check[],
    [hit, never, open]: [PropertyStatus, PropertyStatus, PropertyStatus],
  ) =>
    list.map((check): Judged => {
      const [{ statement, goal }, reached] = [check, found.reached.get(check.goal)];
      if (reached) return { statement, check, reached, status: hit, step: reached.step };
      return found.impossible.has(goal)
        ? { statement, status: never, step: null }
        : { statement, status: open, step: found.clearSteps };
    });
  const covering = async (seconds: number) =>
    judgedBy(
      await search(
        checks.covers.map(({ goal }) => goal),
        seconds,
      ),
      checks.covers,
      ["covered", "unreached", "unreached"],
    );

  const { assertions } = checks;
  if (mode === "cover") {
    const covers = await covering(secondsLeft());
    return { judged: [...failuresOnTheWay(circuit, assertions, covers), ...covers], idle: [], isLate };
  }
  const found = await search(
    assertions.map(({ goal }) => goal),
    secondsLeft() * 0.8,
    false,
  );
  const judged = judgedBy(found, assertions, ["failed", "proved", "bounded"]);
  let vacuous: string | undefined;
  let idle: Statement[] = [];
  if (found.reached.size === 0 && assertions.length > 0) {
    vacuous = await whyVacuous(
      circuit,
      solve,
      checks.breach,
      mode === "bmc" ? depth : undefined,
      secondsLeft,
    );
    const concurrent = assertions.filter(({ statement }) => statement.isConcurrent);
    const some = graph.any(assertions.map(({ trigger }) => trigger));
    const triggers = await search(
      vacuous ? [] : [some, ...concurrent.map(({ trigger }) => trigger)],
      extra(),
    );
    const isIdle = (bit: number) =>
      !vacuous &&
      (triggers.impossible.has(bit) ||
        (mode === "bmc" && !triggers.reached.has(bit) && triggers.clearSteps >= depth));
    idle = concurrent.filter(({ trigger }) => isIdle(trigger)).map(({ statement }) => statement);
    if (isIdle(some))
      vacuous = "No assertion ever has anything to check: each is disabled, or its condition is never met.";
  }
  if (wanted.withCovers) judged.push(...(await covering(extra())));
  return { judged, vacuous, idle, isLate: isLate || vacuous?.startsWith("The time") === true };
}

/** A run to a cover must keep to the assertions too. */
function failuresOnTheWay({ graph }: Circuit, assertions: Check[], covers: Judged[]): Judged[] {
  const goals = assertions.map(({ goal }) => goal);
  const runs = covers.flatMap(({ reached }) =>
    reached ? [{ ...reached, hits: firstSteps(graph, reached.run, goals) }] : [],
  );
  return assertions.flatMap((check): Judged[] => {
    const { run, hits } = runs.find((each) => each.hits.has(check.goal)) ?? {};
    const step = hits?.get(check.goal);
    if (!run || step === undefined) return [];
    return [{ statement: check.statement, check, reached: { run, step }, status: "failed", step }];
  });
}
