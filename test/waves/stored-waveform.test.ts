// The stored form against what generated dumps are known to hold, with slices of a few bytes.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { complete } from "../../shared/base/pacer.ts";
import { Cursor } from "../../shared/call/paging.ts";
import { Indexer } from "../../shared/waves/indexer.ts";
import { StoredVcd } from "../../shared/waves/stored-vcd.ts";
import { StoredWaveform } from "../../shared/waves/stored-waveform.ts";
import { readWaveform } from "../../shared/waves/waveform-page.ts";
import { SCOPE } from "./waveform-pages.ts";

const TINY = {
  compresses: false,
  pieceBytes: 50,
  sliceBytes: 30,
  sliceBytesPerNet: 0,
  blockBytes: 12,
  markBytes: 10,
};
const NETS = [
  { code: "!", width: 1 },
  { code: "#1", width: 4 },
  { code: "$", width: 9 },
  { code: "long!", width: 70 },
];
const HEADER = `${NETS.map(({ code, width }, net) => `$var wire ${width} ${code} n${net} $end`).join("\n")}\n$enddefinitions $end\n`;

function index(vcd, options = TINY, chunks = [Infinity], isPart = false) {
  const [bytes, parts, reads] = [Buffer.from(vcd), [], []];
  const indexer = new Indexer((part) => parts.push(part), options);
  for (let at = 0, turn = 0; at < bytes.length;)
    indexer.add(bytes.subarray(at, (at += chunks[turn++ % chunks.length])));
  indexer.end(isPart);
  const stored = Buffer.concat(parts);
  const read = (start, end) => (reads.push(start), stored.subarray(start, end));
  return Object.assign(new StoredWaveform({ byteLength: stored.length, read }), { reads });
}

const changesOf = (waveform, net, from = 0, to = Infinity) =>
  [...waveform.changes(net, from, to)].filter(Boolean);
const page = (waveform, request) =>
  complete(readWaveform(waveform, request, new Cursor("secret", SCOPE, {})));

const digits = fc.oneof(
  fc.constantFrom("0", "1", "00", "01", "x", "xx", "0x", "Z1"),
  fc.string({ unit: fc.constantFrom("0", "1"), minLength: 1, maxLength: 70, size: "max" }),
  fc.string({ unit: fc.constantFrom(..."01xzUH-".split("")), minLength: 1 }),
);
const steps = fc.array(
  fc.record({
    delay: fc.oneof(fc.constant(1), fc.integer({ min: 1, max: 2 ** 40 })),
    toggles: fc.nat(7).map((number) => number === 0),
    writes: fc.array(fc.tuple(fc.nat(NETS.length - 1), digits), { maxLength: 4 }),
  }),
  { minLength: 1, maxLength: 30, size: "max" },
);
const chunks = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });

/** The dump, and every net's value at the end of each step. `toggles` turns the recording off or on. */
function simulate(list) {
  let [vcd, time, isOff, values] = [HEADER, 0, false, []];
  const states = list.map(({ delay, toggles, writes }) => {
    const start = vcd.length;
    vcd += `#${(time += delay)}\n`;
    isOff = isOff !== toggles;
    if (toggles) vcd += isOff ? "$dumpoff\nx!\n$end\n" : "$dumpon\n$end\n";
    values = isOff ? [] : [...values];
    for (const [net, all] of isOff ? [] : writes) {
      const { code, width } = NETS[net];
      const bits = all.slice(0, width);
      vcd += width === 1 ? `${bits}${code}\n` : `b${bits} ${code}\n`;
      values[net] = bits.padStart(width, bits[0] === "1" ? "0" : bits[0]).toLowerCase();
    }
    return { time, values, isOff, start };
  });
  return { vcd, states };
}

const expectedChanges = (states, net) =>
  states
    .filter(({ values }, at) => values[net] !== undefined && values[net] !== states[at - 1]?.values[net])
    .map(({ time, values }) => ({ time, value: values[net] }));

