// Writes the binary AIGER format, with one output.
import { AND, type Bit, FALSE, FREE, type Graph, nodeOf, REGISTER, TRUE, WIRE } from "./graph.ts";

/**
 * Gives the file, and the node that each of its inputs stands for. The registers among the first `loose`
 * nodes start at any value, which is an input too.
 */
export function aigerOf(graph: Graph, output: Bit, loose = 0) {
  const cone = graph.cone([output]);
  const ofKind = (kind: number) => cone.filter((node) => graph.kinds[node] === kind);
  const registers = ofKind(REGISTER);
  // ABC wants an input and a register, so there is always one more of each. That register marks the start.
  const inputs = [0, ...ofKind(FREE), ...registers.filter((node) => node < loose)];
  const started = 2 * (inputs.length + 1);
  const literals = new Uint32Array(graph.size);
  const literal = (bit: Bit = FALSE) => (literals[nodeOf(bit)] ?? 0) ^ (bit & 1);

  const gates: number[] = [];
  const made = new Map<number, number>();
  let last = started + 2 * registers.length;
  const and = (a: number, b: number) => {
    const [low, high] = a < b ? [a, b] : [b, a];
    if (low === FALSE || low === (high ^ 1)) return FALSE;
    if (low === TRUE || low === high) return high;
    const known = made.get(low * 2 ** 26 + high);
    if (known) return known;
    made.set(low * 2 ** 26 + high, (last += 2));
    for (let delta of [last - high, high - low]) {
      for (; delta > 0x7f; delta >>>= 7) gates.push((delta & 0x7f) | 0x80);
      gates.push(delta);
    }
    return last;
  };
  for (const [at, node] of inputs.entries()) if (node > 0) literals[node] = 2 * (at + 1);
  for (const [at, node] of registers.entries()) {
    const stored = started + 2 * (at + 1);
    literals[node] = node < loose ? and(stored ^ 1, and(started ^ 1, literal(2 * node)) ^ 1) ^ 1 : stored;
  }
  for (const node of cone) {
    if (graph.kinds[node] === WIRE) literals[node] = literal(graph.left[node]);
    if (graph.kinds[node] === AND)
      literals[node] = and(literal(graph.left[node]), literal(graph.right[node]));
  }
  const count = last / 2 - inputs.length - registers.length - 1;
  const header = `aig ${last / 2} ${inputs.length} ${registers.length + 1} 1 ${count}`;
  const lines = [header, TRUE, ...registers.map((node) => literal(graph.left[node])), literal(output), ""];
  return {
    bytes: Buffer.concat([Buffer.from(lines.join("\n")), Buffer.from(gates)]),
    inputs,
    isFalse: literal(output) === FALSE,
  };
}
