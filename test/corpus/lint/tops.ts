/** Public designs, each by other authors. A clone of each lies in the corpus folder as OWNER+NAME. */
export const TOPS = [
  { repository: "lowRISC/ibex", commit: "8b8ee086aef72e0833b7f0493d9d33f1e4d3c8e2", top: "ibex_top" },
  { repository: "syntacore/scr1", commit: "ebb5e3551a9d93c0ee95f0b767dd878b8927e702", top: "scr1_top_ahb" },
  { repository: "ZipCPU/zipcpu", commit: "42606d2d6ef55df313772232977621b2d72f0159", top: "zipsystem" },
  {
    repository: "ultraembedded/biriscv",
    commit: "6af9c4be5a0807d368eaad5e49af52322e31d073",
    top: "riscv_top",
  },
  {
    repository: "alexforencich/verilog-ethernet",
    commit: "77320a9471d19c7dd383914bc049e02d9f4f1ffb",
    top: "udp_complete_64",
  },
  // These two were first tried after the checks were written.
  {
    repository: "riscv-mcu/e203_hbirdv2",
    commit: "f3b6986e714d009378b68204262a3c6b2e008b49",
    top: "e203_soc_top",
  },
  { repository: "jbush001/NyuziProcessor", commit: "ed5c1a50b77af80e54800e21bd8b62822c3f496a", top: "nyuzi" },
];
