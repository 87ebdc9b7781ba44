// Seeded faults of one line, of the kinds that people make. A mutant may not compile, or may behave as before.
import { randomFor } from "../../faults/random.ts";
import { expressionsOf, isName, isNumber, isOnOneLine, spanOf } from "./expressions.ts";

const OPERATORS = new Map(
  Object.entries({
    "+": ["-"],
    "-": ["+"],
    "*": ["+"],
    "&": ["|", "^"],
    "|": ["&", "^"],
    "^": ["|", "&"],
    "&&": ["||"],
    "||": ["&&"],
    "==": ["!="],
    "!=": ["=="],
    "<": ["<=", ">"],
    "<=": ["<"],
    ">": [">=", "<"],
    ">=": [">"],
    "<<": [">>"],
    ">>": ["<<"],
    ">>>": [">>"],
    "~": [""],
    "!": [""],
  }),
);
const RADIX = { b: 2, o: 8, d: 10, h: 16 };
const PREFIX = { b: "0b", o: "0o", d: "", h: "0x" };
const CLOCK = /clk|clock/i;

/** The numbers next to a literal that fit its width, written as it is. */
function offByOne(text) {
  const [, head = "", width, base = "d", digits] = /^((\d*)'s?([bodh]))?(.*)$/i.exec(text);
  const [plain, letter] = [digits.replaceAll("_", ""), base.toLowerCase()];
  const value = BigInt(PREFIX[letter] + plain);
  return [value - 1n, value + 1n]
    .filter((each) => each >= 0n && each < 1n << BigInt(width || 32))
    .map((each) => head + each.toString(RADIX[letter]).padStart(letter === "d" ? 0 : plain.length, "0"));
}

/** Each place where a fault of some `kind` can go, with the `choices` of text that make one. */
export function sitesOf(source) {
  const { tokens: all, expressions, signals } = expressionsOf(source);
  const sites = [];
  const add = (kind, tokens, choices) => {
    if (choices.length > 0 && isOnOneLine(tokens)) sites.push({ kind, ...spanOf(source, tokens), choices });
  };
  const textOf = (tokens) => spanOf(source, tokens).text;

  /** Icarus wants a name declared above its use. A signal that feeds itself would only hang the simulator. */
  function lookalikes({ text, module, at }, target = []) {
    const known = signals.filter((each) => each.module === module && each.at < at && !CLOCK.test(each.name));
    const { shape } = known.find(({ name }) => name === text) ?? {};
    const names = known.filter((each) => each.shape === shape).map(({ name }) => name);
    return [...new Set(names)].filter((name) => name !== text && name !== target[0]?.text);
  }

  function addDropped({ target, tokens }) {
    const [before, after] = [all[target[0].at - 1], all[tokens.at(-1).at + 1]];
    if (after?.text !== ";") return;
    if (before.text === "assign") add("dropped", all.slice(before.at, after.at + 1), [""]);
    else if (/^(?:[;:)]|begin|end|else|endcase)$/.test(before.text))
      add("dropped", all.slice(target[0].at, after.at + 1), [";"]);
  }

  for (const [position, expression] of expressions.entries()) {
    const { role, tokens, target, list } = expression;
    for (const token of [...(target?.filter(({ inside }) => inside === "[") ?? []), ...tokens]) {
      const kindOr = (kind) => (["parameter", "reset", "port"].includes(role) ? role : kind);
      if (isNumber(token))
        add(token.inside === "[" ? "index" : kindOr("constant"), [token], offByOne(token.text));
      else if (isName(token)) add(role === "port" ? role : "signal", [token], lookalikes(token, target));
      else add(role === "parameter" ? role : "operator", [token], OPERATORS.get(token.text) ?? []);
    }
    if (role === "condition") {
      const isNegated = tokens.length === 2 && /^[!~]$/.test(tokens[0].text);
      add(role, tokens, [isNegated ? tokens[1].text : `!(${textOf(tokens)})`]);
    }
    if (role === "value" || role === "reset") addDropped(expression);
    const next = expressions[position + 1];
    if (role === "port" && next?.list === list && textOf(next.tokens) !== textOf(tokens)) {
      const between = source.slice(tokens.at(-1).end, next.tokens[0].start);
      add(role, [...tokens, ...next.tokens], [textOf(next.tokens) + between + textOf(tokens)]);
    }
  }

  for (const token of all) {
    const [, head, number] = /^(`define\s+\w+\s+)(\d*'s?[bodh][\da-f_]+|\d+)(?=\s|$)/i.exec(token.text) ?? [];
    if (!head) continue;
    const start = token.start + head.length;
    add("parameter", [{ line: token.line, start, end: start + number.length }], offByOne(number));
  }
  return sites;
}

/**
 * Mutants of `files` (texts by path), each with its `kind`, `path`, `line` and the file's new `source`.
 * Each takes a kind at random, and then one of that kind's places that no earlier mutant took.
 */
export function* mutantsOf(files, seed) {
  const random = randomFor("mutants", seed);
  const sites = Object.keys(files)
    .toSorted()
    .flatMap((path) => sitesOf(files[path]).map((site) => ({ ...site, path })));
  let kinds = [...Map.groupBy(sites, ({ kind }) => kind).values()];
  for (; kinds.length > 0; kinds = kinds.filter((left) => left.length > 0)) {
    const left = random.pick(kinds);
    const [{ kind, path, line, start, end, text, choices }] = left.splice(random.below(left.length), 1);
    const to = random.pick(choices);
    yield {
      kind,
      path,
      line,
      from: text,
      to,
      source: files[path].slice(0, start) + to + files[path].slice(end),
    };
  }
}
