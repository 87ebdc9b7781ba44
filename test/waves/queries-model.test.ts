// Random waveforms and conditions, against a model that looks at every unit of time.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { findPages, open, sample, samplePages } from "./queries.ts";

const WIDTHS = { clk: 1, a: 1, b: 1, n: 3, m: 6 };
const NAMES = Object.keys(WIDTHS);
const bit = fc.constantFrom(..."0000001111111xz".split(""));
const bits = (width) => fc.string({ unit: bit, minLength: width, maxLength: width });
const values = fc.record(Object.fromEntries(NAMES.map((name) => [name, bits(WIDTHS[name])])));
const steps = fc.array(
  fc.record({
    values,
    changed: fc.subarray(NAMES.slice(1), { maxLength: 2 }),
    ticks: fc.boolean(),
    wait: fc.constantFrom(1, 1, 2, 5),
    isOff: fc.nat(14).map((draw) => draw === 7),
  }),
  { minLength: 20, maxLength: 60 },
);

/** A VCD, and the state at each time, which is undefined where nothing is recorded. */
function recordingOf(script, start) {
  const declared = NAMES.map((name) => `$var wire ${WIDTHS[name]} ${name} ${name} $end`);
  const lines = [
    "$timescale 1ns $end $scope module tb $end",
    ...declared,
    "$upscope $end $enddefinitions $end",
  ];
  const states = Array.from({ length: start }, () => undefined);
  let [state, wasOff] = [script[0].values, false];
  const written = (names) => names.map((name) => `b${state[name]} ${name}`);
  for (const [at, step] of script.entries()) {
    const changed = [...step.changed, ...(step.ticks ? ["clk"] : [])];
    state = { ...state, ...Object.fromEntries(changed.map((name) => [name, step.values[name]])) };
    const isOff = step.isOff && at > 0;
    lines.push(`#${states.length}`);
    if (at === 0 || (wasOff && !isOff)) lines.push(at ? "$dumpon" : "$dumpvars", ...written(NAMES), "$end");
    else if (!isOff) lines.push(...written(changed));
    else if (!wasOff) lines.push("$dumpoff", ...NAMES.map((name) => `bx ${name}`), "$end");
    states.push(...Array(step.wait).fill(isOff ? undefined : state));
    wasOff = isOff;
  }
  lines.push(`#${states.length}`, "");
  return { vcd: lines.join("\n"), states: [...states, states.at(-1)] };
}

const inSlices = (vcd, sliceBytes) => open(vcd, false, { sliceBytes, sliceBytesPerNet: 0 });

const recordings = fc
  .tuple(steps, fc.nat(3), fc.constantFrom(1, 40, 150, 10_000))
  .map(([script, start, sliceBytes]) => {
    const { vcd, states } = recordingOf(script, start);
    return { vcd, states, sliceBytes };
  });

const edgesOf = (states) =>
  [...states.keys()].filter((time) => /^(?:0[1xz]|[xz]1)$/.test(states[time - 1]?.clk + states[time]?.clk));

/** Reads hex back into bits. */
function bitsOf(hex, width) {
  const digits = hex.match(/\[.*?\]|./g).map((digit) => {
    if (digit.length > 1) return digit.slice(1, -1);
    return /[xz]/.test(digit) ? digit.repeat(4) : Number.parseInt(digit, 16).toString(2).padStart(4, "0");
  });
  return digits.join("").slice(-width);
}

const SHOWN = ["a", "n", "m", "m[4:1]"];
const shownIn = ({ a, n, m }) => [a, n, m, m.slice(1, 5)];
const decoded = ([time, ...cells]) => [time, ...cells.map((cell, at) => bitsOf(cell, [1, 3, 6, 4][at]))];

test("samples are the model's, at any time and before every edge", async () => {
  const property = fc.asyncProperty(recordings, fc.nat(100), async ({ vcd, states, sliceBytes }, time) => {
    const waveform = inSlices(vcd, sliceBytes);
    const { rows, note } = sample(waveform, { signals: SHOWN, at: time });
    expect(rows.map(decoded)).toEqual(states[time] ? [[time, ...shownIn(states[time])]] : []);
    expect(note === undefined).toBe(states[time] !== undefined);

    const pages = samplePages(waveform, { signals: SHOWN, clock: "clk", from: time >> 1, count: 100 });
    const edges = edgesOf(states).filter((edge) => edge >= time >> 1);
    expect(pages.flatMap((page) => page.rows).map(decoded)).toEqual(
      edges.map((edge) => [edge, ...shownIn(states[edge - 1])]),
    );
  });
  await fc.assert(property, { seed: 18, numRuns: 60 });
});

