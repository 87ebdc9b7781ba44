// What the parameters make of generate constructs and arrays of instances.
import type { Generate, GenerateBlock, Instantiation } from "../logic/syntax.ts";
import { caseBranches } from "./constant-functions.ts";
import { integerIn, truthIn } from "./constants.ts";
import type { Scope } from "./scope.ts";

export const MAX_SCOPES = 30_000;

export function blocksOf(generate: Generate): GenerateBlock[] {
  if (generate.kind === "for" || generate.kind === "block") return [generate.block];
  return (generate.kind === "if" ? generate.branches : generate.items)
    .map(({ block }) => block)
    .concat(generate.otherwise ?? []);
}

export function choose(
  generate: Exclude<Generate, { kind: "for" }>,
  scope: Scope,
): GenerateBlock | "unknown" | undefined {
  if (generate.kind === "block") return generate.block;
  const branches =
    generate.kind === "if" ? generate.branches : caseBranches(generate.subject, generate.items);
  for (const { condition, block } of branches) {
    const holds = truthIn(condition, scope);
    if (holds !== false) return holds ? block : "unknown";
  }
  return generate.otherwise;
}

/** The indexes of an array of instances, from the right. */
export function indexesOf(
  { dimensions: [range, second] }: Instantiation,
  scope: Scope,
): number[] | undefined {
  const first = range?.left && !second ? integerIn(range.left, scope) : undefined;
  if (first === undefined) return undefined;
  const [left, right] = range?.right ? [first, integerIn(range.right, scope)] : [0, first - 1];
  if (right === undefined) return undefined;
  const length = Math.min(Math.abs(left - right) + 1, MAX_SCOPES);
  return Array.from({ length }, (_, step) => (left >= right ? right + step : right - step));
}
