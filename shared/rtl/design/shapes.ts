// How the bits of a declared type are laid out.
import type { DataType, Dimension, Expression } from "../logic/syntax.ts";
import type { Select } from "./names.ts";

export interface Shape {
  /** Of all its bits, those of every word of an array too. */
  width: number;
  signed: boolean;
  /** Its outermost dimension. The element at `left` has the highest bits. */
  array?: { left: number; right: number; element: Shape; isUnpacked: boolean };
  members?: Map<string, Part>;
}

/** Some bits of a value. `offset` counts from its lowest bit. */
export interface Part {
  offset: number;
  shape: Shape;
}

type Integer = (expression: Expression) => number | undefined;

const BIT: Shape = { width: 1, signed: false };
const INTEGER_WIDTHS = new Map(
  Object.entries({ byte: 8, shortint: 16, int: 32, integer: 32, longint: 64, time: 64 }),
);

export const vector = (width: number, signed = false): Shape => ({
  width,
  signed,
  array: { left: width - 1, right: 0, element: BIT, isUnpacked: false },
});

export function builtInShape({ name }: Pick<DataType, "name">): Shape | undefined {
  const width = INTEGER_WIDTHS.get(name);
  return width ? vector(width, name !== "time") : /^(?:logic|reg|bit)$/.test(name) ? BIT : undefined;
}

export function arrayOf(
  base: Shape | undefined,
  dimensions: Dimension[],
  isUnpacked: boolean,
  integer: Integer,
): Shape | undefined {
  return dimensions.reduceRight((element: Shape | undefined, dimension): Shape | undefined => {
    const first = dimension.left && integer(dimension.left);
    if (!element || first === undefined) return undefined;
    const [left, right] = dimension.right ? [first, integer(dimension.right)] : [0, first - 1];
    if (right === undefined) return undefined;
    const width = (Math.abs(left - right) + 1) * element.width;
    return Number.isSafeInteger(width)
      ? { width, signed: false, array: { left, right, element, isUnpacked } }
      : undefined;
  }, base);
}

export function structOf(members: [string, Shape | undefined][], isUnion: boolean): Shape | undefined {
  const parts: [string, Part][] = [];
  let width = 0;
  for (const [name, shape] of members.toReversed()) {
    if (!shape) return undefined;
    parts.push([name, { offset: isUnion ? 0 : width, shape }]);
    width = isUnion ? Math.max(width, shape.width) : width + shape.width;
  }
  return { width, signed: false, members: new Map(parts.toReversed()) };
}

/**
 * The bits that selects pick. The offset is NaN if an index is not known, and may lie outside the value.
 * Gives nothing if not even the width is known.
 */
export function partOf(whole: Shape, selects: Select[], integer: Integer): Part | undefined {
  let part: Part = { offset: 0, shape: whole };
  for (const select of selects) {
    const next =
      select.kind === "member" ? part.shape.members?.get(select.name) : elements(part.shape, select, integer);
    if (!next) return undefined;
    const isOutside = next.offset < 0 || next.offset + next.shape.width > part.shape.width;
    // Past the end of one word there is no bit of the next.
    part = { offset: isOutside && part.shape !== whole ? NaN : part.offset + next.offset, shape: next.shape };
  }
  return part;
}

function elements(
  shape: Shape,
  select: Exclude<Select, { kind: "member" }>,
  integer: Integer,
): Part | undefined {
  const { left, right, element, isUnpacked } = shape.array ?? {
    left: shape.width - 1,
    right: 0,
    element: BIT,
    isUnpacked: false,
  };
  const offsetOf = (index: number) => (left >= right ? index - right : right - index) * element.width;
  if (select.kind === "index") return { offset: offsetOf(integer(select.index) ?? NaN), shape: element };
  const [first, second] = [integer(select.left) ?? NaN, integer(select.right) ?? NaN];
  const count = select.operator === ":" ? Math.abs(first - second) + 1 : second;
  if (!(count >= 1)) return undefined;
  const last =
    select.operator === ":" ? second : select.operator === "+:" ? first + count - 1 : first - count + 1;
  const array = { left: count - 1, right: 0, element, isUnpacked };
  return {
    offset: Math.min(offsetOf(first), offsetOf(last)),
    shape: { width: count * element.width, signed: false, array },
  };
}
