// Judges a made-up log of the given kind and MB, as a runner would, and prints the time and the peak memory.
import assert from "node:assert/strict";
import { simulator as icarus } from "../../../cli/runner/engines/icarus/index.ts";
import { LineSplitter } from "../../../cli/runner/engines/common/line-splitter.ts";
import { Log } from "../../../cli/runner/engines/common/log.ts";
import { Transcript } from "../../../cli/runner/engines/simulators/transcript.ts";

const trace = (at) =>
  `[${at * 10}] pc=${at.toString(16)} insn=00a58593 rd=x11 wdata=${(at * 7919).toString(16)}\n`;
const report = (at) => `[${at * 10}] check ${at} of the parity error flag: PASS, 0 mismatches so far`;
const KINDS = {
  trace: (at) => (at % 100 === 0 ? `${report(at)}\n` : trace(at)),
  reports: (at) => `${report(at)}\n`,
  unbroken: (at) => `test ${at} ok, no errors. `,
};

const [kind, megabytes] = process.argv.slice(2);
const chunk = Buffer.from(Array.from({ length: 1000 }, (_, at) => KINDS[kind](at)).join(""));
const log = new Log("simulation.log");
const transcript = new Transcript({ plan: {}, files: new Map() }, icarus, {
  withoutPath: (text) => text,
  diagnose: (line) => icarus.diagnose(line.slice(0, 3000), true),
  log,
  isFromDesign: () => false,
  onUnopened() {},
});
const lines = new LineSplitter((line) => transcript.read(line));

const start = performance.now();
for (let bytes = 0; bytes < Number(megabytes) * 1e6; bytes += chunk.length) lines.write(chunk);
assert.equal(transcript.judge.failure, undefined);
lines.write(Buffer.from("\nthe last check failed"));
lines.end();
assert.equal(transcript.judge.verdict("finished").summary, 'Failed: "the last check failed"');
console.log(JSON.stringify({ ms: performance.now() - start, mib: process.resourceUsage().maxRSS / 1024 }));
