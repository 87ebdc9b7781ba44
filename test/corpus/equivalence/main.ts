// Compares public designs with faults and with rewrites of themselves: `npm run corpus:equivalence -- FOLDER`.
import { join } from "node:path";
import { parseArgs } from "node:util";
import { randomFor } from "../../faults/random.ts";
import { mutantsOf } from "../faults/mutations.ts";
import { readCommit } from "../lint/repository.ts";
import { compare, portsOf } from "./compare.ts";
import { DESIGNS } from "./designs.ts";
import { differ, poweredUp, randomBody, replayBody, simulate } from "./icarus.ts";
import { REWRITES, rewritten } from "./rewrites.ts";

const LEAST_PROVED = 27;
/** The faults that a netlist's usual preparation for a proof hides. */
const TIMING_FAULTS = [
  ["clock edge", /posedge(?= \w*clk)/g, () => "negedge"],
  ["initial value", /(?<=\breg\b[^;=\n]*= )\d+(?=;)/g, (value) => String(value ^ 1)],
  ["asynchronous reset", / or \w+edge \w+/g, () => ""],
];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: "string", default: "1" },
    faults: { type: "string", default: "100" },
    rewrites: { type: "string", default: "" },
  },
});
if (!positionals[0]) throw new Error("Name the folder that holds the clones, each as OWNER+NAME.");

function* faultsOf(files) {
  for (const [kind, pattern, change] of TIMING_FAULTS) {
    const left = Object.entries(files).flatMap(([path, text]) =>
      Array.from(text.matchAll(pattern), (match) => ({ path, text, match })),
    );
    const random = randomFor(kind, values.seed);
    for (let count = 0; count < (kind === "clock edge" ? 1 : 3) && left.length > 0; count++) {
      const [{ path, text, match }] = left.splice(random.below(left.length), 1);
      const [start, to] = [text.slice(0, match.index), change(match[0])];
      yield {
        kind,
        path,
        line: start.split("\n").length,
        from: match[0],
        to,
        source: start + to + text.slice(match.index + match[0].length),
      };
    }
  }
  yield* mutantsOf(files, Number(values.seed));
}

const chosen = REWRITES.filter(([name, what]) => new RegExp(values.rewrites).test(`${name} ${what}`));
const designs = {};
for (const [name, entry] of Object.entries(DESIGNS)) {
  if (values.faults === "0" && !chosen.some(([design]) => design === name)) continue;
  const clone = join(positionals[0], entry.repository.replace("/", "+"));
  const contents = readCommit(clone, entry.commit, (path) => entry.paths.includes(path));
  const files = Object.fromEntries(
    Object.entries(contents).map(([path, text]) => [
      path,
      text
        .toString()
        .replaceAll("\r", "")
        .replace(...(entry.edit ?? ["", ""])),
    ]),
  );
  const design = { ...entry, name, files, ports: await portsOf(files, entry), faults: faultsOf(files) };
  const body = randomBody(design);
  const good = simulate(files, design, body);
  if (!good) throw new Error(`Icarus does not run ${name}.`);
  designs[name] = { ...design, changes: (others) => differ(good, simulate(others, design, body) ?? good) };
}

const rewrites = { proved: 0, unclear: 0, refuted: 0 };
for (const [name, what, edits] of chosen) {
  const design = designs[name];
  const after = rewritten(design.files, edits);
  if (design.changes(after)) console.error(`${name}, ${what}: Icarus shows a difference`);
  const start = performance.now();
  const { passed, summary } = await compare(design.files, after, design);
  rewrites[passed === null ? "unclear" : passed ? "proved" : "refuted"]++;
  console.error(`${name}, ${what} (${Math.round(performance.now() - start)} ms): ${summary}`);
}

const faults = {};
const count = (kind, column) => {
  for (const row of [kind, "all"])
    (faults[row] ??= { faults: 0, refuted: 0, replayed: 0, poweredUp: 0, unclear: 0, proved: 0 })[column]++;
};
const all = Object.values(designs);
for (let turn = 0; (faults.all?.faults ?? 0) < Number(values.faults); turn++) {
  const design = all[turn % all.length];
  // Taking from the generator by hand keeps it open for this design's next turn.
  let fault, after;
  do {
    fault = design.faults.next().value;
    after = fault && { ...design.files, [fault.path]: fault.source };
  } while (fault && !design.changes(after));
  if (!fault) continue;
  const { passed, summary, vcd, failureTime } = await compare(design.files, after, design);
  const body = vcd && replayBody(design, vcd, failureTime);
  const shows = (edit) =>
    differ(simulate(edit(design.files), design, body), simulate(edit(after), design, body));
  count(fault.kind, "faults");
  count(fault.kind, passed === null ? "unclear" : passed ? "proved" : "refuted");
  if (vcd && shows((files) => files)) count(fault.kind, "replayed");
  // In Icarus one x in an operand makes a whole sum x, even the bits that do not depend on it.
  else if (vcd && ["'0", "'1"].every((value) => shows((files) => poweredUp(files, value))))
    count(fault.kind, "poweredUp");
  else console.error(`${design.name} ${fault.path}:${fault.line}, ${fault.from} to ${fault.to}: ${summary}`);
}
console.table({ rewrites });
console.table(faults);
process.exitCode = Number(faults.all?.proved > 0 || rewrites.refuted > 0 || rewrites.proved < LEAST_PROVED);
