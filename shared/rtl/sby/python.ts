// The little Python with which `.sby` files choose their lines: text, `%`, conditions on the tags, and `output`.
// Nothing is executed. Anything else is not understood.

type Value = string | number | boolean | Value[];

export class NotUnderstood extends Error {}

const TOKEN = /"[^"\\]*"|'[^'\\]*'|#.*|\w+|[=!+]=|\S/g;
const MAX_TEXT = 4096;
const MAX_TOKENS = 500;

/** The lines that a block outputs. */
export function outputOf(code: string[], task: string, tags: Set<string>): string[] {
  const names = new Map<string, Value>([
    ["task", task],
    ["tags", [...tags]],
    ["True", true],
    ["False", false],
  ]);
  const output: string[] = [];
  /** The `if` statements around a line: whether this side runs, and whether one has. */
  const open: { indent: number; runs: boolean; hasRun: boolean }[] = [];
  for (const line of code) {
    const tokens = (line.match(TOKEN) ?? []).filter((token) => !token.startsWith("#"));
    if (tokens.at(-1) === ";") tokens.pop();
    const [first, second] = tokens;
    if (first === undefined) continue;
    const indent = line.search(/\S/);
    const before = open.find((each) => each.indent === indent);
    while ((open.at(-1)?.indent ?? -1) >= indent) open.pop();
    const runs = open.every((each) => each.runs);
    const value = (from: number, to?: number) => evaluate(tokens.slice(from, to), names);
    if (/^(?:if|elif|else)$/.test(first) && tokens.at(-1) === ":") {
      const hasRun = first !== "if" && before?.hasRun !== false;
      const isChosen = runs && !hasRun && (first === "else" || isTrue(value(1, -1)));
      open.push({ indent, runs: isChosen, hasRun: hasRun || isChosen });
    } else if (!runs) continue;
    else if (second === "=") names.set(first, value(2));
    else if (second === "+=") names.set(first, evaluate([first, "+", "(", ...tokens.slice(2), ")"], names));
    else if (first === "output" && second === "(") output.push(String(value(1)));
    else throw new NotUnderstood();
  }
  return output;
}

const isTrue = (value: Value) => (Array.isArray(value) ? value.length > 0 : Boolean(value));

function evaluate(tokens: string[], names: Map<string, Value>): Value {
  let at = 0;
  const take = (token: string) => tokens[at] === token && ++at > 0;
  const need = (isFine: boolean) => {
    if (!isFine) throw new NotUnderstood();
  };
  const chain = (operator: string, next: () => Value, join: (a: Value, b: Value) => Value) => () => {
    let value = next();
    while (take(operator)) need(String((value = join(value, next()))).length <= MAX_TEXT);
    return value;
  };

  function atom(): Value {
    if (take("(")) {
      const items = [choice()];
      while (take(",")) items.push(choice());
      need(take(")"));
      return items.length > 1 ? items : (items[0] ?? "");
    }
    const token = tokens[at++] ?? "";
    const value = /^["']./.test(token)
      ? token.slice(1, -1)
      : /^\d+$/.test(token)
        ? Number(token)
        : names.get(token);
    if (value === undefined) throw new NotUnderstood();
    return value;
  }
  const formatted = chain("%", atom, (text, given) => {
    const values = Array.isArray(given) ? [...given] : [given];
    const filled = String(text).replaceAll(/%.?/g, (field) => {
      const value = values.shift();
      need(
        field === "%d"
          ? /number|boolean/.test(typeof value)
          : field === "%s" && /string|number/.test(typeof value),
      );
      return String(field === "%d" ? Number(value) : value);
    });
    need(typeof text === "string" && values.length === 0);
    return filled;
  });
  const sum = chain("+", formatted, (a, b) => {
    need(typeof a === typeof b && /string|number/.test(typeof a));
    return typeof a === "number" ? a + Number(b) : String(a) + String(b);
  });
  function test(): Value {
    if (take("not")) return !isTrue(test());
    const value = sum();
    if (take("==")) return value === sum();
    if (take("!=")) return value !== sum();
    const isNegated = take("not");
    need(!isNegated || tokens[at] === "in");
    if (!take("in")) return value;
    const all = sum();
    return (Array.isArray(all) ? all.includes(value) : String(all).includes(String(value))) !== isNegated;
  }
  const either = chain(
    "or",
    chain("and", test, (a, b) => (isTrue(a) ? b : a)),
    (a, b) => (isTrue(a) ? a : b),
  );
  function choice(): Value {
    const value = either();
    if (!take("if")) return value;
    const holds = isTrue(either());
    need(take("else"));
    const other = choice();
    return holds ? value : other;
  }

  need(tokens.length <= MAX_TOKENS);
  const value = choice();
  need(at === tokens.length);
  return value;
}