test("values, changes, counts, gaps and text are the dump's own, however it is sliced and arrives", async () => {
  const property = fc.property(steps, chunks, fc.nat(), (list, sizes, pick) => {
    const { vcd, states } = simulate(list);
    const waveform = index(vcd, TINY, sizes);
    const from = states[pick % states.length].time;
    expect(Buffer.from(new StoredVcd(waveform).bytes(0, vcd.length + 9)).toString()).toBe(vcd);
    expect(states.map(({ time }) => [...waveform.gaps(time, time)].length > 0)).toEqual(
      states.map(({ isOff }) => isOff),
    );
    for (const net of NETS.keys()) {
      const all = expectedChanges(states, net);
      const between = (start, end) => all.filter(({ time }) => start <= time && time <= end);
      expect(changesOf(waveform, net, from)).toEqual(between(from, Infinity));
      const times = states.flatMap(({ time }) => [time - 1, time]);
      const held = (time) =>
        states.findLast((state) => state.time <= time)?.values[net] && between(0, time).at(-1);
      expect(times.map((time) => complete(waveform.valueAt(net, time)))).toEqual(times.map(held));
      const slices = waveform.slices(0, Infinity);
      expect(slices.map((slice) => waveform.activity(net, slice).count)).toEqual(
        slices.map((slice) => between(slice.from, slice.to).length),
      );
    }
    const request = { signals: ["n0", "n2", "n3"], from };
    expect(page(waveform, request)).toEqual(page(index(vcd, { compresses: false }), request));
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test("a dump that passes the limit, or is damaged, keeps its whole steps and says where they end", async () => {
  const property = fc.property(steps, chunks, fc.nat(), (list, sizes, pick) => {
    const { vcd, states } = simulate(list);
    const maxVcdBytes = HEADER.length + (pick % (vcd.length - HEADER.length));
    const cut = index(vcd, { ...TINY, maxVcdBytes }, sizes);
    expect(cut).toMatchObject({ stop: "cut", contents: { vcdBytes: maxVcdBytes, wasCut: true } });
    expect(cut.endTime).toBeGreaterThanOrEqual(
      states.findLast((_, at) => states[at + 1]?.start + 16 < maxVcdBytes)?.time ?? 0,
    );

    const { start, time } = states[pick % states.length];
    const at = vcd.indexOf("\n", start) + 1;
    const damaged = index(`${vcd.slice(0, at)}?what\n${vcd.slice(at)}`, TINY, sizes);
    expect([...damaged.gaps(time, time)]).toMatchObject([{ to: null, why: "unreadable" }]);
    for (const net of NETS.keys()) {
      const all = expectedChanges(states, net);
      expect(changesOf(cut, net)).toEqual(all.filter((change) => change.time <= cut.endTime));
      expect(changesOf(damaged, net)).toEqual(all.filter((change) => change.time < time));
      expect(complete(damaged.valueAt(net, time))).toBeUndefined();
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test("a net that has long been still costs two slices, even if the dump repeats its value", () => {
  const body = Array.from({ length: 300 }, (_, time) => `#${time}\n${time % 2}!\nb101 #1\n`).join("");
  const waveform = index(HEADER + body, { ...TINY, compresses: true, sliceBytes: 100, pieceBytes: 999 });
  expect(waveform.slices(0, Infinity).length).toBeGreaterThan(20);
  waveform.reads.length = 0;
  expect(complete(waveform.valueAt(1, 299))).toEqual({ time: 0, value: "0101" });
  expect(waveform.reads).toHaveLength(4);
});

test("signals past the limit are left out, which is said", () => {
  const waveform = index(`${HEADER}#0\n1!\nb1 $\n`, { maxSignals: 2 });
  expect(waveform.hasAllSignals).toBe(false);
  expect(page(waveform, {})).toMatchObject({
    signals: [{}, {}],
    note: expect.stringContaining("Only its first"),
  });
  expect(() => page(waveform, { signals: ["n2"] })).toThrow("has more than are kept");
});
