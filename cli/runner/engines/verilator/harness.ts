import { PROBE_MARK } from "../simulators/probes.ts";
import { RECORDING } from "./recording.ts";

/**
 * Verilator gives up when a waveform cannot be written. Its only `open` and `write` are for the waveform,
 * so the linker sends them here: to one known file, which stops growing once it is too long to keep.
 * Each file that it opens or cannot open is reported, since `$fopen` says nothing.
 * A simulation that is stopped ends as after `$finish`, so that its log and waveform are written out.
 */
export const HARNESS = `
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <unistd.h>
#include <verilated.h>
${RECORDING}
static int waveform = -1;
static size_t written = 0;
static const size_t maxWritten = strtoull(getenv("BONDPAD_DUMP_BYTES"), nullptr, 10);
static const int lineBuffered = setvbuf(stdout, nullptr, _IOLBF, 0);
static const auto stoppable = signal(SIGTERM, [](int) { Verilated::gotFinish(true); });
extern "C" int __real_open(const char*, int, ...);
extern "C" ssize_t __real_write(int, const void*, size_t);
extern "C" FILE* __real_fopen(const char*, const char*);
extern "C" FILE* __wrap_fopen(const char* name, const char* mode) {
  FILE* file = __real_fopen(name, mode);
  const int cause = errno;
  if (!file) printf("${PROBE_MARK}unopened %s %s\\n", mode, name);
  else if (*name != '/' || *mode != 'r') printf("${PROBE_MARK}opened %s %s\\n", mode, name);
  errno = cause;
  return file;
}
extern "C" int __wrap_open(const char*, int flags, int mode) {
  written = 0;
  return waveform = __real_open((std::string(getenv("HOME")) + "/waveform.vcd").c_str(), flags, mode);
}
extern "C" ssize_t __wrap_write(int file, const void* bytes, size_t size) {
  if (file != waveform) return __real_write(file, bytes, size);
  if (header.is_open()) header.write(static_cast<const char*>(bytes), size);
  if (written > maxWritten) return size;
  written += size;
  return __real_write(file, bytes, size);
}
`;

export const COUNTS_FILE = "coverage.dat";

/**
 * For a build with coverage. Verilator's `main` writes the counts only if it gets to its end, which a `$stop`,
 * a `$fatal` or a failed assertion prevents. The file gets its name once it is whole.
 */
export const COVERAGE_HARNESS = `
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>
#include <verilated_cov.cpp>
#if __has_include(<verilated_covergroup.cpp>)
#include <verilated_covergroup.cpp>
#endif
static const std::string counts = std::string(getenv("HOME")) + "/${COUNTS_FILE}";
static const std::string unfinished = counts + ".part";
static void writeCounts(void*) {
  Verilated::threadContextp()->coveragep()->write(unfinished.c_str());
  rename(unfinished.c_str(), counts.c_str());
}
extern "C" int __real_main(int, char**, char**);
extern "C" int __wrap_main(int argc, char** argv, char** environment) {
  std::string option = "+verilator+coverage+file+" + unfinished;
  std::vector<char*> words(argv, argv + argc);
  words.push_back(&option[0]);
  words.push_back(nullptr);
  Verilated::addExitCb(writeCounts, nullptr);
  const int status = __real_main(argc + 1, words.data(), environment);
  rename(unfinished.c_str(), counts.c_str());
  return status;
}
`;
