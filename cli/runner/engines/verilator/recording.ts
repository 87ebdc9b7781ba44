// Has a Verilated program record what its job wants, and tell the time of what it prints. The program learns
// the job's choice from its environment, so another choice needs no new build.
import { MiB } from "../../../../shared/base/limits.ts";
import type { JobPlan, Skip } from "../../../../shared/jobs/protocol/plan.ts";
import {
  MAX_ARRAY_BITS,
  MAX_ARRAY_WORDS,
  meaningsOf,
  PRECISIONS,
  stepOf,
} from "../../../../shared/waves/dump.ts";
import type { WaveTime } from "../../../../shared/waves/time.ts";
import { mark } from "../simulators/marks.ts";
import type { SimulatorRun } from "../simulators/run.ts";
import { missingScopes } from "../simulators/unrecorded.ts";

const HEADER = "header.vcd";
const MAX_HEADER_BYTES = 32 * MiB;

/** The linker's names for `VerilatedVcd::open`, its `dump`, and `VlDelayScheduler::nextTimeSlot`. */
const OPEN = "_ZN12VerilatedVcd4openEPKc";
const DUMP = "_ZN14VerilatedTraceI12VerilatedVcd18VerilatedVcdBufferE4dumpEm";
const NEXT = "_ZNK16VlDelayScheduler12nextTimeSlotEv";

export const RECORDING_WRAPS = [OPEN, DUMP, NEXT].map((name) => `--wrap=${name}`).join(",");
export const TRACE_OPTIONS = [
  "--trace",
  "--trace-max-array",
  `${MAX_ARRAY_WORDS}`,
  "--trace-max-width",
  `${MAX_ARRAY_BITS}`,
];

const literal = (text: string) =>
  `"${text.replaceAll(/\p{Cc}/gu, (control) => `\\${control.charCodeAt(0).toString(8).padStart(3, "0")}`)}"`;

/**
 * A part of the harness. The output goes through a stream that puts the time before each piece. Verilator
 * dumps only at times when something happens, so the two ends of the job's range are dumped between steps.
 */
export const RECORDING = `
#include <algorithm>
#include <fstream>
#include <sstream>
static ssize_t printWithTime(void*, const char* bytes, size_t size) {
  char time[32];
  snprintf(time, sizeof time, ${literal(mark("%llu"))}, (unsigned long long)Verilated::threadContextp()->time());
  const std::string text = time + std::string(bytes, size) + ${literal(mark(""))};
  for (size_t done = 0; done < text.size();) {
    const ssize_t count = write(STDOUT_FILENO, text.data() + done, text.size() - done);
    if (count >= 0) done += count;
    else if (errno != EINTR) return 0;
  }
  return size;
}
static const FILE* const timed = stdout = fopencookie(nullptr, "w", {nullptr, printWithTime, nullptr, nullptr});
static std::ofstream header;

#if VM_TRACE
#include <verilated_vcd_c.h>
static VerilatedVcd* vcd = nullptr;
static uint64_t from = 0, to = UINT64_MAX;
static bool hasRecorded = false;
extern "C" void __real_${OPEN}(VerilatedVcd*, const char*);
extern "C" void __real_${DUMP}(VerilatedVcd*, uint64_t);
extern "C" uint64_t __real_${NEXT}(const void*) __attribute__((weak));
static void readTime(const char* name, uint64_t& time) {
  if (!getenv(name)) return;
  std::istringstream byPrecision(getenv(name));
  for (int power = 2; power >= Verilated::threadContextp()->timeprecision(); power--) byPrecision >> time;
}
extern "C" void __wrap_${OPEN}(VerilatedVcd* opened, const char* name) {
  vcd = opened;
  readTime("BONDPAD_FROM", from);
  readTime("BONDPAD_TO", to);
  if (const char* names = getenv("BONDPAD_SCOPES")) {
    std::istringstream scopes(names);
    for (std::string scope; scopes >> scope;) vcd->dumpvars(INT32_MAX, scope);
    header.open(std::string(getenv("HOME")) + "/${HEADER}");
  }
  __real_${OPEN}(vcd, name);
  if (!header.is_open()) return;
  vcd->flush();
  header.close();
}
extern "C" void __wrap_${DUMP}(VerilatedVcd* dumped, uint64_t time) {
  if (time < from || time > to) return;
  if (!hasRecorded) dprintf(STDOUT_FILENO, ${literal(mark("recording"))});
  hasRecorded = true;
  __real_${DUMP}(dumped, time);
}
extern "C" uint64_t __wrap_${NEXT}(const void* scheduler) {
  const uint64_t now = Verilated::threadContextp()->time(), next = __real_${NEXT}(scheduler);
  if (!vcd || Verilated::gotFinish()) return next;
  if (now < from && from < next) __wrap_${DUMP}(vcd, from);
  if (std::max(now, from) < to && to < next) __wrap_${DUMP}(vcd, to);
  return next;
}
#endif
`;

/** The words that go before the program in its command. */
export function recordingEnvironment({ dumpChoice, top }: JobPlan): string[] {
  if (!dumpChoice) return [];
  const { scopes = [], from, to } = dumpChoice;
  const steps = (time: WaveTime) => PRECISIONS.map((precision) => stepOf(time, precision)).join(" ");
  // Older releases of Verilator put the design under a scope named TOP.
  const names = scopes.flatMap((scope) => meaningsOf(scope, top)).flatMap((name) => [name, `TOP.${name}`]);
  return [
    "env",
    ...(names.length > 0 ? [`BONDPAD_SCOPES=${names.join(" ")}`] : []),
    ...(from === undefined ? [] : [`BONDPAD_FROM=${steps(from)}`]),
    ...(to === undefined ? [] : [`BONDPAD_TO=${steps(to)}`]),
  ];
}

/** The header lists every scope, also those of which nothing is recorded. */
export async function scopesNotFound({ plan, sandbox }: SimulatorRun): Promise<Skip[]> {
  if (!plan.dumpChoice?.scopes?.length) return [];
  const header = (await sandbox.read(HEADER, MAX_HEADER_BYTES))?.toString();
  if (!header?.includes("$enddefinitions")) return [];
  const open: string[] = [];
  const known = [];
  for (const [, scope, signal] of header.matchAll(
    /^ *\$(?:scope \w+ (\S+)|var \w+ +\d+ \S+ (\S+)|upscope)/gm,
  )) {
    const name = scope ?? signal;
    if (name === undefined) open.pop();
    else known.push([...open, name].join(".").replace(/^TOP\./, plan.top === "TOP" ? "$&" : ""));
    if (scope !== undefined) open.push(scope);
  }
  return missingScopes(plan, known);
}
