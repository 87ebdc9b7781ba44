// Completes a view that leaves things out: the moment that matters, and the signals that show it.
import { messageOf } from "./dom.ts";
import { State } from "./state.ts";
import { type CallTool, type Finding, type Listing, Tools } from "./tools.ts";
import { byName, leafOf, MAX_ROWS, type Row, type View } from "./view.ts";

const FIRST_ROWS = 24;
const FIRST_DIFFERENCES = 8;
const HALF_PERIODS_IN_SIGHT = 40;

export interface Comparison {
  differences: Finding[];
  agreeUpTo?: number;
  note?: string | null;
}

const isClock = (name: string) => /(^|_)a?(clk|clock)($|_?i$)/i.test(leafOf(name));
const isReset = (name: string) => /(^|_)[an]?(rst|reset)/i.test(leafOf(name));
/** By custom a name in capitals is a parameter, which never changes. */
const isParameter = (name: string) => !/[a-z]/.test(leafOf(name));
const ageOf = (scope: string) => Number(/^against_?$/.test(scope));
const isArrayWord = (name: string) => /\[\d+\]$/.test(name);

/** The signals of the outermost scope that has more than a few, and of those above it. */
async function outerSignals(tools: Tools, root: Listing): Promise<string[]> {
  const found: string[] = [];
  const scopes: string[] = [];
  for (let [{ names }, asked] = [root, 0]; ; asked++) {
    for (const [name, width] of names) (width > 0 ? found : scopes).push(name);
    const scope = scopes.shift();
    const varying = found.filter((name) => !isParameter(name) && !isArrayWord(name));
    if (varying.length > 4 || scope === undefined || asked === 5) return varying.length > 0 ? varying : found;
    ({ names } = await tools.list({ scope }));
  }
}

/** A span of some cycles, measured on the clock's last whole level before a time. */
async function spanAround(tools: Tools, clock: string | undefined, time: number) {
  if (clock === undefined) return undefined;
  const [[edge] = [0]] = await tools.entries(clock, time, time);
  if (edge === 0) return undefined;
  const [[before] = [0]] = await tools.entries(clock, edge - 1, edge - 1);
  return (edge - before) * HALF_PERIODS_IN_SIGHT;
}

export async function open(callTool: CallTool, given: View) {
  const tools = new Tools(callTool, given);
  const { against } = given;
  const unable = (error: unknown): Comparison => ({
    differences: [],
    note: `Not compared. ${messageOf(error)}`,
  });
  const [root, { failureTime, outputs }, other, comparison] = await Promise.all([
    tools.list({}),
    tools.failure(),
    against ? new Tools(callTool, { ...given, jobId: against }).list({}) : undefined,
    against ? tools.compare(against).catch(unable) : undefined,
  ]);
  if (other && other.timescale !== root.timescale)
    throw new Error(`These runs count time in ${root.timescale} and in ${other.timescale}. Open each alone.`);
  const endTime = Math.max(root.endTime, other?.endTime ?? 0);
  const differences = comparison?.differences.slice(0, FIRST_DIFFERENCES) ?? [];
  const moment = given.cursor ?? differences[0]?.time ?? failureTime;
  const cursor = Math.min(Math.ceil(moment ?? root.startTime ?? 0), endTime);

  let { rows, selected } = given;
  if (!rows) {
    // A counterexample to equivalence holds two designs. The new one comes first.
    const designs = outputs.length > 0 ? root.names.toSorted(([a], [b]) => ageOf(a) - ageOf(b)) : root.names;
    const outer = (await outerSignals(tools, { ...root, names: designs })).sort(byName);
    const differing = [
      ...outputs.slice(0, FIRST_DIFFERENCES).flatMap((output) => designs.map(([top]) => `${top}.${output}`)),
      ...differences.map(({ signal }) => signal),
    ];
    const names = [
      ...new Set([...outer.filter(isClock).slice(0, 1), ...differing, ...outer.filter(isReset), ...outer]),
    ];
    rows = names.slice(0, FIRST_ROWS).map((name): Row => ({ name, radix: "hex" }));
    selected ??= differing[0] ?? names[0];
  }

  let { from = 0, to = endTime } = given;
  if (given.from === undefined && given.to === undefined && moment !== undefined) {
    const span = (await spanAround(tools, rows.map(({ name }) => name).find(isClock), cursor)) ?? endTime;
    // What led up to the moment matters more than what followed.
    [from, to] = [cursor - span * 0.7, cursor + span * 0.3];
  }
  const view = { ...given, rows: rows.slice(0, MAX_ROWS), selected, from, to, cursor };
  const state = new State(tools, { root, endTime, failureTime }, view);
  if (rows.length > MAX_ROWS) state.message = `Only the first ${MAX_ROWS} signals of this view are shown.`;
  else if (moment !== undefined && moment > endTime)
    state.message = `${state.format(moment)} lies after the end of the recording, where the cursor is.`;
  return { state, comparison };
}