// A condition is its text, and a function from the present and the earlier state to 0, 1 or 0.5 for x.
const isKnown = (value) => !/[xz]/.test(value);
type Condition = [text: string, holds: (now, past) => number];
type Part = [text: string, read: (state) => string];
const signal = fc.constantFrom<Part>(
  ...NAMES.slice(1).map((name): Part => [name, (state) => state[name]]),
  ["m[5]", ({ m }) => m[0]],
  ["tb.m[2:1]", ({ m }) => m.slice(3, 5)],
);
const literal = fc.oneof(
  fc.nat(9).map((number): Part => [String(number), () => number.toString(2)]),
  bits(3).map((digits): Part => [`3'b${digits}`, () => digits]),
);
function equal(a, b) {
  if (Array.from(a).some((each, at) => ["01", "10"].includes(each + b[at]))) return 0;
  return isKnown(a + b) ? 1 : 0.5;
}
const COMPARISONS = {
  "==": equal,
  "!=": (a, b) => 1 - equal(a, b),
  "===": (a, b) => Number(a === b),
  "!==": (a, b) => Number(a !== b),
  "<": (a, b) => (isKnown(a + b) ? Number(Number(`0b${a}`) < Number(`0b${b}`)) : 0.5),
  ">=": (a, b) => (isKnown(a + b) ? Number(Number(`0b${a}`) >= Number(`0b${b}`)) : 0.5),
};
const FUNCTIONS = {
  "": (now) => (now.includes("1") ? 1 : isKnown(now) ? 0 : 0.5),
  $isunknown: (now) => Number(!isKnown(now)),
  $rose: (now, past) => Number(now.endsWith("1") && !past.endsWith("1")),
  $fell: (now, past) => Number(now.endsWith("0") && !past.endsWith("0")),
  $changed: (now, past) => Number(now !== past),
};
const oneOf = (table) => fc.constantFrom(...Object.entries<(...values) => number>(table));
const { condition } = fc.letrec<{ condition: Condition }>((tie) => ({
  condition: fc.oneof(
    { maxDepth: 3 },
    fc
      .tuple(oneOf(FUNCTIONS), signal, fc.constantFrom("", "", " == 1"))
      .filter(([[name], , compared]) => name !== "" || !compared)
      .map(([[name, judge], [text, read], compared]) => [
        `${name}(${text})${compared}`,
        (now, past) => judge(read(now), read(past)),
      ]),
    fc
      .tuple(signal, oneOf(COMPARISONS), fc.oneof(literal, signal))
      .map(([[left, a], [operator, judge], [right, b]]) => [
        `${left} ${operator} ${right}`,
        (now) => judge(a(now).padStart(8, "0"), b(now).padStart(8, "0")),
      ]),
    fc.nat(7).map((number) => [`n == ${number}`, ({ n }) => equal(n, number.toString(2).padStart(3, "0"))]),
    tie("condition").map(([text, holds]) => [`!(${text})`, (...states) => 1 - holds(...states)]),
    fc
      .tuple(tie("condition"), oneOf({ "&&": Math.min, "||": Math.max }), tie("condition"))
      .map(([[left, a], [operator, join], [right, b]]) => [
        `(${left} ${operator} ${right})`,
        (...states) => join(a(...states), b(...states)),
      ]),
  ),
}));

function timesOf(states, holds) {
  const at = (time) => states[time] && holds(states[time], states[time - 1] ?? states[time]) === 1;
  const lasts = (time) => at(time) && holds(states[time], states[time]) === 1;
  return [...states.keys()].filter((time) => at(time) && !lasts(time - 1));
}

function edgesAt(states, holds) {
  return edgesOf(states).filter((edge, at, edges) => {
    const start = states.slice(0, edge).lastIndexOf(undefined) + 1;
    return holds(states[edge - 1], states[edges[at - 1] > start ? edges[at - 1] - 1 : start]) === 1;
  });
}

test("a search finds the model's times, however it is split by its limits", async () => {
  const request = fc.record({
    from: fc.constantFrom(0, 0, 7, 22),
    limit: fc.constantFrom(2, 500),
    maxWork: fc.constantFrom(12_000, undefined),
  });
  const property = fc.asyncProperty(
    recordings,
    condition,
    request,
    async (recording, [when, holds], asked) => {
      const [{ vcd, states, sliceBytes }, { maxWork, from, limit }] = [recording, asked];
      const waveform = inSlices(vcd, sliceBytes);
      for (const clock of [undefined, "clk"]) {
        const pages = findPages(waveform, { when, clock, from, limit, signals: SHOWN }, maxWork);
        const times = (clock ? edgesAt : timesOf)(states, holds).filter((time) => time >= from);
        expect(pages.flatMap((page) => page.times)).toEqual(times);
        expect(pages.flatMap((page) => page.rows).map(decoded)).toEqual(
          times.map((time) => [time, ...shownIn(states[clock ? time - 1 : time])]),
        );
        expect(pages.at(-1).searchedTo).toBe(states.length - 1);
      }
    },
  );
  await fc.assert(property, { seed: 18, numRuns: 150 });
});

test("a search for one value passes over no slice that has it, in any spelling or from before", () => {
  const spellings = ["b10", "b0", "bLLHL", "b1", "b0010", "b11", "bx", "b1"];
  const changes = Array.from({ length: 400 }, (_, time) => {
    const value = time % 50 === 0 ? `${spellings[time / 50]} n` : "";
    return `#${time}\n${time % 2}c ${value}\n`;
  });
  const header = "$var reg 4 n n $end $var reg 1 c clk $end $enddefinitions $end\n";
  const waveform = inSlices(header + changes.join(""), 60);
  expect(waveform.slices(0, 399).length).toBeGreaterThan(20);
  const timesFor = (request) => findPages(waveform, { ...request, limit: 500 })[0].times;
  expect(timesFor({ when: "n == 2" })).toEqual([0, 100, 200]);
  expect(timesFor({ when: "n == 2 && clk" })).toHaveLength(75);
  expect(timesFor({ when: "$changed(n) && n == 2", clock: "clk" })).toEqual([101, 201]);
});
