/** Small public designs. A clone of each lies in the corpus folder as OWNER+NAME. `resets` gives each one's active level. */
export const DESIGNS = {
  uart: {
    repository: "ben-marshall/uart",
    commit: "5fd2db850a41b65aa34f3a31c663fc8704c7abd8",
    paths: ["rtl/uart_tx.v"],
    top: "uart_tx",
    // Icarus wants a parameter declared above its use.
    edit: [/PAYLOAD_BITS-1(?=:0\]\s*uart_tx_data)/, "7"],
    parameters: { BIT_RATE: 5_000_000 },
    clocks: ["clk"],
    resets: { resetn: 0 },
  },
  axisUart: {
    repository: "alexforencich/verilog-uart",
    commit: "1b867e53af738e4a8bc7c839ca2f1c07f40382dc",
    paths: ["rtl/uart_tx.v"],
    top: "uart_tx",
    clocks: ["clk"],
    resets: { rst: 1 },
  },
  fifo: {
    repository: "dpretet/async_fifo",
    commit: "9172f26818ae15cc3eec7dbc913ac94aeef0d906",
    paths: ["async_fifo", "sync_r2w", "sync_w2r", "wptr_full", "fifomem", "rptr_empty"].map(
      (name) => `rtl/${name}.v`,
    ),
    top: "async_fifo",
    clocks: ["wclk", "rclk"],
    resets: { wrst_n: 0, rrst_n: 0 },
  },
  receiver: {
    repository: "jamieiles/uart",
    commit: "b7a32ae8afde3e3036b5ae465060c4c5573ee7f8",
    paths: ["receiver.v"],
    top: "receiver",
    clocks: ["clk_50m"],
    resets: {},
  },
  mixer: {
    repository: "mattvenn/rgb_mixer",
    commit: "8779db331708e6109f6459b1e84f244a95d8471c",
    paths: ["rgb_mixer", "encoder", "pwm", "debounce"].map((name) => `src/${name}.v`),
    top: "rgb_mixer",
    clocks: ["clk"],
    resets: { reset: 1 },
  },
  alu: {
    repository: "olofk/serv",
    commit: "9baea86ff0e46e64b45342b9742898ed24e3c285",
    paths: ["rtl/serv_alu.v"],
    top: "serv_alu",
    clocks: ["clk"],
    resets: {},
  },
  controller: {
    repository: "lucasrangit/Multicycle_MIPS",
    commit: "0662ddea3ccb7e4e9569e7eece9941110c699036",
    paths: ["mipsmulti.v"],
    // The rest of the file is not under this top.
    edit: [/module datapath[^]*/, ""],
    top: "controller",
    clocks: ["clk"],
    resets: { reset: 1 },
  },
};
