// What the Yosys script of a task reads, and how. It is never run.
import { wordsOf } from "./tasks.ts";

export interface Script {
  /** Each file, with the defines that it is read with. */
  reads: { name: string; defines: Map<string, string> }[];
  top?: string;
  parameters: { module?: string; name: string; value: string }[];
  /** The commands that are not understood. */
  unknown: string[];
}

/** These change how a design is written down, and not what it does. */
const HARMLESS =
  /^(?:proc(?: -norom| -noopt)*|flatten|clean|opt(?:_\w+)?(?: -(?:fast|full|keepdc|purge|fine|share_all))*|memory(?:_map|_nordff|_collect)?(?: -no\w+)*|dffunmap|async2sync|wreduce|techmap|stat|check|plugin -i slang(?:\.so)?|log .*)$/;
const HARMLESS_OPTION =
  /^-(?:sv\d*|vlog\w+|defer|no(?:verific|mem2reg|rdff|mem|opt)|mem2reg|noautowire|flatten|check|simcheck|smtcheck|auto-top|ifx)$/;

export function readScript(lines: string[]): Script {
  const script: Script = { reads: [], parameters: [], unknown: [] };
  const defines = new Map([["YOSYS", "1"]]);
  const commands = lines.flatMap((line) => line.replace(/\s#.*/, "").split(/;+(?:\s|$)/)).map(wordsOf);
  for (const words of commands.filter(({ length }) => length > 0)) {
    const [command = "", ...rest] = words;
    const reads = /^(?:read(?:_verilog|_slang)?|verilog_defines)$/.test(command);
    const isKnown = reads
      ? read(script, defines, command, rest)
      : /^(?:hierarchy|prep|chparam)$/.test(command) && elaborate(script, command, rest);
    if (!isKnown && !HARMLESS.test(words.join(" "))) script.unknown.push(words.join(" "));
  }
  return script;
}

function define(defines: Map<string, string>, written = ""): void {
  const [name = "", ...value] = written.split("=");
  defines.set(name, value.length > 0 ? value.join("=") : "1");
}

/** Gives whether all was understood. A `-D` holds only for the files of its own command. */
function read(script: Script, lasting: Map<string, string>, command: string, words: string[]): boolean {
  const [mode, ...rest] = words;
  if (mode === "-define") for (const each of rest) define(lasting, each);
  if (mode === "-undef") for (const each of rest) lasting.delete(each);
  if (mode === "-verific") lasting.set("VERIFIC", "1");
  if (/^-(?:define|undef|verific)$/.test(mode ?? "")) return true;
  const defines = command === "verilog_defines" ? lasting : new Map(lasting);
  let isKnown = true;
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (word === "-formal") defines.set("FORMAL", "1");
    else if (word === "--top") script.top = words.shift();
    else if (word === "--std") words.shift();
    else if (word.startsWith("-D")) define(defines, word.slice(2) || words.shift());
    // Every folder of the task's files is searched for includes.
    else if (word === "-I" || word === "-incdir") words.shift();
    else if (word.startsWith("-")) isKnown &&= HARMLESS_OPTION.test(word) || word.startsWith("-I");
    else script.reads.push({ name: word.replaceAll('"', ""), defines });
  }
  return isKnown;
}

function elaborate(script: Script, command: string, words: string[]): boolean {
  const [values, modules]: [Script["parameters"], string[]] = [[], []];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (word === "-top") script.top = words.shift();
    else if (word === "-chparam" || word === "-set")
      values.push({ name: words.shift() ?? "", value: words.shift() ?? "" });
    else if (command === "chparam" && /^\w+$/.test(word)) modules.push(word);
    else if (!HARMLESS_OPTION.test(word)) return false;
  }
  if (command === "chparam" && modules.length !== 1) return false;
  script.parameters.push(...values.map((value) => ({ ...value, module: modules[0] ?? script.top })));
  return true;
}
