// Reads and assigns variables during one replay. What was not assigned in it comes from the waveform.
import { constantTerm, typeNamed } from "../../rtl/design/constants.ts";
import type { Named, Scope } from "../../rtl/design/scope.ts";
import type { Shape } from "../../rtl/design/shapes.ts";
import { MAX_WIDTH } from "../../rtl/logic/literals.ts";
import type { Expression, ExpressionOf } from "../../rtl/logic/syntax.ts";
import { writtenBy } from "../../rtl/logic/walk.ts";
import { type Bits, unknownBits } from "../../rtl/values/bits.ts";
import { converted, termOf } from "../../rtl/values/evaluate.ts";
import { fixed, own, type Term, unsized } from "../../rtl/values/term.ts";
import { type Read, survivors, type Write } from "./evidence.ts";
import { extract, insert } from "./parts.ts";
import { type Reference, referenceTo } from "./references.ts";

export interface Values {
  shapeOf(variable: Named): Shape | undefined;
  /** A whole word. It has no `bits` if it was not recorded. */
  sample(variable: Named, word: string): { bits: Bits | undefined; time: number; via?: Write[] };
}

export type Manner = Pick<Write, "at" | "endLine" | "guards" | "isCertain" | "isCopy"> & {
  isBlocking: boolean;
};

/** Some bits from `offset` up, once a write has taken effect, or may have. */
function applied(bits: Bits, offset: number, write: Write): Bits {
  const at = write.offset - offset;
  const old = extract(bits, at, write.bits.length);
  const either = () => Array.from(write.bits, (bit, index) => (bit === old[index] ? bit : "?")).join("");
  return insert(bits, at, write.isCertain ? write.bits : either());
}

type Call = (call: ExpressionOf<"call">, scope: Scope) => Term<Read> | undefined;

export class Frame {
  /** Why some of the code could not be read. */
  doubt: string | undefined;
  readonly #values: Values;
  readonly #call: Call;
  /** The blocking assignments that later reads see. */
  readonly #assigned = new Map<Named, Write[]>();
  readonly #blocking: Write[] = [];
  readonly #deferred: Write[] = [];

  constructor(values: Values, call: Call) {
    this.#values = values;
    this.#call = call;
  }

  /** In the order in which they take effect. */
  get writes(): Write[] {
    return [...this.#blocking, ...this.#deferred];
  }

  shapeOf = (variable: Named): Shape | undefined => this.#values.shapeOf(variable);

  term(expression: Expression, scope: Scope): Term<Read> {
    return termOf(expression, (operand) => {
      if (operand.kind === "unread") this.doubt ??= operand.reason;
      if (operand.kind === "cast") {
        const shape = typeNamed(operand.to, scope);
        return shape && converted(this.term(operand.operand, scope), shape.width, shape.signed);
      }
      if (operand.kind === "call") {
        const isQuery = operand.callee.kind === "name" && /^\$(?:bits|size)$/.test(operand.callee.name);
        return isQuery ? constantTerm(operand, scope) : this.#call(operand, scope);
      }
      const reference = referenceTo(operand, scope, this);
      return reference && this.#read(reference);
    });
  }

  #read(reference: Reference): Term<Read> {
    const { variable, word, shape, lost, outOfRange, inputs, wordWidth } = reference;
    const size = shape?.width ?? 1;
    const term = fixed(size, shape?.signed ?? false, () => {
      const { time, bits: whole, via } = this.#values.sample(variable, word);
      const isPlaced = shape && !lost;
      const [offset, width] = isPlaced ? [reference.offset, size] : [0, wordWidth];
      const bits = whole && isPlaced ? extract(whole, offset, width) : unknownBits(width);
      const read: Read = { variable, word, offset, bits, time, via, outOfRange };
      if (lost === "x") {
        const none = "x".repeat(size);
        return { bits: none, inputs: outOfRange ? [{ ...read, bits: none }, ...inputs] : inputs };
      }
      const earlier = survivors(this.#assigned.get(variable) ?? [], read);
      if (earlier.length > 0) read.via = earlier;
      if (isPlaced) read.bits = earlier.reduceRight((value, write) => applied(value, offset, write), bits);
      return { bits: isPlaced ? read.bits : unknownBits(size), inputs: [read, ...inputs] };
    });
    return shape ? term : unsized([term]);
  }

  /** Without a `value`, the target gets bits that are not known. */
  assign(target: Expression, scope: Scope, value: Term<Read> | undefined, manner: Manner): void {
    const references = writtenBy(target).map((part) => referenceTo(part, scope, this));
    let rest = references.reduce((sum, each) => sum + (each?.shape?.width ?? NaN), 0);
    const result = own(
      value && rest <= MAX_WIDTH ? converted(value, rest, false) : unsized(value ? [value] : []),
    );
    const isKnown = result.bits.length === rest;
    const { isBlocking, ...site } = manner;
    for (const reference of references) {
      rest -= reference?.shape?.width ?? NaN;
      if (!reference || reference.lost === "x") continue;
      const { variable, word, shape, lost, wordWidth } = reference;
      const width = lost ? undefined : shape?.width;
      this.#add(isBlocking, {
        ...site,
        variable,
        word,
        offset: width ? reference.offset : 0,
        bits: width && isKnown ? extract(result.bits, rest, width) : unknownBits(width ?? wordWidth),
        inputs: [...result.inputs, ...reference.inputs],
        isCertain: site.isCertain && (width !== undefined || (target.kind === "name" && !word)),
        isCopy: site.isCopy && width === wordWidth && result.inputs[0]?.bits.length === width,
      });
    }
  }

  /** Drops what was assigned to a variable, as to a function's result once it is read. */
  forget(variable: Named): void {
    this.#assigned.delete(variable);
  }

  /** Makes unknown what was only perhaps assigned. */
  blur(): void {
    for (const writes of this.#assigned.values()) {
      for (const [at, write] of writes.entries())
        if (!write.isCertain) writes[at] = { ...write, bits: unknownBits(write.bits.length) };
    }
  }

  #add(isBlocking: boolean, write: Write): void {
    (isBlocking ? this.#blocking : this.#deferred).push(write);
    if (!isBlocking) return;
    const earlier = this.#assigned.get(write.variable) ?? [];
    const last = earlier.at(-1);
    const isSamePart =
      last?.word === write.word && last.offset === write.offset && last.bits.length === write.bits.length;
    if (write.isCertain && isSamePart) earlier.pop();
    earlier.push(write);
    this.#assigned.set(write.variable, earlier);
  }
}
