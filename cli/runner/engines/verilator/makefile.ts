// How the C++ that Verilator writes becomes a program.
import { availableParallelism } from "node:os";
import { LIBRARY_FOLDER } from "../../sandbox/bubblewrap.ts";
import type { Setup } from "../../sandbox/sandbox.ts";
import { RECORDING_WRAPS } from "./recording.ts";

export const PROGRAM = "build/Vsim";

/** Every name in the generated makefile is Bondpad's own: --no-MMD keeps the sources' names out of it. */
export const BUILD_OPTIONS = [
  ["--cc", "--exe", "--main", "--no-MMD", "--skip-identical", "-Wno-lint", "-Wno-style"],
  ["--prefix", "Vsim", "--Mdir", "../build", "-LDFLAGS", "-Wl,--wrap=open,--wrap=write,--wrap=fopen"],
  ["-LDFLAGS", `-Wl,${RECORDING_WRAPS}`],
].flat();

export const COVERAGE_OPTIONS = ["--coverage-line", "-LDFLAGS", "-Wl,--wrap=main"];

/** Most simulations are shorter than their build, so the build optimizes little. */
export const MAKE_OPTIONS = [
  "-s",
  `-j${Math.min(availableParallelism(), 4)}`,
  "-f",
  "../build.mk",
  "OPT_FAST=-O1",
  "OPT_GLOBAL=-O0",
  "OBJCACHE=",
];

/**
 * Verilator's headers take longer to compile than a small design does. With `LIBRARY`, they and the usual
 * files of Verilator's runtime come from that folder, which the goal `library` makes. Without it, those
 * files are compiled in one piece with the harness. `COVERAGE` names the object that a build with coverage adds.
 */
export const MAKEFILE = `
USUAL = verilated verilated_threads verilated_timing verilated_vcd_c
APART = $(filter-out $(USUAL) $(if $(COVERAGE),verilated_cov verilated_covergroup), $(VM_GLOBAL_FAST) $(VM_GLOBAL_SLOW))
ifndef LIBRARY

override VK_GLOBAL_OBJS = harness.o $(COVERAGE) $(APART:=.o)
include Vsim.mk
harness.o: CPPFLAGS += $(patsubst %,-include %.cpp,$(filter $(USUAL), $(VM_GLOBAL_FAST)))

else

# A precompiled header serves only under the flags that it was made with, so every design gets the same.
override VM_COVERAGE = 0
override VM_TIMING = 1
override VM_TRACE = 1
override VM_TRACE_VCD = 1
include Vsim.mk
COMPILE = $(CXX) $(CXXFLAGS) $(CPPFLAGS) -c -o $@
FAST = $(COMPILE) $(OPT_FAST) -include $(LIBRARY)/fast.h
SLOW = $(COMPILE) $(OPT_SLOW) -include $(LIBRARY)/slow.h

# Clang refuses a precompiled header that has moved, so it reads the text.
library: $(addprefix $(LIBRARY)/, runtime.o coverage.o fast.h slow.h $(if $(CFG_GCH_IF_CLANG),, fast.h.gch slow.h.gch))
\tchmod -R a+rX $(LIBRARY)
$(LIBRARY)/runtime.o:
\t$(COMPILE) $(OPT_FAST) $(USUAL:%=-include %.cpp) ../harness.cpp
$(LIBRARY)/coverage.o:
\t$(COMPILE) $(OPT_SLOW) ../coverage.cpp
$(LIBRARY)/fast.h $(LIBRARY)/slow.h:
\tprintf '#include "%s.h"\\n' verilated verilated_timing verilated_vcd_c > $@
$(LIBRARY)/fast.h.gch: $(LIBRARY)/fast.h
\t$(COMPILE) $(OPT_FAST) -x c++-header $<
$(LIBRARY)/slow.h.gch: $(LIBRARY)/slow.h
\t$(COMPILE) $(OPT_SLOW) -x c++-header $<

fast.o:
\t$(FAST) $(VM_FAST:%=-include %.cpp) -x c++ /dev/null
slow.o:
\t$(SLOW) $(VM_SLOW:%=-include %.cpp) -x c++ /dev/null
%.fast.o: %.cpp
\t$(FAST) $<
%.slow.o: %.cpp
\t$(SLOW) $<

ifneq ($(VM_PARALLEL_BUILDS),1)
OPTIMIZED = fast.o
PLAIN = slow.o
else ifeq ($(word 40, $(VM_FAST) $(VM_SLOW)),)
OPTIMIZED = $(VM_FAST:=.fast.o)
PLAIN = $(VM_SLOW:=.slow.o)
else
# For this many files it pays to precompile the design's own headers, as Verilator's rules do.
OPTIMIZED = $(VK_OBJS_FAST)
PLAIN = $(VK_OBJS_SLOW)
endif

# Of several copies of an inline function, the linker takes the first.
program: $(OPTIMIZED) $(PLAIN) $(APART:=.o)
\t$(LINK) $(LDFLAGS) $(OPTIMIZED) $(LIBRARY)/runtime.o $(COVERAGE:%=$(LIBRARY)/%) $(PLAIN) $(APART:=.o) $(LDLIBS) -o Vsim

endif
`;

/** C++ in a source could include any of the project's files, and a kept build would not know that it had. */
const WITHOUT_PROJECT =
  'cd .. && chmod 0 project run && "$@"; status=$?; chmod 755 project run; exit $status';

export function makeCommand({ bubblewrap }: Setup, hasLibrary: boolean, coverage = false): string[] {
  const options = [...MAKE_OPTIONS, ...(coverage ? ["COVERAGE=coverage.o"] : [])];
  if (!bubblewrap) return ["make", "-C", "../build", ...options];
  const goal = hasLibrary ? [`LIBRARY=${LIBRARY_FOLDER}`, "program"] : [];
  return ["sh", "-c", WITHOUT_PROJECT, "build", "make", "-C", "build", ...options, ...goal];
}
