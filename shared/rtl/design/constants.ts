// The values of parameters and the shapes of types, in one place of the hierarchy.
import { MAX_WIDTH } from "../logic/literals.ts";
import type { DataType, Expression, ExpressionOf } from "../logic/syntax.ts";
import { argumentFor, heightOf } from "../logic/walk.ts";
import { any, type Bits, fromInteger, isPlain, unknownBits } from "../values/bits.ts";
import { converted, integerOf, termOf } from "../values/evaluate.ts";
import { fixed, own, type Term } from "../values/term.ts";
import { type Evaluator, runFunction } from "./constant-functions.ts";
import { type Meaning, meaningOf } from "./names.ts";
import { isSignal, type Named, type Scope } from "./scope.ts";
import { arrayOf, builtInShape, partOf, type Shape, structOf, vector } from "./shapes.ts";

export interface Constant {
  bits: Bits;
  shape: Shape;
}

/** How deep the expressions may be, together, that wait for each other's values. */
const MAX_DEPTH = 900;
let depth = 0;
/** Working on each unknown bit of a wider signal would be slow, and tell nothing. */
const MAX_SIGNAL_WIDTH = 1024;
/** The most statements that one call of a function may run, with those that it calls. */
const MAX_STATEMENTS = 2000;
let statements = 0;
/** Those of the function that is running. */
let variables: Map<Named, Bits> | undefined;

const [values, shapes] = [
  new WeakMap<Named, Constant | undefined>(),
  new WeakMap<Named, Shape | undefined>(),
];
const started = new WeakSet<Scope>();

/** What depends on itself, or nests too deep, is unknown. */
function once<T>(
  known: WeakMap<Named, T | undefined>,
  named: Named,
  compute: () => T | undefined,
): T | undefined {
  if (!known.has(named)) known.set(named, undefined).set(named, deeper(8, compute));
  return known.get(named);
}

function deeper<T>(levels: number, compute: () => T | undefined): T | undefined {
  depth += levels;
  try {
    return depth > MAX_DEPTH ? undefined : compute();
  } finally {
    depth -= levels;
  }
}

/** A term in which each bit of a signal is unknown, so `0 && signal` still is 0. */
export const constantTerm = (expression: Expression, scope: Scope): Term<never> =>
  termOf(expression, (operand) => operandTerm(operand, scope));

export const integerIn = (expression: Expression, scope: Scope): number | undefined =>
  deeper(heightOf(expression), () => integerOf(constantTerm(expression, scope)));

/** Whether a condition holds, if the parameters decide that. */
export function truthIn(condition: Expression, scope: Scope): boolean | undefined {
  const truth = any(own(constantTerm(condition, scope)).bits);
  return truth === "1" ? true : truth === "0" ? false : undefined;
}

/** What a name, with its members and selects, means in a scope. */
export const resolve = (expression: Expression, scope: Scope, role?: "call"): Meaning | undefined =>
  meaningOf(expression, scope, integerIn, role);

const termFor = (bits: Bits, signed: boolean): Term<never> =>
  fixed(bits.length, signed, () => ({ bits, inputs: [] }));

function operandTerm(expression: Expression, scope: Scope): Term<never> | undefined {
  if (expression.kind === "call") return query(expression, scope) ?? called(expression, scope);
  if (expression.kind === "cast") {
    const shape = typeNamed(expression.to, scope);
    const bits = shape && assigned(expression.operand, scope, shape);
    return shape && bits ? termFor(bits, shape.signed) : undefined;
  }
  const meaning = resolve(expression, scope);
  if (meaning?.kind !== "named") return undefined;
  const constant = valueOf(meaning.named);
  const known = constant?.bits ?? variables?.get(meaning.named);
  const whole = constant?.shape ?? shapeOf(meaning.named);
  const part = whole && partOf(whole, meaning.selects, (index) => integerIn(index, scope));
  if (!part || part.shape.width > (known ? MAX_WIDTH : MAX_SIGNAL_WIDTH)) return undefined;
  const { width, signed } = part.shape;
  const end = whole.width - part.offset;
  const isKnown = known && part.offset >= 0 && end >= width;
  return termFor(isKnown ? known.slice(end - width, end) : unknownBits(width), signed);
}

/** A call of the design's own function, with constant arguments. */
function called({ callee, args }: ExpressionOf<"call">, scope: Scope): Term<never> | undefined {
  const meaning = resolve(callee, scope, "call");
  if (meaning?.kind !== "routine") return undefined;
  const { routine } = meaning;
  const [inside, given] = [meaning.scope.inside(routine), new Map<Named, Bits>()];
  for (const [index, formal] of routine.declarations.filter(({ direction }) => direction).entries()) {
    const [named, value] = [inside.own(formal.name), argumentFor(args, formal.name, index) ?? formal.value];
    const shape = named && shapeOf(named);
    const bits = shape && value && assigned(value, scope, shape);
    if (!bits || !isPlain(bits)) return undefined;
    given.set(named, bits);
  }
  const [outer, result] = [variables, inside.own(routine.name)];
  if (!outer) statements = 0;
  variables = given;
  try {
    const affords = () => ++statements <= MAX_STATEMENTS;
    const bits = deeper(100, () =>
      runFunction(routine, inside, { variables: given, affords, truth: truthIn, write }),
    );
    return bits && result ? termFor(bits, shapeOf(result)?.signed ?? false) : undefined;
  } finally {
    variables = outer;
  }
}

