// Twenty testbenches that check what they simulate, the same on every run. Each has a design of its own.

const STEPS = [
  "(x + k) ^ {x[6:0], x[31:7]}",
  "x[0] ? x - k : ~x ^ k",
  "{x[18:0], x[31:19]} + (x & k)",
  "x ^ (x >> 3) ^ k",
];

const constant = (index, stage) => `32'd${Math.imul(index * 997 + stage + 1, 2_654_435_761) >>> 0}`;

/** A pipeline of registers, and a testbench that compares each of its results with a function's. */
function pipeline(index, stages, cycles) {
  const name = `mixer${index}`;
  const each = (line) => Array.from({ length: stages }, (_, stage) => line(stage)).join("\n");
  const step = (stage) => STEPS[(index + stage) % STEPS.length].replace(/\bk\b/g, constant(index, stage));
  const design = `${each(
    (stage) => `module ${name}_stage${stage} (input clk, input [31:0] x, output reg [31:0] y);
  always @(posedge clk) y <= ${step(stage)};
endmodule`,
  )}
module ${name} (input clk, input [31:0] in, output [31:0] out);
  wire [31:0] w0 = in;
${each((stage) => `  wire [31:0] w${stage + 1};\n  ${name}_stage${stage} s${stage} (clk, w${stage}, w${stage + 1});`)}
  assign out = w${stages};
endmodule
`;
  const testbench = `module ${name}_tb;
  reg clk = 0;
  reg [31:0] in = 1, expected [0:${stages - 1}];
  wire [31:0] out;
  integer cycle, wrong = 0;
  ${name} dut (clk, in, out);
  function [31:0] model(input [31:0] value);
    reg [31:0] x;
    begin
      x = value;
${each((stage) => `      x = ${step(stage)};`)}
      model = x;
    end
  endfunction
  initial begin
    if ($value$plusargs("seed=%d", in)) $display("seed %0d", in);
    for (cycle = 0; cycle < ${cycles}; cycle = cycle + 1) begin
      if (cycle >= ${stages} && out !== expected[cycle % ${stages}]) wrong = wrong + 1;
      in = in * 1664525 + 1013904223;
      expected[cycle % ${stages}] = model(in);
      #5 clk = 1;
      #5 clk = 0;
    end
    if (wrong == 0) $display("All tests passed");
    else $display("FAIL: %0d mismatches", wrong);
    $finish;
  end
endmodule
`;
  return [
    [`rtl/${name}.v`, design],
    [`tb/${name}_tb.v`, testbench],
  ];
}

/** Pairs of a path and its text. The work rises evenly on a logarithmic scale, a hundredfold: most tests are short. */
export function generatedTestbenches() {
  return Array.from({ length: 20 }, (_, index) => {
    const stages = 8 + index * index;
    return pipeline(index, stages, stages + Math.round((12_000 * 100 ** (index / 19)) / stages));
  }).flat();
}
