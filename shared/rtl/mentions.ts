// What a file declares and needs, in source order and with its conditionals, so that it can be replayed
// under any set of defines. It looks at a few tokens at a time, so a broken file still gives most of them.
import { Code } from "./code.ts";
import { isKeyword, VERILOG_KEYWORDS } from "./keywords.ts";
import { tokenize } from "./tokenize.ts";
import { UNIT_ENDS, UNIT_STARTS } from "./units.ts";

type Kind =
  | "ifdef"
  | "ifndef"
  | "elsif"
  | "else"
  | "endif"
  | "define"
  | "undef"
  | "include"
  | "macro"
  // What a file declares: a module, a package, or another unit such as an interface.
  | "module"
  | "package"
  | "unit"
  | "end"
  // What it uses: surely a module, a package or a class, or a name that may be a module's or an interface's.
  | "instance"
  | "scope"
  | "name"
  // The target of a bind, and the start of a hierarchical name that nothing in the file declares.
  | "bind"
  | "reference"
  // A string that may name a file, one that surely does, and a file that is read under a computed name.
  | "string"
  | "data"
  | "computed"
  // A path delay, and a call that prints or ends the simulation.
  | "delay"
  | "report"
  | "dump"
  | "modern";

export interface Mention {
  kind: Kind;
  name: string;
  offset: number;
  /** For a define, what its text mentions. */
  body?: Mention[];
}

export const isDeclaration = ({ kind }: Pick<Mention, "kind">): boolean =>
  kind === "module" || kind === "package" || kind === "unit";

const WITH_NAME = ["ifdef", "ifndef", "elsif", "else", "endif", "undef"] as const;

const IGNORED_DIRECTIVES =
  /^(?:resetall|(?:end)?celldefine|(?:no)?unconnected_drive|undefineall|(?:begin|end)_keywords|(?:end)?protect(?:ed)?|default_nettype|pragma|line|uselib|timescale|__FILE__|__LINE__)$/;
/** Words of the constructs that Icarus Verilog lacks. */
const MODERN = new Set(
  "interface class inside property covergroup clocking bind checker type constraint".split(" "),
);
/** Whether a mention need be kept only once between two directives or unit boundaries. */
const isRepeatable = ({ kind }: Pick<Mention, "kind">) =>
  !isDeclaration({ kind }) && !/^(?:if|els|end|define|undef|include)/.test(kind);
const READS_FILE = /^\$(?:readmem[hb]|fopen)$/;
const REPORTS = /^(?:\$(?:f?(?:display|write|monitor|strobe)[bho]?|error|fatal|finish|stop)|assert)$/;
const MAX_NAME_LENGTH = 1024;

export function readMentions(source: string, inMacro = false): Mention[] {
  const code = new Code(tokenize(source, true));
  const mentions: Mention[] = [];
  const seen = new Set<string>();
  let macroArgumentsEnd = 0;
  for (let index = 0; index < code.length; index++) {
    const isArgument = index < macroArgumentsEnd || (inMacro && code.length === 1);
    const found = code.isMacro(index) ? directive(code.at(index), inMacro) : mention(code, index, isArgument);
    if (!found || found.name.length > MAX_NAME_LENGTH) continue;
    if (found.kind === "macro" && code.at(index + 1) === "(")
      macroArgumentsEnd = Math.max(macroArgumentsEnd, code.next(index + 1));
    if (!isRepeatable(found)) seen.clear();
    else if (seen.size === seen.add(`${found.kind} ${found.name}`).size) continue;
    mentions.push({ ...found, offset: code.offset(index) });
  }
  return withoutLocalReferences(mentions, code);
}

/** A name that also stands without a dot after it is a variable or an instance of this file. */
function withoutLocalReferences(mentions: Mention[], code: Code): Mention[] {
  const foreign = new Set(mentions.filter(({ kind }) => kind === "reference").map(({ name }) => name));
  for (let index = 0; index < code.length && foreign.size > 0; index++) {
    if (!foreign.has(code.at(index)) || code.at(index + 1) === ".") continue;
    const namesModule =
      ["module", "bind", "."].includes(code.at(index - 1)) ||
      code.at(index - 2) === "endmodule" ||
      code.at(index - 4) === "$dumpvars";
    if (!namesModule) foreign.delete(code.at(index));
  }
  return mentions.filter(({ kind, name }) => kind !== "reference" || foreign.has(name));
}

type Found = Omit<Mention, "offset"> | undefined;

