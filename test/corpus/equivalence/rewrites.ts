// Rewrites that keep behaviour. Each edit is a pattern and its replacement, on the sources without their comments.
const renamed = (names) => Object.entries(names).map(([from, to]) => [new RegExp(`\\b${from}\\b`, "g"), to]);
const block = (label) => new RegExp(`always @\\(posedge clk\\) begin : ${label}[^]*?\\nend\\b`);
const added = (module) => [/endmodule/, `endmodule\n${module}\n`];

/** The design, what is done, and the edits. */
export const REWRITES: [string, string, unknown[]][] = [
  [
    "uart",
    "rename every register",
    renamed({
      txd_reg: "line",
      data_to_send: "shifter",
      cycle_counter: "baud",
      bit_counter: "sent",
      fsm_state: "phase",
    }),
  ],
  [
    "uart",
    "an if chain becomes a case",
    [
      [
        block("p_txd_reg"),
        `always @(posedge clk)
    if (!resetn) txd_reg <= 1;
    else case (fsm_state) FSM_IDLE, FSM_STOP: txd_reg <= 1; FSM_START: txd_reg <= 0; FSM_SEND: txd_reg <= data_to_send[0]; endcase`,
      ],
    ],
  ],
  [
    "uart",
    "one-hot states",
    [
      [/reg \[2:0\] /g, "reg [3:0] "],
      ...["IDLE", "START", "SEND", "STOP"].map((name, at) => [
        new RegExp(`(localparam FSM_${name})\\s*= \\d`),
        `$1 = ${1 << at}`,
      ]),
    ],
  ],
  ["uart", "drop a state bit that is never set", [[/reg \[2:0\] /g, "reg [1:0] "]]],
  [
    "uart",
    "a loop becomes a shift",
    [[/for \( i[^]*?\bend\b/, "data_to_send[PAYLOAD_BITS-2:0] <= data_to_send >> 1;"]],
  ],
  [
    "uart",
    "move a counter into a submodule",
    [
      [/reg (\S+) cycle_counter/, "wire $1 cycle_counter"],
      [
        block("p_cycle_counter"),
        "ticker #(COUNT_REG_LEN) baud(clk, !resetn || next_bit, fsm_state >= FSM_START && fsm_state <= FSM_STOP, cycle_counter);",
      ],
      added(
        "module ticker #(parameter N = 1)(input clk, clear, run, output reg [N-1:0] n); always @(posedge clk) n <= clear ? 0 : n + run; endmodule",
      ),
    ],
  ],
  [
    "uart",
    "register an output a stage earlier",
    [
      [
        /assign uart_tx_busy[^;]*;/,
        "reg busy; always @(posedge clk) busy <= resetn && n_fsm_state != FSM_IDLE; assign uart_tx_busy = busy;",
      ],
    ],
  ],

  [
    "axisUart",
    "rename every register",
    renamed({
      s_axis_tready_reg: "ready_q",
      txd_reg: "txd_q",
      busy_reg: "busy_q",
      data_reg: "shift_q",
      prescale_reg: "wait_q",
      bit_cnt: "left_q",
    }),
  ],
  [
    "axisUart",
    "extract a wire",
    [
      [/\(prescale << 3\)/g, "period"],
      [/always @/, "wire [18:0] period = {prescale, 3'b0};\nalways @"],
    ],
  ],
  [
    "axisUart",
    "simpler comparisons",
    [
      [/prescale_reg > 0/, "|prescale_reg"],
      [/bit_cnt > 1/, "|bit_cnt[3:1]"],
      [/else if \(bit_cnt == 1\)/, "else"],
    ],
  ],
  [
    "axisUart",
    "store a flag inverted",
    [
      [/reg busy_reg = 0/, "reg idle = 1"],
      [/busy_reg <= /g, "idle <= !"],
      [/= busy_reg/, "= !idle"],
    ],
  ],
  [
    "axisUart",
    "split a register into its own block",
    [
      [/busy_reg <= \d;/g, ""],
      [
        /endmodule/,
        "always @(posedge clk) if (rst) busy_reg <= 0; else if (!prescale_reg && !bit_cnt) busy_reg <= s_axis_tvalid;\nendmodule",
      ],
    ],
  ],

  [
    "fifo",
    "rename the memory and the instances",
    [...renamed({ mem: "ram", wbin: "write_count" }), [/\b(sync_r2w|wptr_full|fifomem) \(/g, "u_$1 ("]],
  ],
  [
    "fifo",
    "De Morgan",
    [
      [/wclken && !wfull/, "!(!wclken || wfull)"],
      [/winc & ~wfull/, "!(~winc | wfull)"],
    ],
  ],
  [
    "fifo",
    "extract a function",
    [
      [
        /assign wgraynext = [^;]*;/,
        "function [ADDRSIZE:0] gray(input [ADDRSIZE:0] n); gray = n ^ n[ADDRSIZE:1]; endfunction\nassign wgraynext = gray(wbinnext);",
      ],
      [/assign wgraynextp1 = [^;]*;/, "assign wgraynextp1 = gray(wbinnext + 1);"],
    ],
  ],
  [
    "fifo",
    "move logic to the parent",
    [
      [/wclken && !wfull/, "wclken"],
      [/\.wclken\s*\(winc\)/, ".wclken(winc & ~wfull)"],
    ],
  ],
  [
    "fifo",
    "merge two blocks",
    [
      [/always @\(posedge wclk[^;]*\{wbin, wptr\} <= 0;[^;]*;\s*end/, ""],
      [/awfull <= 1'b0;/, "$& wbin <= 0; wptr <= 0;"],
      [/awfull <= awfull_val;/, "$& wbin <= wbinnext; wptr <= wgraynext;"],
    ],
  ],

  [
    "receiver",
    "one-hot states",
    [
      [/reg \[1:0\] state/, "reg [2:0] state"],
      [/2'b10/, "3'b100"],
      [/2'b01/, "3'b010"],
      [/2'b00/, "3'b001"],
    ],
  ],
  [
    "receiver",
    "a case becomes an if chain",
    [
      [/case \(state\)\s*(\w+):/, "if (state == $1)"],
      [/(RX_STATE_\w+): begin/g, "else if (state == $1) begin"],
      [/default:/, "else"],
      [/endcase/, ""],
    ],
  ],
  [
    "receiver",
    "De Morgan and bit tests",
    [
      [/!rx \|\| sample != 0/, "!(rx && sample == 0)"],
      [/sample >= 8/, "sample[3]"],
      [/sample == 15/g, "&sample"],
    ],
  ],
  [
    "receiver",
    "an indexed write becomes a shift",
    [[/scratch\[bitpos\[2:0\]\] <= rx/, "scratch <= {rx, scratch[7:1]}"]],
  ],

  [
    "mixer",
    "rename instances and registers",
    [
      [/\b(debounce|encoder|pwm)(\d\w*)\(/g, "u$2_$1("],
      ...renamed({ button_hist: "history", count: "ramp", old_a: "a_q", old_b: "b_q" }),
    ],
  ],
  [
    "mixer",
    "a case becomes wires and an if",
    [
      [
        /case \(\{[^]*?endcase/,
        "if (up) value <= value + INCREMENT; else if (down) value <= value - INCREMENT;",
      ],
      [
        /reg old_b;/,
        "$&\nwire up = a != old_a && b == old_b && a != b, down = b != old_b && a == old_a && a != b;",
      ],
    ],
  ],
  [
    "mixer",
    "reductions for comparisons",
    [
      [/button_hist == on_value/, "&button_hist"],
      [/button_hist == \{[^)]*/, "~|button_hist"],
    ],
  ],
  [
    "mixer",
    "count down in place of up",
    [
      [/count < level/, "~count < level"],
      [/count <= 1'b0/, "count <= ~0"],
      [/count \+ 1'b1/, "count - 1'b1"],
    ],
  ],

  ["alu", "rename registers that have no reset", renamed({ cmp_r: "compared", add_cy_r: "carry" })],
  [
    "alu",
    "an adder becomes gates",
    [
      [
        /assign \{add_cy,result_add\}[^;]*;/,
        "assign result_add = i_rs1 ^ add_b ^ add_cy_r; assign add_cy = i_rs1 & add_b | add_cy_r & (i_rs1 | add_b);",
      ],
    ],
  ],
  [
    "alu",
    "masks become a case",
    [
      [
        /wire \[B:0\] result_bool =[^;]*;/,
        `reg [B:0] result_bool;
    always @* case (i_bool_op) 0: result_bool = i_rs1 ^ i_op_b; 1: result_bool = 0; 2: result_bool = i_rs1 | i_op_b; 3: result_bool = i_rs1 & i_op_b; endcase`,
      ],
    ],
  ],

  [
    "controller",
    "Gray-coded states",
    [
      [
        /= 5'b([01]{5});/g,
        (_, bits) => `= 5'd${Number.parseInt(bits, 2) ^ (Number.parseInt(bits, 2) >> 1)};`,
      ],
    ],
  ],
  [
    "controller",
    "inline a submodule that assigns x",
    [
      [
        /aludec\s+ad\([^;]*;/,
        `assign alucontrol = !aluop[1] ? 2 : aluop[0] ? 3'bx
      : funct == 32 ? 2 : funct == 34 ? 6 : funct == 36 ? 0 : funct == 37 ? 1 : funct == 42 ? 7 : 3'bx;`,
      ],
    ],
  ],
];

export function rewritten(files, edits) {
  const texts = Object.entries(files).map(([path, text]) => [
    path,
    text.replaceAll(/\/\/.*|\/\*[^]*?\*\//g, ""),
  ]);
  for (const [pattern, replacement] of edits) {
    const fitting = texts.filter(([, text]) => text.search(pattern) >= 0);
    if (fitting.length === 0) throw new Error(`${pattern} matches nothing.`);
    for (const entry of fitting) entry[1] = entry[1].replace(pattern, replacement);
  }
  return Object.fromEntries(texts);
}
