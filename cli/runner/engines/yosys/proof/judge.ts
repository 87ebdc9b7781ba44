// Has the solver decide a design's checks.
import type { PropertyStatus } from "../../../../../shared/jobs/kinds/prove.ts";
import type { Statement } from "../assertions/statement.ts";
import type { Circuit } from "../model/circuit.ts";
import type { Bit } from "../model/graph.ts";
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

/** How long what cannot change the verdict may take: covers, and the other assertions after a failure. */
const EXTRA_SECONDS = 15;

/** The status of a goal that is reached, one that never is, and one that is undecided. */
const STATUSES = {
  assertions: ["failed", "proved", "bounded"],
  covers: ["covered", "unreached", "unreached"],
} as const;

const goalsOf = (checks: Check[]) => checks.map(({ goal }) => goal);

export async function judge(
  circuit: Circuit,
  checks: Checks,
  solve: Solver,
  wanted: Wanted,
): Promise<Judgement> {
  const { graph } = circuit;
  const { assertions, covers } = checks;
  const { mode, depth } = wanted;
  const deadline = Date.now() + wanted.seconds * 1000;
  const secondsLeft = () => (deadline - Date.now()) / 1000;
  let isLate = false;
  const isShort = (search: Search) =>
    search.open.length > 0 && (mode === "prove" || search.clearSteps < depth);
  /** For goals of which most can be reached. */
  const lookFor = async (goals: Bit[], seconds: number, secondsAfterRun?: number) => {
    const search = new Search(graph, solve, goals, seconds, secondsAfterRun);
    await search.within(depth);
    if (mode === "prove") await search.always(0);
    isLate ||= isShort(search);
    return search;
  };

  if (mode === "cover") {
    const judged = judgedBy(await lookFor(goalsOf(covers), secondsLeft()), checks, "covers");
    return { judged: [...failuresOnTheWay(circuit, assertions, judged), ...judged], idle: [], isLate };
  }
  const failures = new Search(graph, solve, goalsOf(assertions), secondsLeft() * 0.8, EXTRA_SECONDS);
  await (mode === "prove" ? failures.always(depth) : failures.upTo(depth));
  isLate ||= isShort(failures);
  // With a bound, the assumptions are checked only that far, so nothing is called proved.
  const judged = judgedBy(failures, checks, "assertions").map((each): Judged =>
    mode === "bmc" && each.status === "proved" ? { ...each, status: "bounded", step: depth } : each,
  );

  let vacuous: string | undefined;
  let idle: Statement[] = [];
  if (failures.reached.size === 0 && assertions.length > 0 && !isLate) {
    vacuous = await whyVacuous(
      circuit,
      solve,
      checks.breach,
      mode === "bmc" ? depth : undefined,
      secondsLeft,
    );
    const concurrent = assertions.filter(({ statement }) => statement.isConcurrent);
    const some = graph.any(assertions.map(({ trigger }) => trigger));
    const goals = vacuous ? [] : [some, ...concurrent.map(({ trigger }) => trigger)];
    const triggers = await lookFor(goals, secondsLeft() / 2, EXTRA_SECONDS);
    const isIdle = (bit: Bit) =>
      triggers.impossible.has(bit) || (triggers.open.includes(bit) && !isShort(triggers));
    idle = concurrent.filter(({ trigger }) => isIdle(trigger)).map(({ statement }) => statement);
    if (!triggers.reached.has(some))
      vacuous ??= isIdle(some)
        ? "No assertion ever has anything to check: each is disabled, or its condition is never met."
        : "The time ran out before a run was found in which any assertion has something to check.";
  }
  if (wanted.withCovers)
    judged.push(
      ...judgedBy(await lookFor(goalsOf(covers), Math.min(EXTRA_SECONDS, secondsLeft())), checks, "covers"),
    );
  // Doubt about the assumptions may come from a lack of time.
  return { judged, vacuous, idle, isLate: isLate || vacuous !== undefined };
}

function judgedBy(search: Search, checks: Checks, kind: keyof typeof STATUSES): Judged[] {
  const [hit, never, open] = STATUSES[kind];
  return checks[kind].map((check) => {
    const [{ statement, goal }, reached] = [check, search.reached.get(check.goal)];
    if (reached) return { statement, check, reached, status: hit, step: reached.step };
    const isNever = search.impossible.has(goal);
    return { statement, status: isNever ? never : open, step: isNever ? null : search.clearSteps };
  });
}

/** A run to a cover must keep to the assertions too. */
function failuresOnTheWay({ graph }: Circuit, assertions: Check[], covers: Judged[]): Judged[] {
  const goals = goalsOf(assertions);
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
