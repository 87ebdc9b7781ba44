import type { Argument, Expression, Statement } from "./syntax.ts";

/** The expressions directly inside one. A call's name, a cast's type and a pattern's keys are none. */
export function operandsOf(expression: Expression): Expression[] {
  switch (expression.kind) {
    case "member":
      return [expression.of];
    case "index":
      return [expression.of, expression.index];
    case "slice":
      return [expression.of, expression.left, expression.right];
    case "unary":
    case "cast":
      return [expression.operand];
    case "binary":
      return [expression.left, expression.right];
    case "conditional":
      return [expression.condition, expression.whenTrue, expression.whenFalse];
    case "concatenation":
    case "stream":
      return expression.parts;
    case "replication":
      return [expression.count, ...expression.parts];
    case "pattern":
      return expression.entries.map(({ value }) => value);
    case "call":
      return expression.args.flatMap(({ value }) => value ?? []);
    case "inside":
      return [expression.operand, ...expression.set];
    case "interval":
      return [expression.low, expression.high];
    default:
      return [];
  }
}

/** The references that an assignment to `target` writes: itself, or the parts of a concatenation. */
export function writtenBy(target: Expression): Expression[] {
  const isList = target.kind === "concatenation" || target.kind === "stream" || target.kind === "pattern";
  return isList ? operandsOf(target).flatMap(writtenBy) : [target];
}

export function heightOf(expression: Expression): number {
  let height = 0;
  for (let level = [expression]; level.length > 0; height++) {
    level = level.flatMap((each) => {
      const head = each.kind === "call" ? each.callee : each.kind === "cast" ? each.to : [];
      return operandsOf(each).concat(head);
    });
  }
  return height;
}

/** The statements directly inside one. */
export function statementsIn(statement: Statement): Statement[] {
  switch (statement.kind) {
    case "block":
      return statement.body;
    case "if":
      return statement.branches.map(({ body }) => body).concat(statement.otherwise ?? []);
    case "case":
      return statement.items.map(({ body }) => body).concat(statement.otherwise ?? []);
    case "loop":
      return [...statement.start, statement.body, ...statement.step];
    case "event":
    case "delay":
    case "wait":
      return [statement.body];
    default:
      return [];
  }
}

/** What a call passes for an argument, by its name or by its place. */
export const argumentFor = (args: Argument[], name: string, index: number): Expression | undefined =>
  args.find((each, place) => (each.name ? each.name === name : place === index))?.value;
