import { expect, test } from "vitest";
import { replay } from "../../../../cli/runner/engines/yosys/model/run.ts";
import { randomProperty, randomTrace } from "./meanings.ts";
import { bitsOf, inIcarus, modelOf, prove, runWith, seeded } from "./support.ts";

test("random properties fail in just the cycles that the standard's definitions give", async () => {
  const below = seeded(2024);
  const properties = Array.from({ length: 300 }, () => randomProperty(below));
  const body = properties.map(({ text }) => `assert property (${text});`).join("\n");
  const { circuit, checks } = await modelOf(`module top(input clk, rst, a, b, c);\n${body}\nendmodule`);
  expect(checks.unsupported).toEqual([]);
  const goals = checks.assertions.map(({ goal }) => goal);
  let count = 0;
  for (let round = 0; round < 6; round++) {
    const trace = randomTrace(below, 24);
    const rows = Array.from(replay(circuit.graph, runWith(circuit, trace), goals), (valueOf) =>
      goals.map(valueOf),
    );
    for (const [index, { text, failures }] of properties.entries()) {
      const found = rows.flatMap((row, step) => (row[index] ? [step] : []));
      expect([text, found]).toEqual([text, failures(trace)]);
      count += found.length;
    }
  }
  expect(count).toBeGreaterThan(3000);
});

test("operators, selects and memories give what Icarus gives, wherever that is not x", async () => {
  const operators = "+ - * / % ** & | ^ ~^ << >> <<< >>> < <= > >= == != === && ||".split(" ");
  const pairs = [
    ["a", "b"],
    ["s", "t"],
    ["s", "b"],
    ["t", "s"],
    ["a", "t"],
  ];
  const expressions = [
    ...operators.flatMap((operator) =>
      // The model leaves a negative power open.
      pairs.filter(([, y]) => operator !== "**" || y === "b").map(([x, y]) => `${x} ${operator} ${y}`),
    ),
    ..."- ~ ! & | ^ ~^ ~& ~|".split(" ").flatMap((operator) => [`${operator}a`, `${operator}s`]),
    ..."a[b], a[b +: 2], a[b -: 3], a[t], a[t +: 3], b[0] ? s : t, m[b], r, c, l".split(", "),
  ];
  const design = `module top(input clk, input [6:0] a, input [2:0] b, input signed [5:0] s, input signed [2:0] t);
    reg [6:0] m [2:6]; reg [7:0] r = 0; reg [6:0] c, l;
    initial m[3] = 9;
    always @(posedge clk) begin m[t[2:0]] <= a; if (a[0]) m[b][2:1] <= s; r[b] <= a[0]; r[t[1:0] +: 2] <= s; end
    always @* casez (b) 0: c = a; 1, 2: c = s; 3'b1?1: c = t; default: c = 5; endcase
    always @(posedge clk or posedge t[0]) if (t[0]) l <= 3; else l <= l + a;
    ${expressions.map((each, at) => `wire [8:0] y${at} = ${each};`).join("\n")}
    endmodule`;
  const below = seeded(7);
  const rows = Array.from({ length: 200 }, () => ({ a: below(128), b: below(8), s: below(64), t: below(8) }));
  const outputs = expressions.map((_, at) => `dut.y${at}`).join(', " ", ');
  const printed =
    inIcarus(`${design} module tb; reg clk = 0; reg [6:0] a; reg [2:0] b, t; reg [5:0] s; top dut(.*);
    task step; begin #1 $displayb(${outputs}); clk = 1; #1 clk = 0; end endtask
    initial begin ${rows.map(({ a, b, s, t }) => `a = ${a}; b = ${b}; s = ${s}; t = ${t}; step;`).join("\n")} end endmodule`);
  const lines = printed.trim().split("\n");
  expect(lines).toHaveLength(rows.length);

  const { circuit } = await modelOf(design);
  const words = expressions.map((_, at) => bitsOf(circuit, `y${at}`).toReversed());
  const wrong = new Set();
  for (const valueOf of replay(circuit.graph, runWith(circuit, rows), words.flat()))
    for (const [at, expected] of lines.shift().split(" ").entries())
      if (!new RegExp(expected.replaceAll("x", ".")).test(words[at].map(valueOf).join("")))
        wrong.add(expressions[at]);
  expect([...wrong]).toEqual([]);
});

/** A testbench that sets the top's inputs as a waveform has them. The clock changes first, as in a real design. */
function benchFor(vcd, inputs) {
  const variables = [...vcd.matchAll(/\$var wire (\d+) (\S+) (\S+)/g)].filter(([, , , name]) =>
    inputs.includes(name),
  );
  const names = new Map(variables.map(([, , code, name]) => [code, name]));
  const changes = [...vcd.matchAll(/^(?:#(\d+)|b?([01]+) ?(n\w+))$/gm)].map(([, time, value, code]) => {
    if (time) return `#(${time} - $time);`;
    return names.has(code)
      ? `${names.get(code)} ${/clk/.test(names.get(code)) ? "=" : "<="} 'b${value};`
      : "";
  });
  const declarations = variables.map(([, width, , name]) => `reg [${width - 1}:0] ${name} = 0;`).join(" ");
  return `module tb; ${declarations} top dut(.*); initial begin ${changes.join(" ")} end endmodule`;
}

test.each([
  [
    "a memory under a counter",
    ["clk", "push", "data"],
    `module top(input clk, push, input [3:0] data); reg [3:0] m [0:3]; reg [2:0] n = 0;
    always @(posedge clk) if (push) begin m[n[1:0]] <= data; n <= n + 1; end
    always @(posedge clk) if (n == 5) assert (m[0] + m[2] != 4'd11 || m[1] != 7); endmodule`,
  ],
  [
    "an asynchronous reset",
    ["clk", "rst", "up"],
    `module top(input clk, rst, up); reg [2:0] n = 0, last = 0;
    always @(posedge clk or posedge rst) if (rst) n <= 0; else n <= n + up;
    always @(posedge clk) begin last <= n; assert (last != 3 || n != 0); end endmodule`,
  ],
  [
    "two clocks",
    ["clka", "clkb"],
    `module top(input clka, clkb); reg [1:0] n = 0, seen = 0, older = 0;
    always @(posedge clka) n <= n + 1;
    always @(posedge clkb) begin seen <= n; older <= seen; assert (seen != older + 2); end endmodule`,
  ],
])("the counterexample for %s fails in Icarus too, at that edge", async (_, inputs, design) => {
  const { passed, artifacts, failureTime, properties } = await prove(design);
  expect(passed).toBe(false);
  const printed = inIcarus(`${design}\n${benchFor(artifacts[0].bytes.toString(), inputs)}`);
  const [, line, time] = /ERROR: all\.sv:(\d+).*\s+Time: (\d+)/.exec(printed) ?? [];
  expect([Number(line), Number(time)]).toEqual([properties[0].line, failureTime + 1]);
});