function directive(text: string, inMacro: boolean): Found {
  const [start = "", word = "", name = ""] = /^`([\w$]*)\s*([\w$]*)/.exec(text) ?? [];
  const kind = WITH_NAME.find((each) => each === word);
  if (kind) return { kind, name };
  if (word === "include") return { kind: "include", name: /["<]([^">]*)/.exec(text)?.[1] ?? "" };
  if (word !== "define")
    return word === "" || IGNORED_DIRECTIVES.test(word) ? undefined : { kind: "macro", name: word };
  if (inMacro) return { kind: "define", name };
  const body = text
    .slice(start.length)
    .replace(/^\([^)]*\)/, "")
    .replaceAll(/\\(?=\r?\n)|``[\w$]*/g, " ");
  return { kind: "define", name, body: readMentions(body, true) };
}

function mention(code: Code, index: number, isMacroArgument: boolean): Found {
  const [before, text, after] = [code.at(index - 1), code.at(index), code.at(index + 1)];
  if (text.startsWith('"')) {
    const name = text.slice(1, -1);
    const isWritten =
      after === "," ? /^"[wa]/.test(code.at(index + 2)) : after === ")" && code.at(index - 2) === "$fopen";
    if (isWritten || /^\$(?:dumpfile|writemem[hb])$/.test(code.at(index - 2))) return undefined;
    if (READS_FILE.test(code.at(index - 2))) return { kind: "data", name };
    return /\.\w{1,10}$/.test(name.slice(-11)) ? { kind: "string", name } : undefined;
  }
  if (READS_FILE.test(text))
    return readsComputedName(code, index) ? { kind: "computed", name: "" } : undefined;
  if (text === "$dumpvars") return { kind: "dump", name: "" };
  if (REPORTS.test(text)) return { kind: "report", name: "" };
  if (text === "$sdf_annotate" || (text === "specify" && after !== "endspecify"))
    return { kind: "delay", name: "" };
  if (before === "bind" && code.isName(index) && !VERILOG_KEYWORDS.has(text))
    return { kind: "bind", name: code.name(index) };
  if (text === "'" && after === "{") return { kind: "modern", name: "" };
  if (before === "." && code.at(index - 2) === "$root" && after === "." && code.isName(index))
    return { kind: "reference", name: code.name(index) };
  if (!code.isName(index) || before === "." || before === "::") return undefined;

  if (UNIT_ENDS.has(text)) return { kind: "end", name: "" };
  if (UNIT_STARTS.has(text) && !["virtual", "extern", "(", ","].includes(before)) {
    const at = after === "automatic" || after === "static" ? index + 2 : index + 1;
    if (code.isName(at) && !VERILOG_KEYWORDS.has(code.at(at)) && code.at(at) !== "class") {
      const kind = text === "package" ? text : text.endsWith("module") ? "module" : "unit";
      return { kind, name: code.name(at) };
    }
  }
  if (MODERN.has(text) || text === "modport") return { kind: "modern", name: "" };
  if (VERILOG_KEYWORDS.has(text) || UNIT_STARTS.has(before)) return undefined;
  const kind = useAt(code, index) ?? (isMacroArgument ? "name" : undefined);
  return kind && { kind: isKeyword(text) ? "name" : kind, name: code.name(index) };
}

function readsComputedName(code: Code, call: number): boolean {
  const { from, to } = code.inside(call + 1);
  // With no mode, $fopen opens a file to write.
  const isWritten = code.at(call) === "$fopen" && (to - from === 1 || /^"[wa]/.test(code.at(to - 1)));
  return !isWritten && !code.at(from).startsWith('"');
}

/** Whether what follows a list of parameters shows it to be a class's or an interface's: an instance has ports. */
function isOfType(code: Code, at: number): boolean {
  if (code.at(at) === "::") return true;
  let end = at + 1;
  while (code.at(end) === "[") end = code.next(end);
  return code.isName(at) && [";", ",", "=", ")"].includes(code.at(end));
}

function useAt(code: Code, index: number): Kind | undefined {
  const isPlain = (at: number) => code.isName(at) && !VERILOG_KEYWORDS.has(code.at(at));
  const [before, after] = [code.at(index - 1), code.at(index + 1)];
  if (after === "::") return "scope";
  // A block's label and a function's type stand where an instance's module does.
  if (before === ":" && /^(?:begin|end|fork|join)/.test(code.at(index - 2))) return undefined;
  const sure = ["function", "automatic", "static", "class", "extends"].includes(before) ? "name" : "instance";
  if (after === "#")
    return code.at(index + 2) === "(" && !isOfType(code, code.next(index + 2)) ? sure : "name";
  if (isPlain(index + 1)) {
    const connections = code.at(index + 2) === "[" ? code.next(index + 2) : index + 2;
    return code.at(connections) === "(" && !isKeyword(after) ? sure : "name";
  }
  if (code.isMacro(index + 1) || (after === "." && isPlain(index + 3))) return "name";
  return after === "." ? "reference" : undefined;
}
