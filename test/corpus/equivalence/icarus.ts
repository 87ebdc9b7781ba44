// Runs a design in Icarus Verilog, on random inputs or on those of a counterexample.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { randomFor } from "../../faults/random.ts";
import { iverilog, vvp } from "../../support/icarus.ts";

const STEPS = 6000;

/** Gives the lines that `body` has printed with `show`, or undefined if the design does not compile or end. */
export function simulate(files, { top, ports, parameters = {} }, body) {
  const all = Object.entries(ports);
  const outputs = all.filter(([, { direction }]) => direction !== "input").map(([name]) => name);
  const values = Object.entries<number>(parameters).map(([name, value]) => `.${name}(${value})`);
  // A clock that went from x to its first value would have an edge at time 0.
  const startOf = (name) => new RegExp(`(?<=\\b${name}) = (?:'b)?[01](?=;)`).exec(body)?.[0] ?? "";
  const bench = `\`timescale 1ns/1ns
    module bench;
      ${all.map(([name, { direction, bits }]) => `${direction === "input" ? "reg" : "wire"} [${bits.length - 1}:0] ${name}${startOf(name)};`).join(" ")}
      ${top} ${values.length > 0 ? `#(${values.join()})` : ""} dut(${all.map(([name]) => `.${name}(${name})`).join()});
      task show; $display("= %b", {${outputs.join()}}); endtask
      initial begin ${body} $finish; end
    endmodule\n`;
  const cwd = mkdtempSync(join(tmpdir(), "equivalence-"));
  try {
    writeFileSync(join(cwd, "all.v"), [bench, ...Object.values(files)].join("\n"));
    const run = (program, ...args) =>
      spawnSync(program, args, { cwd, encoding: "utf8", timeout: 10_000, killSignal: "SIGKILL" });
    const compiled = run(iverilog, "-g2012", "-s", "bench", "-o", "bench", "all.v");
    if (compiled.error?.code === "ENOENT") throw compiled.error;
    const ran = compiled.status === 0 ? run(vvp, "-n", "bench") : compiled;
    return ran.status === 0 ? ran.stdout.match(/(?<=^= ).*/gm) : undefined;
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

/** Gives a value at power-up, `'0` or `'1`, to each plain `reg` that has none. */
export const poweredUp = (files, value) =>
  Object.fromEntries(
    Object.entries(files).map(([path, text]) => [
      path,
      text.replaceAll(/(?<=^\s*reg\s+(?:\[[^\]]*\]\s*)?)\w+(?:\s*,\s*\w+)*(?=\s*;)/gm, (names) =>
        names.replaceAll(/\w+/g, `$& = ${value}`),
      ),
    ]),
  );

/** Whether any bit differs that is 0 or 1 in `before`. */
export const differ = (before, after) =>
  before.some(
    (line, at) =>
      line !== after[at] && line.split("").some((bit, place) => /[01]/.test(bit) && bit !== after[at][place]),
  );

/** Inputs change between clock edges. The reset comes after a few steps, and now and then again. */
export function randomBody({ ports, clocks, resets }) {
  const random = randomFor("stimulus", 1);
  const data = Object.entries(ports).filter(
    ([name, { direction }]) => direction === "input" && !clocks.includes(name) && !(name in resets),
  );
  const resetIf = (condition) =>
    Object.entries<number>(resets)
      .map(([name, level]) => `${name} = (${condition}) == ${level};`)
      .join(" ");
  // Small values and opcodes with few bits set are the ones that lead somewhere.
  const change = ([name]) =>
    `if ({$random} % (i % 2000 < 1000 ? ${2 + random.below(3)} : 40) == 0) ${name} = $random & ({$random} % 64 ? ${name === "prescale" ? 1 : "$random | $random & $random"} : ${name === "prescale" ? 3 : -1});`;
  return `${[...clocks, ...data.map(([name]) => name)].map((name) => `${name} = 0;`).join(" ")} ${resetIf(0)}
    for (int i = 0; i < ${STEPS}; i++) begin
      #1 show; ${data.map(change).join("\n")} ${resetIf("i % 2500 >= 6 && i % 2500 < 12")}
      #1 show; ${clocks.map((name, at) => `${at === 0 ? "" : "if ($random & 1)"} ${name} = !${name};`).join(" ")}
    end`;
}

/** Applies the inputs in a counterexample's VCD, clocks first, and shows the outputs just after `time`. */
export function replayBody({ top, ports, clocks }, vcd, time) {
  const [names, scopes, statements] = [new Map(), [], []];
  let now = 0;
  for (const line of vcd.split("\n")) {
    const words = line.split(" ");
    if (words[0] === "$scope") scopes.push(words[2]);
    else if (words[0] === "$upscope") scopes.pop();
    else if (words[0] === "$var" && scopes.join() === top && ports[words[4]]?.direction === "input")
      names.set(words[3], words[4]);
    else if (line.startsWith("#")) {
      if (Number(line.slice(1)) > time) break;
      statements.push(`#${line.slice(1) - now};`);
      now = Number(line.slice(1));
    } else {
      const [, value, code] = /^b(\S+) (\S+)$/.exec(line) ?? /^([01xz])(\S+)$/.exec(line) ?? [];
      const name = names.get(code);
      if (name) statements.push(`${name} ${clocks.includes(name) ? "=" : "<="} 'b${value};`);
    }
  }
  return `${statements.join("\n")} #1 show;`;
}
