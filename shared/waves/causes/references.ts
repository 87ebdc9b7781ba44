// Finds the variable and the bits that a name with its selects and members stands for.
import { resolve } from "../../rtl/design/constants.ts";
import type { Select } from "../../rtl/design/names.ts";
import { isSignal, type Named, type Scope } from "../../rtl/design/scope.ts";
import { partOf, type Shape } from "../../rtl/design/shapes.ts";
import { MAX_WIDTH } from "../../rtl/logic/literals.ts";
import type { Expression } from "../../rtl/logic/syntax.ts";
import { hasXz, toInteger } from "../../rtl/values/bits.ts";
import { own, type Term } from "../../rtl/values/term.ts";
import { ANY_WORD, type Read } from "./evidence.ts";

export interface Reference {
  variable: Named;
  word: string;
  /** The width of the whole word. */
  wordWidth: number;
  /** Undefined for what is no vector of a known width. */
  shape: Shape | undefined;
  offset: number;
  /** What its indexes read. */
  inputs: Read[];
  /** `x` if an index is `x` or outside its range, and `?` if one cannot be told. */
  lost?: "x" | "?";
  outOfRange?: string;
}

export interface Resolver {
  shapeOf(variable: Named): Shape | undefined;
  term(expression: Expression, scope: Scope): Term<Read>;
}

/** A waveform has an array's words one by one. */
export function wordShape(shape: Shape | undefined): Shape | undefined {
  return shape?.array?.isUnpacked ? wordShape(shape.array.element) : shape;
}

export function referenceTo(expression: Expression, scope: Scope, resolver: Resolver): Reference | undefined {
  const meaning = resolve(expression, scope);
  if (meaning?.kind !== "named") return undefined;
  const { named: variable, selects } = meaning;
  const shape = resolver.shapeOf(variable);
  const wordWidth = (isSignal(variable) ? wordShape(shape) : shape)?.width ?? 1;
  const reference: Reference = { variable, word: "", wordWidth, shape, offset: 0, inputs: [] };
  if (wordWidth > MAX_WIDTH) return { ...reference, wordWidth: 1, shape: undefined };

  for (const select of selects) narrow(reference, select, (index) => resolver.term(index, scope));
  const isArray = isSignal(variable) && reference.shape?.array?.isUnpacked;
  if (isArray) return { ...reference, word: ANY_WORD, shape: undefined };
  return (reference.shape?.width ?? 0) > MAX_WIDTH ? { ...reference, shape: undefined } : reference;
}

function narrow(reference: Reference, select: Select, term: (index: Expression) => Term<Read>): void {
  const indexes: number[] = [];
  function integer(expression: Expression) {
    const index = term(expression);
    const { bits, inputs } = own(index);
    const value = toInteger(bits, index.signed);
    reference.inputs.push(...inputs);
    if (value === undefined) reference.lost = hasXz(bits) ? "x" : (reference.lost ?? "?");
    else indexes.push(Number(value));
    return value === undefined ? undefined : Number(value);
  }
  const { shape: outer, variable } = reference;
  const part = outer && partOf(outer, [select], integer);
  reference.shape = part?.shape;
  if (!outer || !part) return;

  const { array } = outer;
  const isOutside = part.offset < 0 || part.offset + part.shape.width > outer.width;
  if (isOutside) {
    const range = `[${array?.left ?? outer.width - 1}:${array?.right ?? 0}]`;
    reference.outOfRange = `the select at ${indexes[0]} is outside ${variable.declaration.name}${range}`;
    // Past the end of an inner dimension lie its neighbour's bits.
    if (select.kind === "index") reference.lost = "x";
    else if (outer.width !== reference.wordWidth) reference.lost ??= "?";
  }
  if (!array?.isUnpacked || !isSignal(variable)) reference.offset += part.offset;
  else
    reference.word =
      reference.lost || select.kind !== "index" ? ANY_WORD : `${reference.word}[${indexes[0]}]`;
}
