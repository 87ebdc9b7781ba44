// Seeded faults: one token of a design is replaced by another.
import { createHash } from "node:crypto";
import { posix } from "node:path";

const OPERATORS = {
  "+": "-",
  "-": "+",
  "&": "|",
  "|": "&",
  "^": "|",
  "&&": "||",
  "||": "&&",
  "==": "!=",
  "!=": "==",
  "<<": ">>",
  ">>": "<<",
  ">=": "<",
  "!": "",
  "~": "",
};

// Comments, strings, directives and ranges are single tokens, so that nothing in them is changed.
const TOKEN =
  /\/\/.*|\/\*[^]*?\*\/|"(?:\\.|[^"\\\n])*"|`(?:timescale|include).*|\[[^[\]\n]*:[^[\]\n]*\]|\d*'s?[bodh][\w?]+|[\w$]+|[-+&|^=!<>~:]+/gi;
const CONSTANT = /^(\d*'s?[bodh][\da-f_]*)([\da-f])$/i;
const TEST_NAME = /(?:^|[^a-z])tb|tb(?:[^a-z]|$)|test|bench/i;

function replacementFor(token) {
  if (Object.hasOwn(OPERATORS, token)) return OPERATORS[token];
  const [, head, lastDigit] = CONSTANT.exec(token) ?? [];
  return head && head + (Number.parseInt(lastDigit, 16) ^ 1).toString(16);
}

/** Each change that a fault may make. A testbench and its helpers are left alone. */
export function possibleFaults(files, sources, testbenchFile) {
  return sources
    .filter((path) => path !== testbenchFile && !TEST_NAME.test(posix.basename(path)))
    .flatMap((path) =>
      [...files[path].toString("latin1").matchAll(TOKEN)]
        .map(({ 0: from, index }) => ({ path, index, from, to: replacementFor(from) }))
        .filter(({ to }) => to !== undefined),
    );
}

/** The lowest hash wins, so a seed keeps its fault when the order of the sources changes. */
export function seededFault(files, faults, seed) {
  const rank = ({ path, index }) => createHash("sha256").update(`${seed} ${path} ${index}`).digest("hex");
  const { path, index, from, to } = faults
    .map((fault) => ({ ...fault, rank: rank(fault) }))
    .reduce((best, fault) => (fault.rank < best.rank ? fault : best));
  const text = files[path].toString("latin1");
  const before = text.slice(0, index);
  return {
    path,
    bytes: Buffer.from(before + to + text.slice(index + from.length), "latin1"),
    description: `${path}:${before.split("\n").length}, "${from}" to "${to}"`,
  };
}