const write: Evaluator["write"] = (target, value, scope) => {
  const meaning = resolve(target, scope);
  if (meaning?.kind !== "named") return undefined;
  const whole = shapeOf(meaning.named);
  const part =
    whole && whole.width <= MAX_WIDTH && partOf(whole, meaning.selects, (index) => integerIn(index, scope));
  const bits = part && assigned(value, scope, part.shape);
  return bits ? { named: meaning.named, width: whole.width, part, bits } : undefined;
};

/** `$bits` and `$size`. */
function query({ callee, args }: ExpressionOf<"call">, scope: Scope): Term<never> | undefined {
  const [name, argument] = [callee.kind === "name" && callee.name, args[0]?.value];
  if ((name !== "$bits" && name !== "$size") || !argument || args.length > 1) return undefined;
  const meaning = resolve(argument, scope);
  const whole =
    meaning?.kind === "named" ? (valueOf(meaning.named)?.shape ?? shapeOf(meaning.named)) : undefined;
  const shape =
    whole && meaning?.kind === "named"
      ? partOf(whole, meaning.selects, (index) => integerIn(index, scope))?.shape
      : undefined;
  const size =
    name === "$bits"
      ? (shape ?? constantTerm(argument, scope)).width
      : shape?.array && shape.width / shape.array.element.width;
  return size === undefined ? undefined : termFor(fromInteger(BigInt(size), 32), true);
}

/** A parameter's, a genvar's or an enum label's value. Bits that cannot be worked out are `?`. */
export function valueOf(named: Named): Constant | undefined {
  const { scope, declaration } = named;
  if (isSignal(named) || declaration.kind === "type") return undefined;
  // In their order, each of a long chain of constants finds the one before it known.
  if (!started.has(scope) && started.add(scope)) for (const each of scope.all()) valueOf(each);
  return once(values, named, () => {
    const given =
      scope.overrides.get(declaration.name) ?? (declaration.value && { scope, value: declaration.value });
    if (!given) return undefined;
    return deeper(heightOf(given.value), () => {
      const { type } = declaration;
      const isUntyped = (type.isImplicit && type.packed.length === 0) || type.name === "string";
      const term = isUntyped ? constantTerm(given.value, given.scope) : undefined;
      const shape = term ? term.width && vector(term.width, type.signed ?? term.signed) : shapeOf(named);
      const bits = shape && (term ? own(term).bits : assigned(given.value, given.scope, shape));
      return bits ? { bits, shape } : undefined;
    });
  });
}

/** A value as it is once assigned to something of a shape, which gives a pattern its meaning. */
function assigned(value: Expression, scope: Scope, shape: Shape): Bits | undefined {
  if (shape.width > MAX_WIDTH) return undefined;
  if (value.kind !== "pattern")
    return own(converted(constantTerm(value, scope), shape.width, shape.signed)).bits;
  const { array, members } = shape;
  const byKey = new Map(
    value.entries.flatMap(({ key, value }) => (key ? [[key.kind === "name" ? key.name : "", value]] : [])),
  );
  const slots = members
    ? Array.from(members, ([name, part]) => ({ name, shape: part.shape }))
    : array &&
      Array.from({ length: shape.width / array.element.width }, () => ({
        name: "default",
        shape: array.element,
      }));
  if (!slots || byKey.keys().some((key) => key !== "default" && !members?.has(key))) return undefined;
  const parts = slots.map(({ name, shape }, index) => {
    const entry =
      byKey.size > 0
        ? (byKey.get(name) ?? byKey.get("default"))
        : value.entries[index % value.entries.length]?.value;
    return (entry && assigned(entry, scope, shape)) ?? unknownBits(shape.width);
  });
  return parts.join("");
}

/** The shape of a signal, a typed parameter or a type. Nothing for a real, a string or a width that is not known. */
export function shapeOf(named: Named): Shape | undefined {
  return once(shapes, named, () => {
    const { scope, declaration } = named;
    const given = declaration.kind === "type" ? scope.overrides.get(declaration.name) : undefined;
    if (given) return typeNamed(given.value, given.scope);
    if (declaration.type.isImplicit && declaration.type.packed.length === 0 && !isSignal(named))
      return undefined;
    return arrayOf(typeShape(declaration.type, scope), declaration.unpacked, true, (index) =>
      integerIn(index, scope),
    );
  });
}

/** The shape of the type that an expression names, as in a cast or in `.T(logic [7:0])`. */
export function typeNamed(name: Expression, scope: Scope): Shape | undefined {
  if (name.kind === "slice")
    return arrayOf(typeNamed(name.of, scope), [name], false, (index) => integerIn(index, scope));
  if (name.kind !== "name") return undefined;
  const meaning = resolve(name, scope);
  return meaning?.kind === "named" && meaning.named.declaration.kind === "type"
    ? shapeOf(meaning.named)
    : builtInShape(name);
}

function typeShape(type: DataType, scope: Scope): Shape | undefined {
  const integer = (index: Expression) => integerIn(index, scope);
  const { members, base, name, packed } = type;
  const element = deeper(4, () => {
    if (base) return typeShape(base, scope);
    const parts = members?.map((each): [string, Shape | undefined] => [
      each.name,
      arrayOf(typeShape(each.type, scope), each.unpacked, true, integer),
    ]);
    if (parts) return structOf(parts, name === "union");
    return (
      builtInShape(type) ??
      typeNamed({ kind: "name", at: { path: "", line: 0 }, name, package: type.package }, scope)
    );
  });
  const shape = arrayOf(element, packed, false, integer);
  return shape && type.signed !== undefined ? { ...shape, signed: type.signed } : shape;
}
