// Probes make a simulator report what it would do silently, such as failing to open a file.
import { codeOf, replaceCode } from "./source-edits.ts";

/** Begins a probe's line, which goes into no log. */
export const PROBE_MARK = "bondpad-probe: ";

const CALLS = /\$(?:dumpvars|finish(?:_and_return)?|stop)(?![\w$])|\$fopen\s*\(/;

/** For Icarus. The macros stand for the probes' calls, or for nothing if a source cannot be compiled with them. */
export function withProbes(text: string): string {
  if (!CALLS.test(text)) return text;
  const modes = opensWithMode(codeOf(text));
  return replaceCode(text, CALLS, ([call]) => {
    if (call.startsWith("$fopen"))
      return call.replace("$fopen", modes.shift() ? "`BONDPAD_FOPEN " : "`BONDPAD_CREATE ");
    return `\`BONDPAD_${call.slice(1).replace(/_.*/, "").toUpperCase()} ${call}`;
  });
}

/** For each `$fopen` in turn, whether it has a second argument. With only one, it opens for writing. */
function opensWithMode(code: string): boolean[] {
  const modes: boolean[] = [];
  const open: (number | undefined)[] = [];
  for (const [token] of code.matchAll(/\$fopen\s*\(|[(){},]/g)) {
    if (token === ")" || token === "}") open.pop();
    else if (token !== ",") open.push(token.length > 1 ? modes.push(false) - 1 : undefined);
    else {
      const call = open.at(-1);
      if (call !== undefined) modes[call] = true;
    }
  }
  return modes;
}

/** A `repeat` of one turn runs a function before a statement, wherever a statement may stand. */
export function probeDefines(isProbed: boolean): string[] {
  const before = (name: string) => (isProbed ? `repeat (bondpad_probe.${name}(1))` : "");
  return [
    `-DBONDPAD_FOPEN=${isProbed ? "bondpad_probe.open" : "$fopen"}`,
    `-DBONDPAD_CREATE=${isProbed ? "bondpad_probe.create" : "$fopen"}`,
    `-DBONDPAD_DUMPVARS=${before("dumps")}`,
    `-DBONDPAD_FINISH=${before("finishes")}`,
    `-DBONDPAD_STOP=${before("stops")}`,
  ];
}

/**
 * With `dumped`, it dumps that module unless the testbench has begun a dump of its own at time 0.
 * Its one variable is an array, since a `$dumpvars` of everything leaves arrays out.
 */
export const probeModule = (dumped: string | undefined): string => `module bondpad_probe;
reg hasDumped [0:0];
\`ifdef BONDPAD_VERILOG
function automatic integer open(input [8*1024:1] name, input [8*4:1] mode);
\`else
function automatic integer open(input string name, input string mode);
\`endif
  begin open = $fopen(name, mode); if (open == 0) $display("${PROBE_MARK}unopened %0s %0s", mode, name);
  else $display("${PROBE_MARK}opened %0s %0s", mode, name); end
endfunction
\`ifdef BONDPAD_VERILOG
function automatic integer create(input [8*1024:1] name);
\`else
function automatic integer create(input string name);
\`endif
  begin create = $fopen(name); $display("${PROBE_MARK}opened w %0s", name); end
endfunction
function automatic dumps(input one); begin hasDumped[0] = 1; dumps = one; end endfunction
function automatic finishes(input one); begin $display("${PROBE_MARK}finish"); finishes = one; end endfunction
function automatic stops(input one); begin $display("${PROBE_MARK}stop"); stops = one; end endfunction
${dumped === undefined ? "" : `initial #0 if (hasDumped[0] !== 1) $dumpvars(0, ${dumped});`}
endmodule
`;

/** Whether a `$dumpvars` runs whatever happens, as far as the text of its own block shows. */
export function dumpsUnconditionally(text: string): boolean {
  if (!text.includes("$dumpvars")) return false;
  let mayBeOff = true;
  for (const [word] of codeOf(text).matchAll(
    /(?<![`\w$])(?:initial|always|task|if|case[xz]?|\$dumpvars)\b|`define/g,
  )) {
    if (word === "$dumpvars" && !mayBeOff) return true;
    if (word !== "$dumpvars") mayBeOff = word !== "initial";
  }
  return false;
}
