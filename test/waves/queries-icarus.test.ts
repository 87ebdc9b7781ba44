// The testbench prints what it sees, and the queries must read the same from its dump.
import { expect, test } from "vitest";
import { artifact, runNative } from "../cli/runner/native-jobs.ts";
import { find, open, sample } from "./queries.ts";

const CONDITIONS = [
  "valid && data[3:0] > 4'd9",
  "!(data[1:0] == 2'b10) || !valid",
  "data[7] === 1'bz",
  "up[0:1] != data[5:4]",
  "(data[3:0] + up) >> 1 >= 12",
  "$signed(up) < -2",
];

const SOURCE = `module tb;
  reg clk, valid; reg [7:0] data; reg [0:3] up; integer seed = 18;
  function automatic draw(input integer number);
    draw = number % 23 == 0 ? 1'bx : number % 19 == 0 ? 1'bz : number[9];
  endfunction
  initial begin
    $dumpvars(0, tb);
    repeat (400) #5 clk = draw($random(seed));
    #5 $finish;
  end
  always @(posedge clk) begin
    $display("edge %0t %b %b %b", $time, valid, data, up);
    ${CONDITIONS.map((when, at) => `if (${when}) $display("when${at} %0t", $time);`).join("\n")}
    valid <= draw($random(seed));
    for (int i = 0; i < 8; i++) data[i] <= draw($random(seed));
    for (int i = 0; i < 4; i++) up[i] <= draw($random(seed));
    $strobe("after %0t %b %b %b", $time, valid, data, up);
  end
endmodule
`;

test("samples and searches agree with what Icarus prints", async () => {
  const result = await runNative("icarus", { "tb.sv": SOURCE });
  const waveform = open(artifact(result, "waveform.vcd").text);
  const lines = artifact(result, "simulation.log").text.split("\n");
  const printed = (word) =>
    lines
      .map((line) => line.split(" "))
      .filter(([first]) => first === word)
      .map(([, time, ...values]) => [Number(time), ...values.join("").split("")]);
  const bits = (name, indexes) => indexes.split("").map((index) => `${name}[${index}]`);
  const signals = ["valid", ...bits("data", "76543210"), ...bits("up", "0123")];

  expect(printed("edge").length).toBeGreaterThan(100);
  expect(sample(waveform, { signals, clock: "clk", count: 400 }).rows).toEqual(printed("edge"));
  for (const row of printed("after")) expect(sample(waveform, { signals, at: row[0] }).rows).toEqual([row]);
  for (const [at, when] of CONDITIONS.entries()) {
    expect(printed(`when${at}`)).not.toEqual([]);
    expect(find(waveform, { when, clock: "clk", limit: 500 }).times).toEqual(printed(`when${at}`).flat());
  }
});
