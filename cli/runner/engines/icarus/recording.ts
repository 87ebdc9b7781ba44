// Has a compiled simulation record what its job wants, and tell the time of what it prints. This changes the
// compiled program and not the sources, so it can cause no error in them, and every size is already known.
import { formatCount } from "../../../../shared/base/text.ts";
import { skipping, someOf } from "../../../../shared/jobs/protocol/skipped.ts";
import {
  type DumpChoice,
  MAX_ICARUS_WORDS,
  meaningsOf,
  PRECISIONS,
  stepOf,
} from "../../../../shared/waves/dump.ts";
import { NOWHERE } from "../common/engine.ts";
import { LineSplitter } from "../common/line-splitter.ts";
import { mark } from "../simulators/marks.ts";
import type { SimulateOptions, SimulatorRun } from "../simulators/run.ts";
import { missingScopes } from "../simulators/unrecorded.ts";
import { chooseArrays, wordsOf } from "./arrays.ts";
import { CALL, depthIn, type Memory, OUTLINE, type Program, readProgram } from "./program.ts";

const EDITED = "recording.vvp";
const WAVEFORM = "bondpad-waveform.vcd";
const EDIT_SECONDS = 60;
/** A testbench may have several calls that cover an array, of which only some run. */
const MAX_CALLS_FOR_ARRAY = 4;

const REPORTS = {
  start: /(?:ERROR|FATAL|WARNING|INFO): .+?:\d+: |^vvp\b|^internal error/,
  time: /^ +Time: (\d+) +Scope: /,
};

/** The time goes first among a call's arguments, so that it costs no call and no write of its own. */
const STAMP = String.raw`s/(${CALL}(display|write|strobe|monitor)[bho]?"),/\1, "${mark("%0d")}", $simtime,/`;
/** The braces say what the call takes off the stacks, which its stand-in must do as well. */
const SILENCE_DUMPS = String.raw`s/${CALL}dump(vars|file|on|off|all|limit)".*( \{[0-9 ]+\};)$/    %vpi_call 0 0 "$dumpflush"\2/`;

const call = (task: string, ...operands: string[]) =>
  `    %vpi_call 0 0 ${[`"${task}"`, ...operands].join(", ")} {0 0 0};`;
const say = (word: string) => call("$write", `"${mark(word)}"`);
const dumpAll = (items: string[]) => call("$dumpvars", "1'b0", ...items);
const dumpWords = (memories: Memory[]) =>
  memories.map(wordsOf).flatMap((words) => (words.length > 0 ? [dumpAll(words)] : []));
const delay = (steps: number) => `    %delay ${steps % 2 ** 32}, ${Math.floor(steps / 2 ** 32)};`;
/** One command for each line keeps every argument of `sed` short. */
const insert = (address: string, lines: string[]) => lines.map((line) => `${address}\\\n${line}`);

/** The program to run, and how. If it cannot be edited, that is the one that was compiled. */
export async function prepareRecording(
  run: SimulatorRun,
  compiled: string,
): Promise<SimulateOptions & { program: string }> {
  const { plan, sandbox } = run;
  const sed = async (options: string[], commands: string[], path: string) => {
    const output: string[] = [];
    const lines = new LineSplitter((line) => output.push(line));
    const command = ["sed", "-E", ...options, ...commands.flatMap((each) => ["-e", each]), path];
    const ending = await sandbox.run(command, {
      seconds: EDIT_SECONDS,
      onOutput: (chunk) => lines.write(chunk),
    });
    return ending === 0 ? output : undefined;
  };
  const silence = plan.dumpChoice ? [SILENCE_DUMPS] : [];
  const outline = await sed(["-n"], [...silence, ...OUTLINE, STAMP, `w ${EDITED}`], compiled);
  if (outline) {
    const program = readProgram(outline);
    const edits = plan.dumpChoice ? chosenDump(run, program, plan.dumpChoice) : arraysInDumps(run, program);
    if (edits.length === 0 || (await sed(["-i"], edits, EDITED)))
      return {
        program: `${sandbox.root}/${EDITED}`,
        timing: { hasUnmarked: program.printsToFiles, reports: REPORTS },
        ...(plan.dumpChoice && {
          waveform: `${run.layout.runFolder}/${WAVEFORM}`,
          awaitsRecording: edits.length > 0,
        }),
      };
  }
  const why =
    "The runner could not edit the compiled program, for which it needs sed and room for a copy. The waveform is the testbench's own.";
  run.skipped.push(skipping("dump, the waveform's arrays and failureTime", why));
  return { program: compiled };
}

