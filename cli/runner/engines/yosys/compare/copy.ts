import { AND, type Bit, FALSE, type Graph, nodeOf, WIRE } from "../model/graph.ts";

const [UNSEEN, OPEN] = [-1, -2];

/** Copies the logic that is asked for into another graph, without wires and with each gate after its inputs. */
export class Copy {
  readonly #from: Graph;
  readonly #to: Graph;
  readonly #copied: Int32Array;
  readonly #onLeaf: (node: number) => Bit;
  readonly #onLoop: (nodes: number[]) => Bit;

  /** `onLoop` gets the nodes of a combinational loop, and gives what cuts it. */
  constructor(from: Graph, to: Graph, onLeaf: (node: number) => Bit, onLoop = (_: number[]) => FALSE) {
    [this.#from, this.#to, this.#onLeaf, this.#onLoop] = [from, to, onLeaf, onLoop];
    this.#copied = new Int32Array(from.size).fill(UNSEEN);
    this.#copied[0] = FALSE;
  }

  has(bit: Bit): boolean {
    return (this.#copied[nodeOf(bit)] ?? UNSEEN) >= 0;
  }

  of(bit: Bit): Bit {
    const [from, copied] = [this.#from, this.#copied];
    const path = this.has(bit) ? [] : [nodeOf(bit)];
    const done = (each: Bit) =>
      this.has(each)
        ? (copied[nodeOf(each)] ?? 0) ^ (each & 1)
        : this.#onLoop(path.slice(path.indexOf(nodeOf(each))));
    for (let node = path.at(-1); node !== undefined; node = path.at(-1)) {
      const [isGate, isWire] = [from.kinds[node] === AND, from.kinds[node] === WIRE];
      const [left, right] = [from.left[node] ?? 0, from.right[node] ?? 0];
      copied[node] = OPEN;
      if ((isGate || isWire) && copied[nodeOf(left)] === UNSEEN) path.push(nodeOf(left));
      else if (copied[nodeOf(right)] === UNSEEN) path.push(nodeOf(right));
      else {
        copied[node] = isGate
          ? this.#to.and(done(left), done(right))
          : isWire
            ? done(left)
            : this.#onLeaf(node);
        path.pop();
      }
    }
    return done(bit);
  }
}
