/** By the name of a clone's repository: the commit, the top module and the files that make the core. */
export const CORES = {
  picorv32: { commit: "87c89ac", top: "picorv32_axi", sources: /^picorv32\.v$/ },
  serv: { commit: "9baea86", top: "serv_rf_top", sources: /^rtl\/serv_\w+\.v$/ },
  aes: { commit: "80dc471", top: "aes", sources: /^src\/rtl\/\w+\.v$/ },
  sha256: { commit: "664e0e3", top: "sha256", sources: /^src\/rtl\/\w+\.v$/ },
  darkriscv: { commit: "4aa4379", top: "darkriscv", sources: /^rtl\/darkriscv\.v$/, includeDirs: ["rtl"] },
  ibex: {
    commit: "8b8ee08",
    top: "ibex_core",
    sources:
      /^rtl\/ibex_(?!top|tracer|lockstep|trvk)\w+\.sv$|\/prim\/rtl\/prim_(?:secded|mubi|util|cipher|count)_pkg\.sv$|\/prim_generic\/rtl\/prim_(?:generic_)?buf\.sv$/,
    includeDirs: ["vendor/lowrisc_ip/ip/prim/rtl", "vendor/lowrisc_ip/dv/sv/dv_utils"],
  },
};
