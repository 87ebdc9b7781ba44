// Reads each VCD in a folder with GTKWave's converters and with Bondpad: `npm run corpus:waves -- FOLDER`.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { CallError } from "../../../shared/base/errors.ts";
import { complete } from "../../../shared/base/pacer.ts";
import { Cursor } from "../../../shared/call/paging.ts";
import { waveformOf } from "../../../shared/waves/waveform-of.ts";
import { readWaveform } from "../../../shared/waves/waveform-page.ts";
import { compared, sampleDifference } from "./samples.ts";

const MAX_SIGNALS = 50;
/** Public files that the two are known to read differently. */
const EXPLAINED = {
  "VCD_file_with_errors.vcd": "It ends within a declaration, which GTKWave counts.",
  "issue18.vcd": "GTKWave drops a bit that a space parts from its code.",
  "vcd_extensions.vcd": "GTKWave drops a port's binary values.",
  "fractional_time_stamp.vcd": "GTKWave rounds #3.2 down, where Bondpad stops and says so.",
  "migen_original.vcd": "GTKWave reads no values without $enddefinitions.",
  "CGRA.vcd": "GTKWave takes the 0b of b0b101 for two bits.",
  "picorv32.vcd": "GTKWave drops the parameters' values that come before the first time.",
};
const [folder] = process.argv.slice(2);
const scratch = mkdtempSync(join(tmpdir(), "bondpad-waves-"));

/** Through FST and back, which gives one change a line, at full width. Undefined if GTKWave refuses the file. */
function byGtkwave(path) {
  const fst = join(scratch, "wave.fst");
  rmSync(fst, { force: true });
  const { error } = spawnSync("vcd2fst", [path, fst]);
  if (error) throw new Error("vcd2fst did not run. Install Debian's gtkwave.", { cause: error });
  const { status, stdout } = spawnSync("fst2vcd", [fst], { encoding: "latin1", maxBuffer: 2 ** 28 });
  if (status !== 0) return undefined;
  const [header, body] = stdout.split("$enddefinitions $end\n");
  const codes = Array.from(header.matchAll(/^\$var \S+ \d+ (\S+)/gm), ([, code]) => code);
  const changes = new Map(codes.map((code) => [code, []]));
  let time = 0;
  for (const line of body.replaceAll(/^\$dumpoff[^]*?(?=^\$dumpon|$(?!\n))/gm, "").split("\n")) {
    if (line.startsWith("#")) time = Number(line.slice(1));
    const [, value, code] = /^[brs](\S*) (\S+)$/.exec(line) ?? /^([^#$])(\S+)$/.exec(line) ?? [];
    changes.get(code)?.push({ time, value });
  }
  return codes.map((code) => changes.get(code));
}

function pagesOf(waveform, request) {
  const pages = [];
  do {
    const cursor = new Cursor("secret", {}, { cursor: pages.at(-1)?.nextCursor });
    pages.push(complete(readWaveform(waveform, request, cursor)));
  } while (pages.at(-1).nextCursor);
  return pages;
}

/** The value at the end of each time step, where it is new. GTKWave fills what was not written with x. */
function settled(changes, { type }, until) {
  const normal = (value) => (type === "real" ? Number(value).toPrecision(14) : value.toLowerCase());
  const steps = [...new Map(changes.map(({ time, value }) => [time, normal(value)]))];
  const news = steps.filter(([time, value], at) => time < until && value !== steps[at - 1]?.[1]);
  return /^x+$|^NaN$/.test(news[0]?.[1]) ? news.slice(1) : news;
}

function compare(path) {
  const [expected, waveform] = [
    byGtkwave(path),
    complete(waveformOf(readFileSync(path), false, { compresses: true })),
  ];
  const listing = pagesOf(waveform, {});
  const all = listing.flatMap((page) => page.signals);
  if (!expected) return ["GTKWave refuses it", listing[0].note];
  if (all.length !== expected.length) return ["DIFFERS", `${all.length} signals, not ${expected.length}`];
  const byName = Map.groupBy(all, ({ name }) => name);
  // Strings and events have no bits, and a name that stands twice picks no one signal.
  const usable = all.filter(
    ({ name, width, type }) => width > 0 && type !== "event" && byName.get(name).length === 1,
  );
  const chosen = usable.filter((_, at) => at % Math.ceil(usable.length / MAX_SIGNALS) === 0);
  if (chosen.length === 0) return ["no bits to compare"];
  const pages = pagesOf(waveform, { signals: chosen.map(({ name }) => name) });
  const stop = pages.flatMap((page) => page.unrecorded).find(({ signal, to }) => !signal && to === null);
  const actual = Map.groupBy(
    pages.flatMap((page) => page.changes),
    ({ signal }) => signal,
  );
  for (const signal of chosen) {
    const sides = [actual.get(signal.name) ?? [], expected[all.indexOf(signal)]];
    const [ours, theirs] = sides.map((changes) => settled(changes, signal, stop?.from ?? Infinity));
    if (isDeepStrictEqual(ours, theirs)) continue;
    const at = [...theirs, undefined].findIndex((step, index) => !isDeepStrictEqual(step, ours[index]));
    return ["DIFFERS", `${signal.name}: ${String(ours[at])}, not ${String(theirs[at])}`];
  }
  const withChanges = chosen.map((signal) => ({ ...signal, changes: expected[all.indexOf(signal)] }));
  const difference = sampleDifference(
    waveform,
    withChanges,
    pages.flatMap((page) => page.unrecorded),
  );
  if (difference) return ["DIFFERS", `waves.sample has ${difference}`];
  return stop ? ["same until a stop that it reports", pages.at(-1).note] : ["same"];
}

const counts = {};
for (const name of readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((each) =>
  each.endsWith(".vcd"),
)) {
  let verdict, detail;
  try {
    [verdict, detail] = compare(join(folder, name));
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
    [verdict, detail] = ["Bondpad refuses it", error.message];
  }
  const reason = EXPLAINED[basename(name)];
  if (verdict === "DIFFERS" && reason) [verdict, detail] = ["differs for a known reason", reason];
  if (verdict !== "same") console.error(`${name}: ${verdict}. ${detail ?? ""}`);
  counts[verdict] = (counts[verdict] ?? 0) + 1;
}
rmSync(scratch, { recursive: true });
console.table(counts);
console.log(`waves.sample gave ${compared.values} of the compared values.`);
process.exitCode = counts.same && !counts.DIFFERS ? 0 : 1;
