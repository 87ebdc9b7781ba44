// Named properties and sequences, clocking blocks and defaults. The front end takes none of them.
import { after, inside, isName, past, split, type Tokens, Unsupported } from "./tokens.ts";

export interface Declaration {
  /** A name, or `default clocking` or `default disable`. */
  name: string;
  isClock: boolean;
  formals: Tokens;
  body: Tokens;
  /** Where it ends. */
  to: number;
  /** The block or module that it holds for. */
  scope: { from: number; to: number };
}

export type Lookup = (name: string) => Declaration | undefined;

const OPENS = /^(?:begin|module|interface|program|package|checker)$/;
const CLOSES = /^end(?:module|interface|program|package|checker)?$/;

/** By the token that each starts at. */
export function declarationsIn(tokens: Tokens): Map<number, Declaration> {
  const found = new Map<number, Declaration>();
  const file = { from: 0, to: tokens.length };
  const scopes = [file];
  for (let at = 0; at < tokens.length;) {
    const token = tokens[at] ?? "";
    if (OPENS.test(token) && tokens[at - 1] !== "virtual") scopes.push({ ...file, from: at });
    const closed = CLOSES.test(token) && scopes.length > 1 ? scopes.pop() : undefined;
    if (closed) closed.to = at;
    const declared = declarationAt(tokens, at);
    if (declared) found.set(at, { isClock: false, formals: [], ...declared, scope: scopes.at(-1) ?? file });
    at = declared?.to ?? after(tokens, at);
  }
  return found;
}

function declarationAt(tokens: Tokens, at: number) {
  const [word, next = ""] = [tokens[at], tokens[at + 1]];
  if ((word === "property" || word === "sequence") && isName(next)) {
    const [start, end] = [past(tokens, at, ";"), tokens.indexOf(`end${word}`, at)];
    const body = tokens.slice(start, tokens[end - 1] === ";" ? end - 1 : end);
    const formals = tokens[at + 2] === "(" ? inside(tokens, at + 2) : [];
    return end < 0 ? undefined : { name: next, formals, body, to: past(tokens, end, `end${word}`) };
  }
  const isDefault = word === "default";
  if (isDefault && next === "disable") {
    const to = past(tokens, at, ";");
    return { name: "default disable", body: tokens.slice(at + 3, to - 1), to };
  }
  if (word !== "clocking" && !(isDefault && next === "clocking")) return undefined;
  const header = tokens.slice(at + (isDefault ? 2 : 1), past(tokens, at, ";") - 1);
  const [first = ""] = header;
  if (!header.includes("@"))
    return isDefault
      ? { name: "default clocking", isClock: true, body: header, to: past(tokens, at, ";") }
      : undefined;
  return {
    name: isDefault ? "default clocking" : first,
    isClock: true,
    // A default block can have a name as well.
    formals: [first],
    body: inside(header, header.indexOf("@") + 1),
    to: past(tokens, at, "endclocking"),
  };
}

/** Finds the innermost declaration that holds at a token. */
export const lookupAt =
  (declarations: Declaration[], at: number): Lookup =>
  (name) =>
    declarations
      .filter((each) => each.name === name || (each.isClock && each.formals[0] === name))
      .filter(({ scope }) => scope.from <= at && at <= scope.to)
      .toSorted((a, b) => b.scope.from - a.scope.from)[0];

/** A declaration's body, with the arguments of a use in the place of its formals. */
export function instantiated({ name, formals, body }: Declaration, actuals: Tokens): Tokens {
  if (body.includes(";")) throw new Unsupported(`${name} has local variables`);
  const given = split(actuals, ",");
  const values = new Map<string, Tokens>();
  let type: Tokens = [];
  for (const [index, formal] of (formals.length > 0 ? split(formals, ",") : []).entries()) {
    const [declared = [], fallback] = split(formal, "=");
    const label = declared.at(-1) ?? "";
    const byName = given.find(([dot, port]) => dot === "." && port === label);
    const byPlace = given[index]?.[0] === "." ? [] : given[index];
    const actual = [byName && inside(byName, 2), byPlace, fallback].find((each) => each?.length);
    if (!actual || !isName(label)) throw new Unsupported(`the arguments of ${name} do not fit`);
    if (declared.length > 1) type = declared.slice(0, -1);
    values.set(label, converted(actual, type));
  }
  return body.flatMap((token, at) => (body[at - 1] === "." ? undefined : values.get(token)) ?? token);
}

function converted(actual: Tokens, type: Tokens): Tokens {
  const [word = "untyped"] = type;
  if (/^(?:pos|neg)edge$/.test(actual[0] ?? "")) return actual;
  if (/^(?:untyped|sequence|property|event)$/.test(word))
    return actual.length > 1 ? ["(", ...actual, ")"] : actual;
  if (type.length === 1) return ["(", word, "'", "(", ...actual, ")", ")"];
  if (/^(?:logic|bit|reg)$/.test(word) && type[1] === "[")
    return ["(", "$unsigned", "(", "$bits", "(", ...type, ")", "'", "(", ...actual, ")", ")", ")"];
  throw new Unsupported(`an argument has the type ${type.join(" ")}`);
}
