// Reads what a dump needs to know from the assembly text that Icarus compiles a design into.

export interface Scope {
  label: string;
  /** The whole dotted name. */
  name: string;
  /** The module that it is, or lies in. */
  module: string;
  parent: Scope | undefined;
}

export interface Memory {
  label: string;
  name: string;
  scope: Scope;
  words: number;
  width: number;
  /** For an array of nets, the labels of its words. */
  nets?: string[];
}

export interface Program {
  /** The precision, as a power of ten of a second. */
  precision: number;
  /** Those that a dump can hold, by label. */
  scopes: Map<string, Scope>;
  memories: Memory[];
  /** Each call of `$dumpvars`, with its line in the program. */
  dumps: { line: number; operands: string[] }[];
  /** Whether it prints to a descriptor, which may be that of its output. */
  printsToFiles: boolean;
}

/** Begins a line that calls a system task, for `sed -E`. The task's name follows. */
export const CALL = String.raw`^ +%vpi_call[^"]*"\$`;

/** Has `sed -E` print the lines that `readProgram` takes. */
export const OUTLINE = [
  String.raw`/^(:ivl_version|:vpi_time_precision|S_[^ ]+ \.scope |v[^ ]+ \.array[^ ]* "|v[^ ]+ \.net[^ ]* v)/p`,
  `/${CALL}f(display|write|strobe|monitor)/p`,
  `/${CALL}dumpvars"/{=;p;}`,
];

const NAME = String.raw`"((?:[^"\\]|\\.)*)"`;
const SCOPE = new RegExp(String.raw`^(\w+) \.scope ([\w.]+), ${NAME} ${NAME}[\d, ]*(S_\w+)?;`);
/** Arrays of reals, strings and objects have other endings. One of nets has no width of its own. */
const ARRAY = new RegExp(
  String.raw`^(\w+) \.array(?:/(?:[is]|2[su]))? ${NAME}, (-?\d+) (-?\d+)(?:, (-?\d+) (-?\d+))?;`,
);
const NET_WORD = /^(\w+) \.net(?:8|\/2?[su]|8\/2?[su])? (v\w+) \d+, (-?\d+) (-?\d+),/;
/** Before its release 13, Icarus crashes when a dumped word of a `bit` or `int` array changes. */
const WATCHES_TWO_STATES = /^:ivl_version "(?:13\.\d+ \(stable|1[4-9]|[2-9]\d)/;
const STATIC_SCOPES = new Set(["module", "generate", "begin", "fork", "task"]);

const span = (left = "0", right = "0") => Math.abs(Number(left) - Number(right)) + 1;

export function readProgram(outline: string[]): Program {
  const program: Program = { precision: 0, scopes: new Map(), memories: [], dumps: [], printsToFiles: false };
  const netArrays = new Map<string, Memory>();
  let scope: Scope | undefined;
  let canWatchTwoStates = false;
  for (const [at, line] of outline.entries()) {
    if (line.startsWith(":ivl_version")) canWatchTwoStates = WATCHES_TWO_STATES.test(line);
    else if (line.startsWith(":")) program.precision = Number(line.replaceAll(/[^-\d]/g, ""));
    else if (line.startsWith("S_")) {
      scope = readScope(line, program.scopes);
      if (scope) program.scopes.set(scope.label, scope);
    } else if (line.startsWith(" ")) {
      const operands = /^[^"]*"\$dumpvars"(.*) \{/.exec(line)?.[1]?.match(/&?\w+<[^>]*>|[^, ]+/g);
      if (/^[^"]*"\$f/.test(line)) program.printsToFiles = true;
      else program.dumps.push({ line: Number(outline[at - 1]), operands: operands ?? [] });
    }

    const [, label, name = "", last, first, msb, lsb] = ARRAY.exec(line) ?? [];
    if (label && scope && (canWatchTwoStates || !line.startsWith(`${label} .array/2`))) {
      const memory: Memory = { label, name, scope, words: span(last, first), width: span(msb, lsb) };
      if (msb === undefined) netArrays.set(label, Object.assign(memory, { nets: [] }));
      program.memories.push(memory);
    }
    const [, word, array = "", left, right] = NET_WORD.exec(line) ?? [];
    const owner = netArrays.get(array);
    if (word && owner) {
      owner.nets?.push(word);
      owner.width = span(left, right);
    }
  }
  return program;
}

function readScope(line: string, known: Map<string, Scope>): Scope | undefined {
  const [, label, kind = "", name = "", type = "", above] = SCOPE.exec(line) ?? [];
  const parent = known.get(above ?? "");
  if (!label || !STATIC_SCOPES.has(kind) || (above && !parent) || type === "bondpad_probe") return undefined;
  const module = kind === "module" ? type : (parent?.module ?? "");
  return { label, name: parent ? `${parent.name}.${name}` : name, module, parent };
}

/** How many levels down a scope lies from the nearest of `roots`, which is level 1. */
export function depthIn(scope: Scope | undefined, roots: Set<string>): number {
  if (!scope) return Infinity;
  return roots.has(scope.label) ? 1 : 1 + depthIn(scope.parent, roots);
}
