// What the rest of Bondpad learns from the registry.
import { z } from "zod";
import type { JobKind, Section } from "./kind.ts";
import * as registry from "./registry.ts";

const highestPrice = ({ engines }: JobKind) =>
  Math.max(...Object.values(engines).map(({ credits }) => credits));

/** Every job kind, the cheapest first. */
export const JOB_KINDS = Object.entries<JobKind>(registry)
  .map(([name, kind]) => ({ ...kind, name }))
  .toSorted((a, b) => highestPrice(a) - highestPrice(b));

export const KIND_NAMES = JOB_KINDS.map(({ name }) => name);

/** The kinds that a caller can ask for with a top module, and not only as a target. */
export const DESIGN_KINDS = JOB_KINDS.flatMap(({ command, ...kind }) =>
  command ? [{ ...kind, command }] : [],
);
export const designKind = z.enum(DESIGN_KINDS.map(({ name }) => name));

const engineLists = JOB_KINDS.map(({ engines }) => Object.keys(engines));
/** Every engine: each kind's first choice, and then the others. */
export const ENGINE_NAMES = [
  ...new Set([...engineLists.flatMap((names) => names.slice(0, 1)), ...engineLists.flat()]),
];

/** A stored job or hook may be of a kind that only another release has. */
const findKind = (name: string) => JOB_KINDS.find((each) => each.name === name);

export const kindTitle = (name: string): string => findKind(name)?.title ?? name;

export const kindVerb = (name: string): string => findKind(name)?.verb ?? name;

export function jobKind(name: string) {
  const kind = findKind(name);
  if (!kind) throw new TypeError("A job is of a kind that this release lacks");
  return kind;
}

/** Every kind's own fields, as a verdict and a result hold them. */
export const reportFields = Object.fromEntries(
  JOB_KINDS.flatMap(({ report }) => Object.entries(report)).map(([name, field]) => [name, z.optional(field)]),
);
export const anyReport = z.object(reportFields);

/** One kind's fields of a result, with their types. */
export const reportOf = <Report extends z.ZodRawShape>({ report }: JobKind<Report>, result: object = {}) =>
  z.object(report).partial().parse(result);

export const describeReport = (result: { operation: string }): Section[] =>
  findKind(result.operation)?.describe(anyReport.parse(result)) ?? [];
