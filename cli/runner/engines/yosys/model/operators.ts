// The combinational cells of Yosys, as gates. Where Verilog gives `x`, the solver may choose any value.
import * as words from "./arithmetic.ts";
import { type Bit, FALSE, type Graph, not, Unmodelled, type Word } from "./graph.ts";
import { type Cell, numberOf } from "./netlist.ts";

/** The value at a cell's port `Y`. `port` gives the value at another. */
export function operate(graph: Graph, cell: Cell, port: (name: string) => Word): Word {
  const width = cell.connections.Y?.length ?? 0;
  const result =
    selection(graph, cell.type, port, width) ?? operation(graph, cell, port("A"), port("B"), width);
  return words.resized(result, width);
}

const unknownIf = (graph: Graph, isUnknown: Bit, word: Word) =>
  isUnknown === FALSE ? word : word.map((bit) => graph.mux(isUnknown, graph.free("x"), bit));

function selection(
  graph: Graph,
  type: string,
  port: (name: string) => Word,
  width: number,
): Word | undefined {
  if (!/^\$(?:p|b|bw|de)?mux$/.test(type)) return undefined;
  const [a, b, selects] = [port("A"), port("B"), port("S")];
  if (type === "$bwmux") return a.map((bit, at) => graph.mux(selects[at] ?? FALSE, b[at] ?? FALSE, bit));
  if (type === "$bmux")
    return selects.reduceRight(
      (rest, select) => words.chosen(graph, select, rest.slice(rest.length / 2), rest),
      a,
    );
  if (type === "$demux")
    return selects.reduce(
      (part, select) => [not(select), select].flatMap((side) => part.map((bit) => graph.and(side, bit))),
      a,
    );
  let [value, some, several] = [a, FALSE, FALSE];
  for (const [at, select] of selects.entries()) {
    value = words.chosen(graph, select, b.slice(at * width, (at + 1) * width), value);
    [some, several] = [graph.or(some, select), graph.or(several, graph.and(some, select))];
  }
  return unknownIf(graph, several, value);
}

function operation(graph: Graph, cell: Cell, left: Word, right: Word, width: number): Word {
  const [isLeftSigned, isRightSigned] = [numberOf(cell, "A_SIGNED") === 1, numberOf(cell, "B_SIGNED") === 1];
  const isSigned = isLeftSigned && isRightSigned;
  const widest = Math.max(left.length, right.length, width);
  const [a, b] = [words.resized(left, widest, isSigned), words.resized(right, widest, isSigned)];
  const alone = words.resized(left, Math.max(left.length, width), isLeftSigned);
  const isNegative = isRightSigned ? (right.at(-1) ?? FALSE) : FALSE;
  const parity = () => left.reduce((x, y) => graph.xor(x, y), FALSE);
  const eitherWay = (word: Word, fill: () => Bit) =>
    words.chosen(
      graph,
      isNegative,
      isNegative === FALSE ? word : words.shifted(graph, word, words.negated(graph, right), -1, fill),
      words.shifted(graph, word, right, 1, fill),
    );
  const division = (part: "quotient" | "remainder") =>
    unknownIf(graph, not(graph.any(b)), words.divided(graph, a, b, isSigned)[part]);
  const x = () => graph.free("x");

  const operations: Record<string, () => Word> = {
    $buf: () => alone,
    $pos: () => alone,
    $not: () => alone.map(not),
    $neg: () => words.negated(graph, alone),
    $and: () => words.pairwise(a, b, (p, q) => graph.and(p, q)),
    $or: () => words.pairwise(a, b, (p, q) => graph.or(p, q)),
    $xor: () => words.pairwise(a, b, (p, q) => graph.xor(p, q)),
    $xnor: () => words.pairwise(a, b, (p, q) => not(graph.xor(p, q))),
    $reduce_and: () => [graph.all(left)],
    $reduce_or: () => [graph.any(left)],
    $reduce_bool: () => [graph.any(left)],
    $reduce_xor: () => [parity()],
    $reduce_xnor: () => [not(parity())],
    $logic_not: () => [not(graph.any(left))],
    $logic_and: () => [graph.and(graph.any(left), graph.any(right))],
    $logic_or: () => [graph.any([...left, ...right])],
    $eq: () => [words.equal(graph, a, b)],
    $eqx: () => [words.equal(graph, a, b)],
    $ne: () => [not(words.equal(graph, a, b))],
    $nex: () => [not(words.equal(graph, a, b))],
    $lt: () => [words.less(graph, a, b, isSigned)],
    $gt: () => [words.less(graph, b, a, isSigned)],
    $le: () => [not(words.less(graph, b, a, isSigned))],
    $ge: () => [not(words.less(graph, a, b, isSigned))],
    $add: () => words.sum(graph, a, b),
    $sub: () => words.difference(graph, a, b),
    $mul: () => words.product(graph, a.slice(0, width), b.slice(0, width)),
    $div: () => division("quotient"),
    $mod: () => division("remainder"),
    $pow: () => unknownIf(graph, isNegative, words.power(graph, alone, right)),
    $shl: () => words.shifted(graph, alone, right, -1, () => FALSE),
    $sshl: () => words.shifted(graph, alone, right, -1, () => FALSE),
    $shr: () => words.shifted(graph, alone, right, 1, () => FALSE),
    $sshr: () => words.shifted(graph, alone, right, 1, () => (isLeftSigned && alone.at(-1)) || FALSE),
    $shift: () => eitherWay(alone, () => FALSE),
    $shiftx: () =>
      eitherWay(
        alone.map((_, at) => left[at] ?? x()),
        x,
      ),
  };
  const result = operations[cell.type]?.();
  if (!result) throw new Unmodelled(`Yosys gives a cell of the type ${cell.type}`);
  return result;
}
