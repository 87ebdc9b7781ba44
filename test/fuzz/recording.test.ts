// Testbenches that steer their dump at random, run by Icarus and compared with what they are known to do.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { artifact, runNative } from "../cli/runner/native-jobs.ts";
import { read } from "../waves/waveform-pages.ts";
import { fuzz, place } from "./fuzz.ts";

const SIGNALS = ["tb.n", "tb.level", "tb.e"];
const CODE = { n: "n++;", level: "level += 0.5;", e: "-> e;" };
const action = fc.constantFrom(..."n n n level level e e $dumpoff $dumpon $dumpon $dumpall".split(" "));

const scripts = fc.record({
  /** What happens at each time. */
  steps: fc.array(fc.array(action, { maxLength: 4 }), { minLength: 300, maxLength: 300 }),
  start: fc.nat(20),
  limit: fc.option(fc.noBias(fc.nat(6000)), { freq: 2 }),
});

function sourceOf({ steps, start, limit }) {
  const lines = steps.map((actions, time) => {
    const code = actions.map((each) => CODE[each] ?? `${each};`).join(" ");
    return `${time === start ? "$dumpvars(0, tb);" : ""} ${code} #1;`;
  });
  return `module tb; reg [15:0] n = 0; real level = 0; event e;
initial begin ${limit === null ? "" : `$dumplimit(${limit});`}\n${lines.join("\n")}\nend endmodule\n`;
}

/** The state at the end of each time step. */
function historyOf({ steps }) {
  let [n, level, isOn] = [0, 0, true];
  return steps.map((actions) => {
    const count = (name) => actions.filter((each) => each === name).length;
    const wasOn = isOn;
    isOn = (actions.findLast((each) => /dumpo/.test(each)) ?? (isOn ? "$dumpon" : "")) === "$dumpon";
    n += count("n");
    level += count("level") / 2;
    const stayedOn = wasOn && count("$dumpoff") === 0;
    return { "tb.n": n, "tb.level": level, "tb.e": count("e") > 0, stayedOn };
  });
}

/** What a reader of the pages takes a signal to be at a time. Undefined where they say that nothing is known. */
function shownAt({ changes, unrecorded }, signal, time) {
  const covers = (each) =>
    (each.signal ?? signal) === signal && each.from <= time && time <= (each.to ?? time);
  if (unrecorded.some(covers)) return undefined;
  const last = changes.findLast((each) => each.signal === signal && each.time <= time);
  if (signal === "tb.e") return last?.time === time;
  return Number(signal === "tb.n" ? `0b${last?.value}` : last?.value);
}

test("at every time, a waveform gives the simulation's own value or says that it has none", async () => {
  const property = fc.asyncProperty(scripts, place, place, async (script, cutAt, fromAt) => {
    const whole = artifact(await runNative("icarus", { "tb.sv": sourceOf(script) }), "waveform.vcd").text;
    const history = historyOf(script);
    const headerEnd = whole.indexOf("$enddefinitions") + 21;
    for (const vcd of [whole, whole.slice(0, headerEnd + (cutAt % (whole.length - headerEnd + 1)))]) {
      const wasCut = vcd !== whole;
      const { endTime, truncated } = read(vcd, {}, wasCut);
      expect(truncated).toBe(wasCut || whole.includes("Dump file limit"));
      for (const from of [0, fromAt % (endTime + 1)]) {
        const pages = read(vcd, { signals: SIGNALS, from, to: history.length }, wasCut);
        for (let time = from; time < history.length; time++) {
          const state = history[time];
          for (const signal of SIGNALS) {
            const shown = shownAt(pages, signal, time);
            const isRecorded = time > script.start && state.stayedOn && (!truncated || time < endTime);
            if (shown === undefined && !isRecorded) continue;
            expect([signal, time, shown]).toEqual([signal, time, state[signal]]);
          }
        }
      }
    }
  });
  await fuzz(5, property);
});
