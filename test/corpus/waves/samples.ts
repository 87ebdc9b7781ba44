// Holds `waves.sample` against the changes that GTKWave read from the same file.
import { complete } from "../../../shared/base/pacer.ts";
import { Cursor } from "../../../shared/call/paging.ts";
import { sampleWaveform } from "../../../shared/waves/queries/sample.ts";

const TIMES = 40;
const EDGES = 100;
export const compared = { values: 0 };

const sample = (waveform, request) =>
  complete(sampleWaveform(waveform, request, new Cursor("secret", {}, {})));

function bitsOf(hex, width) {
  const digits = hex.match(/\[.*?\]|./g).map((digit) => {
    if (digit.length > 1) return digit.slice(1, -1);
    return /[\da-f]/.test(digit) ? Number.parseInt(digit, 16).toString(2).padStart(4, "0") : digit.repeat(4);
  });
  return digits.join("").slice(-width);
}

const valueAt = (changes, time) => changes.findLast((change) => change.time <= time)?.value.toLowerCase();

function agrees(cell, value, { width, type }) {
  // GTKWave fills what was not written with x.
  if (cell === null) return value === undefined || /^x+$|^nan$/.test(value);
  if (type === "real") return Number(cell).toPrecision(14) === Number(value).toPrecision(14);
  const isString = !/^[01xzuwlh-]+$/.test(value);
  return (isString ? cell.toLowerCase() : bitsOf(cell, width)) === value;
}

/** Those of a clock that is only ever 0 or 1. */
function edgesOf(changes) {
  const steps = [...new Map(changes.map(({ time, value }) => [time, value]))];
  return steps.filter(([, value], at) => value === "1" && steps[at - 1]?.[1] === "0").map(([time]) => time);
}

/** The first difference, if there is one. Each of `signals` has GTKWave's `changes`. */
export function sampleDifference(waveform, signals, unrecorded) {
  const names = signals.map(({ name }) => name);
  const isRecorded = (time) =>
    time >= (waveform.startTime ?? Infinity) &&
    time <= waveform.endTime &&
    !unrecorded.some(({ signal, from, to }) => !signal && from <= time && time <= (to ?? time));
  const differenceIn = ([, ...cells], time) => {
    compared.values += cells.length;
    const at = signals.findIndex(
      (signal, column) => !agrees(cells[column], valueAt(signal.changes, time), signal),
    );
    return at < 0
      ? undefined
      : `${names[at]} at ${time}: ${cells[at]}, not ${valueAt(signals[at].changes, time)}`;
  };

  const all = [...new Set<number>(signals.flatMap(({ changes }) => changes.map(({ time }) => time)))];
  const spread = all.filter((_, at) => at % Math.ceil(all.length / TIMES) === 0);
  for (const time of spread.flatMap((each) => (each > 0 ? [each - 1, each] : [each]))) {
    const [row] = sample(waveform, { signals: names, at: time }).rows;
    if (!row === isRecorded(time)) return `${row ? "a" : "no"} row at ${time}`;
    const difference = row && differenceIn(row, time);
    if (difference) return difference;
  }

  const [clock] = signals
    .filter(
      ({ width, type, changes }) =>
        width === 1 && !type && changes.every(({ value }) => /^[01]$/.test(value)),
    )
    .toSorted((a, b) => b.changes.length - a.changes.length);
  if (!clock) return undefined;
  const { rows, nextCursor } = sample(waveform, { signals: names, clock: clock.name, count: EDGES });
  const edges = edgesOf(clock.changes).filter((time) => isRecorded(time - 1) && isRecorded(time));
  if (String(rows.map(([time]) => time)) !== String(edges.slice(0, nextCursor ? rows.length : EDGES)))
    return `other edges of ${clock.name}`;
  return rows.map((row) => differenceIn(row, row[0] - 1)).find(Boolean);
}
