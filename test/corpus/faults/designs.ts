/**
 * Public designs, each by another author. A clone of each lies in the corpus folder as OWNER+NAME.
 * Faults go into `rtl`. `watchdog` is about three times the good run's length, in the testbench's time unit.
 */
export const DESIGNS = [
  {
    name: "riscv-soc",
    repository: "BrendanJamesLynskey/RISCV_RV32IMC_5stage",
    commit: "43718eaea55efcbaf73eb4464453203619d56374",
    top: "tb_brv32p_soc",
    testbench: "tb/tb_brv32p_soc.v",
    support: ["tb/firmware.hex"],
    rtl: ["rtl/**/*.{v,vh}"],
    watchdog: 35_000,
  },
  {
    name: "mips",
    repository: "lucasrangit/Multicycle_MIPS",
    commit: "0662ddea3ccb7e4e9569e7eece9941110c699036",
    top: "testbench",
    testbench: "mipstest.v",
    support: ["memfile.dat"],
    rtl: ["{topmulti,mipsmulti,mipsmem,mipsparts}.v"],
    watchdog: 2000,
  },
  {
    name: "sha256",
    repository: "secworks/sha256",
    commit: "664e0e3bdb73abdad4636f3cdf8d4c9f7f2eb205",
    top: "tb_sha256",
    testbench: "src/tb/tb_sha256.v",
    support: [],
    rtl: ["src/rtl/sha256{,_core,_k_constants,_w_mem}.v"],
    watchdog: 16_000,
  },
  {
    name: "async-fifo",
    repository: "dpretet/async_fifo",
    commit: "9172f26818ae15cc3eec7dbc913ac94aeef0d906",
    top: "async_fifo_unit_test",
    testbench: "sim/async_fifo_unit_test.sv",
    support: ["sim/svut_h.sv"],
    rtl: ["rtl/{async_fifo,sync_r2w,sync_w2r,wptr_full,fifomem,rptr_empty}.v"],
    watchdog: 7000,
  },
  {
    name: "ethernet-pcs",
    repository: "BerkeleyLab/Bedrock",
    commit: "235f3e3b5602790927caf62a405fce81213bb3de",
    top: "gmii_link_tb",
    testbench: "serial_io/gmii_link_tb.v",
    support: [],
    rtl: [
      "serial_io/{gmii_link,ep_tx_pcs,ep_rx_pcs,ep_sync_detect,enc_8b10b,dec_8b10b,negotiate}.v",
      "serial_io/endpoint.vh",
      "dsp/shortfifo.v",
    ],
    watchdog: 120_000,
  },
];
