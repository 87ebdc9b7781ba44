// Public modules with their authors' own tasks. Each fault replaces `from` with `to`, and should break `at` first.
const SBY = { repository: "YosysHQ/sby", commit: "f57802a16613f013e84e024df50fc3f0ea74f88b" };
const WB2AXIP = { repository: "ZipCPU/wb2axip", commit: "df8e7649acf68544a152e39a4589c8e894a4cd0b" };
const WBUART = { repository: "ZipCPU/wbuart32", commit: "f43a6b83c3a70fb2ac0696a45c5545b233fb860b" };
const BEDROCK = { repository: "BerkeleyLab/Bedrock", commit: "235f3e3b5602790927caf62a405fce81213bb3de" };

export const DESIGNS = [
  {
    ...SBY,
    sby: "docs/examples/quickstart/prove.sby",
    source: "docs/examples/quickstart/prove.sv",
    fault: { from: "if (buffer[1:0])", to: "if (buffer[0])", at: "!dout[1:0]" },
  },
  {
    ...SBY,
    sby: "docs/examples/fifo/golden/fifo.sby",
    task: "basic",
    source: "docs/examples/fifo/golden/fifo.sv",
    fault: { from: "(data_count == 0) && ~rst", to: "(data_count <= 1) && ~rst", at: "a_empty" },
  },
  {
    ...WB2AXIP,
    sby: "bench/formal/skidbuffer.sby",
    task: "prfo",
    source: "rtl/skidbuffer.v",
    fault: { from: "r_data <= i_data;", to: "r_data <= ~i_data;", at: "w_data == $past(i_data)" },
  },
  {
    ...WB2AXIP,
    sby: "bench/formal/sfifo.sby",
    task: "prf",
    source: "rtl/sfifo.v",
    fault: { from: "o_fill <= o_fill - 1;", to: "o_fill <= o_fill;", at: "o_fill == f_fill" },
  },
  {
    ...WBUART,
    sby: "bench/formal/ufifo.sby",
    task: "prf",
    source: "rtl/ufifo.v",
    fault: { from: "||(r_next == wr_addr)", to: "", at: "will_underflow == (f_fill == 0)" },
  },
  {
    ...BEDROCK,
    sby: "soc/picorv32/test/fv/fifo.sby",
    source: "dsp/fifo.v",
    // Its assertions index 8 words with 4 bits, which reads x.
    outcome: "failed",
    fault: { from: "last_write <= din;", to: "last_write <= ~din;", at: "dout == f_second_data" },
  },
  {
    repository: "pulp-platform/common_cells",
    commit: "62a689b4789694d14c37c740203f5f518308e3b5",
    sby: "formal/lzc.sby",
    source: "src/cc_lzc.sv",
    others: /^(?:include\/|src\/cc_pkg.sv|formal\/cc_lzc_)/,
    // Its authors try every width up to 64.
    parameters: { MaxWidth: 8 },
    fault: { from: "~sel_nodes[0]", to: "sel_nodes[0]", at: "empty_o == ~(|in_i)" },
  },
];
