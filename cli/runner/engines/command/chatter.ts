// What compilers, simulators and test frameworks say around a test's own output.

/** The first line of a compiler's or Python's warning. The source that it quotes may hold any word. */
const WARNING =
  /^(?:%Warning-\w+:|\S+:\d+:(?:\d+:)? *(?:warning|note|sorry):|\s*\S+\.py:\d+: \w*Warning:|\S+: (?:In (?:\w+ )*(?:function|constructor|instantiation)|At top level|warning:)|In file included from )/;
const UNDER_WARNING = /^(?: *\d* \|| +(?:: )?\.\.\. | +from \S+:\d+[,:]$| *\^[~ ]*$|\S+:\d+: +: )/;
/** Python and GHDL quote one line, with no mark before it. */
const QUOTES_ONE_LINE = /\.py:\d+: \w*Warning:|\.vhdl?:\d+:\d+:warning:/;

const REMARK = new RegExp(
  [
    String.raw`^g?make(?:\[\d+\])?: (?:Entering|Leaving) directory`,
    String.raw`^(?:VCD|FST|LXT2?) (?:info|warning): `,
    String.raw`^- (?:Verilator: |[VS] [ei] [rm] )|^-Info: .*\$dumpvar|^Archive ar `,
    String.raw`^(?:- )?\S+:\d+: (?:Verilog )?\$finish\b|^ +Time: \d+ +Scope: `,
    // pytest's heading, and its lines for tests that did not fail.
    String.raw`^(?:rootdir|configfile|plugins|cachedir|timeout(?: method| func_only)): |^\S+\.py(?:::\S+)?$`,
    String.raw`^\S+\.py [.sxX]+ *(?:\[ *\d+%\])?$|^\S+::\S+ (?:PASSED|SKIPPED|XFAIL)\b|^(?:SKIPPED|XFAIL) \S*[:[]`,
    String.raw`^INFO: Running command `,
  ].join("|"),
);

/** What Icarus, Verilator and GHDL put before the text of a note or a warning. */
const PREFIX =
  /^(?:INFO|WARNING): \S+:\d+: |^\[\d+\] (?:-Info|%Warning): \S+:\d+: (?:[\w.$[\]]+: )?|^\S+:@\w+:\((?:report|assertion) (?:note|warning)\): /;
const NAMES =
  /(?<!\S)-W[\w=+-]+|(?<![\w./+-])[\w./+-]{1,300}\.(?:cc?|cpp|hp{0,2}|[oaSs]|so|elf|py|sh|mk|vvp|vhdl?|xml|out)\b/g;

/** A simulator's own report of `$error`, `$fatal` or a failed assertion, which need not change its status. */
export const SIMULATOR_ERROR =
  /(?:ERROR|FATAL): \S+:\d+: |^(?:\[\d+\] )?%(?:Error|Fatal)\b|:\((?:report|assertion) (?:error|failure)\):/;

export class Chatter {
  #isInWarning = false;
  #quotesNext = false;

  /** Takes each line in turn, and gives the part of it that a test may have said. */
  strip(line: string): string {
    const isQuoted = this.#quotesNext ? /^\s/.test(line) : this.#isInWarning && UNDER_WARNING.test(line);
    this.#isInWarning = isQuoted || WARNING.test(line);
    this.#quotesNext = !isQuoted && this.#isInWarning && QUOTES_ONE_LINE.test(line);
    if (this.#isInWarning || REMARK.test(line)) return "";
    return line.replace(PREFIX, "").replaceAll(NAMES, "file");
  }
}
