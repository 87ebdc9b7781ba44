// A circuit as AND gates, inverters and registers that start at zero, which is what a model checker reads.
import { formatCount } from "../../../../../shared/base/text.ts";

/** Twice a node's number, plus one if it is inverted. */
export type Bit = number;
/** The least significant bit comes first. */
export type Word = Bit[];

export const [FALSE, TRUE] = [0, 1];
export const not = (bit: Bit): Bit => bit ^ 1;
export const nodeOf = (bit: Bit): number => bit >>> 1;

export const [CONSTANT, FREE, REGISTER, AND, WIRE] = [0, 1, 2, 3, 4];

/** Why the solver may choose a bit's value. */
export type Freedom = "input" | "initial" | "x" | "undriven" | "black box" | "loop";

const MAX_NODES = 2_000_000;

/** The design has something that the model cannot express. The message completes "It cannot be modelled:". */
export class Unmodelled extends Error {}

export class Graph {
  readonly kinds: number[] = [CONSTANT];
  /** A gate's first input, a wire's driver, or a register's next value. */
  readonly left: Bit[] = [FALSE];
  readonly right: Bit[] = [FALSE];
  readonly freedoms = new Map<number, Freedom>();
  /** True in the first step alone. */
  readonly isFirst: Bit;
  readonly #gates = new Map<number, Bit>();

  constructor() {
    this.isFirst = not(this.#add(REGISTER, TRUE));
  }

  get size(): number {
    return this.kinds.length;
  }

  free(why: Freedom): Bit {
    this.freedoms.set(this.size, why);
    return this.#add(FREE, FALSE);
  }

  /** A bit that can be used before `drive` says what it is. */
  wire(): Bit {
    return this.#add(WIRE, 2 * this.size);
  }

  drive(wire: Bit, driver: Bit): void {
    this.left[nodeOf(wire)] = driver;
  }

  /** What drives a wire, or undefined for any other bit and for a wire that has no driver yet. */
  driverOf(bit: Bit): Bit | undefined {
    const [node, driver = FALSE] = [nodeOf(bit), this.left[nodeOf(bit)]];
    return this.kinds[node] === WIRE && driver !== 2 * node ? driver : undefined;
  }

  /** Gives a register's value. `next` gets that, and gives the value for the following step. */
  register(initial: Bit, next: (value: Bit) => Bit): Bit {
    const flip = Number(initial === TRUE);
    const stored = this.#add(REGISTER, FALSE);
    const value = initial <= TRUE ? stored ^ flip : this.mux(this.isFirst, initial, stored);
    this.drive(stored, next(value) ^ flip);
    return value;
  }

  previous(bit: Bit, initial: Bit = FALSE): Bit {
    return bit === initial && bit <= TRUE ? bit : this.register(initial, () => bit);
  }

  /** Whether a bit was true in any earlier step. */
  wasEver(bit: Bit): Bit {
    return bit === FALSE ? FALSE : this.register(FALSE, (was) => this.or(was, bit));
  }

  and(first: Bit, second: Bit): Bit {
    const [a, b] = first < second ? [first, second] : [second, first];
    if (a === FALSE || a === not(b)) return FALSE;
    if (a === TRUE || a === b) return b;
    const key = a * 2 * MAX_NODES + b;
    const gate = this.#gates.get(key) ?? this.#add(AND, a, b);
    this.#gates.set(key, gate);
    return gate;
  }

  or(a: Bit, b: Bit): Bit {
    return not(this.and(not(a), not(b)));
  }

  xor(a: Bit, b: Bit): Bit {
    return this.mux(a, not(b), b);
  }

  mux(select: Bit, ifTrue: Bit, ifFalse: Bit): Bit {
    return ifTrue === ifFalse ? ifTrue : this.or(this.and(select, ifTrue), this.and(not(select), ifFalse));
  }

  all(bits: Bit[]): Bit {
    return bits.reduce((a, b) => this.and(a, b), TRUE);
  }

  any(bits: Bit[]): Bit {
    return bits.reduce((a, b) => this.or(a, b), FALSE);
  }

  /**
   * The nodes that some bits depend on, each gate after its inputs. With `overTime`, also through registers.
   * A combinational loop is cut for good, at a wire whose value is then free.
   */
  cone(bits: Bit[], overTime = true): number[] {
    const [NEW, OPEN, DONE] = [0, 1, 2];
    const states = new Uint8Array(this.size);
    const order: number[] = [];
    const roots = bits.map(nodeOf);
    for (const root of roots) {
      for (const path = states[root] === NEW ? [root] : []; path.length > 0;) {
        const node = path.at(-1) ?? 0;
        const kind = this.kinds[node];
        const [a, b] = [nodeOf(this.left[node] ?? 0), nodeOf(this.right[node] ?? 0)];
        states[node] = OPEN;
        const isGate = kind === AND || (kind === WIRE && (overTime || a !== node));
        const input = isGate && states[a] !== DONE ? a : kind === AND && states[b] !== DONE ? b : undefined;
        if (input === undefined) {
          if (kind === REGISTER && overTime) roots.push(a);
          states[node] = DONE;
          order.push(node);
          path.pop();
        } else if (states[input] === NEW) path.push(input);
        else {
          while (this.kinds[path.at(-1) ?? 0] !== WIRE) states[path.pop() ?? 0] = NEW;
          this.kinds[path.at(-1) ?? 0] = FREE;
          this.freedoms.set(path.at(-1) ?? 0, "loop");
        }
      }
    }
    return order;
  }

  #add(kind: number, left: Bit, right: Bit = FALSE): Bit {
    if (this.size === MAX_NODES)
      throw new Unmodelled(
        `it has more than ${formatCount(MAX_NODES)} gates. Try a smaller top, or parameters that shrink its memories`,
      );
    this.left.push(left);
    this.right.push(right);
    return 2 * (this.kinds.push(kind) - 1);
  }
}
