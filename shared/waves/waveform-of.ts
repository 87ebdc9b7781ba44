import { Buffer } from "node:buffer";
import type { Work } from "../base/pacer.ts";
import { recordingOf, type Unrecorded } from "./recording.ts";
import { readChanges, VcdHeader } from "./vcd.ts";
import { entryFor } from "./waveform-entries.ts";
import type { Change, Signal, Waveform } from "./waveform.ts";

/** Reads a VCD that is in memory. `wasCut` says that it is only the first part of what the simulator wrote. */
export function* waveformOf(file: Uint8Array, wasCut = false): Work<Waveform> {
  const header = new VcdHeader(file);
  const variables = [...header.variables()];
  const nets = new Map(
    [...Map.groupBy(variables, ({ code }) => code).keys()].map((code, net) => [code, net]),
  );
  const byCode = new Map(variables.map((variable) => [variable.code, variable]));
  const signals: Signal[] = variables.map(({ code, ...rest }) => ({ ...rest, net: nets.get(code) ?? 0 }));
  const { vcd, start, endTime, stop } = recordingOf(file, header.end, wasCut);
  const tracks = Array.from(nets, (): Change[] => []);
  const gaps: Unrecorded[] = [];
  for (const item of start ? readChanges(vcd, nets, { offset: header.end, time: start.time }, endTime) : []) {
    if (!item) yield;
    else if ("resumes" in item) {
      const why = item.isUnreadable ? "unreadable" : "dump_off";
      gaps.push({ from: item.time, to: item.resumes === null ? null : item.resumes - 1, why });
    } else {
      const [variable, track] = [byCode.get(item.code), tracks[nets.get(item.code) ?? 0]];
      if (!variable || !track || (variable.type === "event" && item.restatedBy)) continue;
      const value = (/^[rs]/i.test(item.value) ? "=" : "") + entryFor(variable, item.time, item.value).value;
      if (track.at(-1)?.time === item.time) track.pop();
      if (variable.type === "event" || track.at(-1)?.value !== value) track.push({ time: item.time, value });
    }
  }
  const gapsIn = (from: number, to: number) =>
    gaps.filter((gap) => gap.from <= to && (gap.to ?? from) >= from);
  return {
    timescale: header.timescale,
    startTime: start?.time ?? null,
    endTime,
    stop,
    hasAllSignals: header.isWhole,
    signals: () => signals,
    gaps: gapsIn,
    *valueAt(net, time) {
      yield;
      if (time > endTime || gapsIn(time, time).length > 0) return undefined;
      return tracks[net]?.findLast((change) => change.time <= time);
    },
    changes: (net, from, to) => (tracks[net] ?? []).filter(({ time }) => time >= from && time <= to).values(),
    slices: (from, to) =>
      start && from <= endTime && to >= start.time ? [{ from: start.time, to: endTime }] : [],
    activity: (net) => ({
      count: tracks[net]?.length ?? 0,
      bytes: Buffer.from(JSON.stringify(tracks[net] ?? [])),
    }),
  };
}
