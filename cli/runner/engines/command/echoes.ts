// Tells the commands that make prints from what they print in turn. `grep -q FAIL log` reports nothing.

const PROGRAMS =
  `iverilog vvp verilator\\w* ghdl nvc yosys sby sv2v fusesoc g?make cmake python[\\d.]* pytest perl bash sh
  cc c\\+\\+ gcc g\\+\\+ clang\\S* ccache as ar ld ranlib objcopy objdump size strip cd rm mkdir cp mv ln touch chmod
  cat tee echo printf [ef]?grep sed awk diff cmp find env export set`.split(/\s+/);
/** A program, by its name or a cross-compiler's, after any variables; a path to run; or the shell's own syntax. */
const COMMAND = new RegExp(
  String.raw`^(?:\+* |[(!] ?)?(?:[A-Z_]+=\S* +)*(?:"?(?:\S*/)?(?:\w+-){0,4}(?:${PROGRAMS.join("|")})"? |\.\.?/\S+(?: |$)|(?:if|for|while) .*(?:; *(?:then|do)\b|\\$)|(?:test|\[) +[-!"]|[A-Z_]+=\S* +\\$)`,
);
/** An option, a path, a file's name, a quote or an operator. "size error at 3" has none. */
const SHELL_SYNTAX = /\s--?[a-z]|[a-z.]\/|\w\.[a-z]|["'|;&\\]|\s[<>]/i;
const TELLING = /fail|err|pass|mismatch|success|\bok\b|time.?out|fatal|wrong|correct/i;
/** A word that stands alone as a result does, and not in a name or an option. */
const RESULT =
  /(?:^|\s)[[(]?(?:[Ff]ail(?:ed|ure)?|\d+ [Ee]rrors?|wrong|FAIL\w*|ERROR|[Ee]rror:|[Mm]ismatch|MISMATCH|[Pp]assed|PASS(?:ED)?|timed out)[\]):!.,]*(?:\s|$)/;
const VARIABLE = /\$(?:\((?:[^()]|\([^()]*\))*\)|\{[^{}]*\}|[^$])/;
const MAX_RECIPES = 2000;
const MAX_RECIPE_LENGTH = 2000;

export class Echoes {
  /** The recipe lines that could be taken for a report, each as the texts between its variables. */
  readonly #recipes: string[][];
  #isContinued = false;

  constructor(makefiles: string[]) {
    const lines = makefiles.flatMap((text) =>
      Array.from(text.matchAll(/^(?:\t|[^\s#=;][^\n#=;]*;)[-+ \t]*([^@\s].*)/gm), ([, line = ""]) =>
        line.trim(),
      ),
    );
    this.#recipes = [...new Set(lines)]
      .filter((line) => line.length <= MAX_RECIPE_LENGTH)
      .map((line) => line.replaceAll("$$", "\0").split(VARIABLE))
      .map((texts) => texts.map((text) => text.replaceAll("\0", "$")))
      .filter((texts) => TELLING.test(texts.join(" ")) && texts.join("").includes(" "))
      .slice(0, MAX_RECIPES);
  }

  /** Takes each line of the log in turn. */
  isEcho(line: string): boolean {
    const isEcho = this.#isContinued || this.#startsEcho(line.trim());
    this.#isContinued = isEcho && line.endsWith("\\");
    return isEcho;
  }

  #startsEcho(line: string): boolean {
    const isCommand = COMMAND.test(line);
    // A test may be named like a program, as in "echo test FAILED".
    if (isCommand && SHELL_SYNTAX.test(line) && !RESULT.test(line.replaceAll(/"[^"]*"|'[^']*'/g, "")))
      return true;
    // A recipe that starts with a variable would also fit what it prints.
    return TELLING.test(line) && this.#recipes.some((texts) => (isCommand || texts[0]) && fits(line, texts));
  }
}

function fits(line: string, texts: string[]): boolean {
  const [first = "", ...rest] = texts;
  if (rest.length === 0) return line === first;
  let at = line.startsWith(first) ? first.length : -1;
  for (const text of rest) {
    const found = at < 0 ? -1 : line.indexOf(text, at);
    at = found < 0 ? -1 : found + text.length;
  }
  return at >= 0 && line.endsWith(rest.at(-1) ?? "");
}