/** A process of its own records the job's scopes from one time to the other. */
function chosenDump(
  run: SimulatorRun,
  program: Program,
  { scopes = [], from = 0, to }: DumpChoice,
): string[] {
  const { plan } = run;
  const all = [...program.scopes.values()];
  run.skipped.push(
    ...missingScopes(
      plan,
      all.map(({ name }) => name),
    ),
  );
  const names = new Set(scopes.flatMap((scope) => meaningsOf(scope, plan.top)));
  const named = all.filter(({ name, parent }) => (scopes.length > 0 ? names.has(name) : !parent));
  const labels = new Set(named.map(({ label }) => label));
  const roots = named.filter(({ parent }) => depthIn(parent, labels) === Infinity).map(({ label }) => label);
  if (roots.length === 0) return [];

  const precision = PRECISIONS[2 - program.precision] ?? "1s";
  const start = stepOf(from, precision);
  const end = to === undefined ? undefined : stepOf(to, precision);
  const arrays = arraysFor(
    run,
    program.memories.filter(({ scope }) => depthIn(scope, labels) < Infinity),
  );
  const steps = [
    ...(start > 0 ? [delay(start)] : []),
    say("recording"),
    say("hide"),
    call("$dumpfile", `"${WAVEFORM}"`),
    ...dumpWords(arrays.filter(({ nets }) => nets)),
    dumpAll(roots),
    ...dumpWords(arrays.filter(({ nets }) => !nets)),
    say("show"),
    ...(end === undefined ? [] : [delay(end + 1 - start), call("$dumpoff")]),
  ];
  return insert("/^:file_names /i", [
    `    .scope ${roots[0]};`,
    "T_bondpad ;",
    ...((end ?? start) < start ? [] : steps),
    "    %end;",
    "    .thread T_bondpad;",
  ]);
}

/** Each `$dumpvars` of the testbench also gets the arrays in its scopes, but for those that it names itself. */
function arraysInDumps(run: SimulatorRun, { dumps, scopes, memories }: Program): string[] {
  const named = new Set(
    dumps.flatMap(({ operands }) => operands.map((each) => /v0x[\da-f]+/.exec(each)?.[0])),
  );
  const tops = [...scopes.values()].filter(({ parent }) => !parent).map(({ label }) => label);
  const calls = dumps.map(({ line, operands: [depth = "", ...items] }) => ({
    line,
    roots: new Set(items.length > 0 ? items : tops),
    levels: Number.parseInt(/'s?b([01]+)$/.exec(depth)?.[1] ?? "0", 2) || Number.MAX_SAFE_INTEGER,
  }));
  const callsFor = ({ scope }: Memory) =>
    calls.filter(({ roots, levels }) => depthIn(scope, roots) <= levels).slice(0, MAX_CALLS_FOR_ARRAY);
  const arrays = arraysFor(
    run,
    memories.filter((memory) => !named.has(memory.label) && callsFor(memory).length > 0),
  );
  // Icarus passes over a net once its scope has been dumped, so the words of nets go before the call.
  const places = arrays.flatMap((memory) =>
    callsFor(memory).map(({ line }) => ({ address: `${line}${memory.nets ? "i" : "a"}`, memory })),
  );
  return [...Map.groupBy(places, ({ address }) => address)].flatMap(([address, here]) =>
    insert(address, [say("hideWarnings"), ...dumpWords(here.map(({ memory }) => memory)), say("show")]),
  );
}

function arraysFor(run: SimulatorRun, wanted: Memory[]): Memory[] {
  const { chosen, crowdedOut } = chooseArrays(wanted, run.layout.texts);
  if (crowdedOut.length > 0) {
    const names = someOf(crowdedOut.map(({ scope, name }) => `${scope.name}.${name}`));
    const message = `The waveform lacks ${names}: Icarus records ${formatCount(MAX_ICARUS_WORDS)} words of arrays in all. Choose fewer with dump.scopes.`;
    run.note({ severity: "info", code: "dump", message, ...NOWHERE });
  }
  return chosen;
}
