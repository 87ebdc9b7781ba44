// Icarus computes generated expressions, and a replay of each on the recorded inputs must give the same bits.
import { expect, test } from "vitest";
import { complete } from "../../../shared/base/pacer.ts";
import { explain } from "../../../shared/waves/causes/explain.ts";
import { directoryOf } from "../../../shared/waves/causes/pairs.ts";
import { Run } from "../../../shared/waves/causes/run.ts";
import { randomFor } from "../../faults/random.ts";
import { simulated } from "./runs.ts";

const [EXPRESSIONS, ROUNDS] = [200, 6];
const INPUTS = { a: "[7:0]", b: "signed [7:0]", c: "[0:3]", d: "signed [4:0]", e: "[69:0]", f: "[2:0]" };
const LEAVES = [
  ...Object.keys(INPUTS),
  "P",
  "N",
  "4'd9",
  "-3'sd2",
  "5",
  "a[f]",
  "c[f]",
  "c[1:2]",
  "e[f +: 5]",
  "a[f -: 3]",
  "half(b)",
];
const BINARY = "+ - * / % & | ^ ~^ && || == != === !== < <= > >= << >> >>>".split(" ");
const UNARY = "- ~ ! & | ^ ~& ~| ~^".split(" ");

function expression(random, depth) {
  if (depth === 0) return random.pick(LEAVES);
  const next = () => `(${expression(random, random.below(depth))})`;
  const sized = () => random.pick(["a", "b", "c", "d", "f"]);
  return random.pick([
    ...Array(5).fill(() => `${next()} ${random.pick(BINARY)} ${next()}`),
    () => random.pick(UNARY) + next(),
    // Where both sides are z, Icarus keeps the z that the standard makes x.
    () => `${next()} ? ~${next()} : ${next()}`,
    () => `{${sized()}, {2{${sized()} ${random.pick(BINARY)} ${sized()}}}}`,
    () => random.pick(["$signed", "$unsigned"]) + next(),
  ])();
}

test("replays agree with Icarus on generated expressions", async () => {
  const random = randomFor("expressions", 18);
  const texts = Array.from({ length: EXPRESSIONS }, () => expression(random, 3));
  const bits = (round) =>
    Array.from({ length: 70 }, () => random.pick(Array.from(round % 3 === 2 ? "0001111xz" : "01"))).join("");
  const rounds = Array.from(
    { length: ROUNDS },
    (_, round) =>
      `${Object.keys(INPUTS)
        .map((name) => `${name} = 70'b${bits(round)};`)
        .join(" ")} #1 clk = 1; #1 clk = 0;`,
  );
  const job = await simulated({
    "tb.v": `module tb;
      parameter P = 6'h2a; parameter signed [5:0] N = -7;
      reg clk = 0;
      function signed [5:0] half(input signed [9:0] whole); half = whole >>> 1; endfunction
      ${Object.entries(INPUTS)
        .map(([name, type]) => `reg ${type} ${name};`)
        .join(" ")}
      ${texts.map((text, at) => `reg [${random.pick([0, 6, 15, 79])}:0] y${at}; always @(posedge clk) y${at} <= ${text};`).join("\n")}
      initial begin $dumpvars(0, tb); ${rounds.join("\n")} end
    endmodule`,
  });
  const run = complete(Run.of(job, complete(directoryOf(job.waveform))));
  const wrong = [];
  for (const [at, text] of texts.entries()) {
    for (let time = 1; time < 2 * ROUNDS; time += 2) {
      const word = run.place(`tb.y${at}`);
      const { value } = run.change(word, time);
      const { replays } = complete(
        explain(run, { ...word, offset: 0, bits: "?".repeat(value.length) }, time),
      );
      const replayed = replays[0].writes.at(-1).bits;
      if (replayed !== value) wrong.push({ text, time, value, replayed });
    }
  }
  expect(wrong.slice(0, 6)).toEqual([]);
});
