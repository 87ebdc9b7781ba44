// Bender's target expressions, such as `all(test, not(verilator))`. Letter case does not matter.

export type TargetExpression = string | { operator: string; operands: TargetExpression[] };

const MAX_TOKENS = 1000;

/** Undefined if the text is malformed. */
export function readTargetExpression(text: string): TargetExpression | undefined {
  const tokens = text.toLowerCase().match(/[\p{L}\p{N}_.-]+|\S/gu) ?? [];
  let at = 0;
  function read(): TargetExpression | undefined {
    const token = tokens[at++] ?? "";
    if (!["all", "any", "not", "("].includes(token))
      return /^[\p{L}\p{N}_.*]/u.test(token) ? token : undefined;
    if (token !== "(" && tokens[at++] !== "(") return undefined;
    const operands: TargetExpression[] = [];
    do {
      const operand = read();
      if (operand === undefined) return undefined;
      operands.push(operand);
    } while (tokens[at++] === "," && (token === "all" || token === "any"));
    return tokens[at - 1] === ")" ? { operator: token, operands } : undefined;
  }
  const expression = tokens.length > MAX_TOKENS ? undefined : read();
  return at === tokens.length ? expression : undefined;
}

export const namesIn = (expression: TargetExpression): string[] =>
  typeof expression === "string" ? [expression] : expression.operands.flatMap(namesIn);

export function holds(expression: TargetExpression, targets: ReadonlySet<string>): boolean {
  if (typeof expression === "string") return expression === "*" || targets.has(expression);
  const results = expression.operands.map((each) => holds(each, targets));
  if (expression.operator === "any") return results.includes(true);
  return expression.operator === "not" ? !results[0] : !results.includes(false);
}

/** The targets that are set for one package. `name:target` is for that package alone, and `-target` takes one away. */
export function targetsFor(name: string, given: string[]): Set<string> {
  const own = given.flatMap((each) => {
    const [target = "", scope = "*"] = each.toLowerCase().split(":").toReversed();
    return scope === "*" || scope === name ? [target] : [];
  });
  const all = new Set(own);
  return new Set(own.filter((target) => !target.startsWith("-") && !all.has(`-${target}`)));
}
