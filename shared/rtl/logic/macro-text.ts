import { tokenize, type Tokens } from "../tokenize.ts";

/** A `define: its name, and all that follows the name. */
export function readDefinition(directive: string): [name: string, text: string] {
  const [head = "", name = ""] = /^`define\s*([\w$]*)/.exec(directive) ?? [];
  return [name, directive.slice(head.length).replaceAll(/\\[ \t]*(?=[\r\n])/g, "")];
}

export const takesArguments = (definition: string): boolean => definition.startsWith("(");

/** The arguments in the bracket at `open`, as written, and the index of its closer. */
export function splitArguments(source: string, { texts, starts }: Tokens, open: number) {
  const args: string[] = [];
  for (let [index, depth, first] = [open, 0, open + 1]; index < texts.length; index++) {
    const text = texts[index];
    if (text === "(" || text === "[" || text === "{") depth++;
    else if (text === ")" || text === "]" || text === "}") depth--;
    if (depth > 1 || (depth === 1 && text !== ",")) continue;
    const end = (starts[index - 1] ?? 0) + (texts[index - 1]?.length ?? 0);
    // An escaped name ends only at a space.
    args.push(source.slice(starts[first], end) + (texts[index - 1]?.startsWith("\\") ? " " : ""));
    if (depth === 0) return { args, close: index };
    first = index + 1;
  }
  return undefined;
}

const PART = /`\\`"|`"|``|"(?:[^"\\\n]|\\.)*"?|\/\/[^\n]*|`?[\w$]+/g;
const QUOTES = new Map([
  ['`\\`"', '\\"'],
  ['`"', '"'],
  ["``", ""],
]);

/** What a use of a macro stands for. Gives nothing if the arguments do not fit, or it outgrows `most`. */
export function expansion(definition: string, args: string[], most: number): string | undefined {
  const values = new Map<string, string>();
  let body = definition;
  if (takesArguments(definition)) {
    const tokens = tokenize(definition, true);
    const formal = splitArguments(definition, tokens, 0);
    if (!formal || args.length > formal.args.length) return undefined;
    for (const [index, written] of formal.args.entries()) {
      const [, name = "", fallback] = /^([\w$]*)\s*(?:=(.*))?/s.exec(written) ?? [];
      const value = args[index] || (fallback ?? args[index]);
      if (value === undefined) return undefined;
      values.set(name, value.trimStart());
    }
    body = definition.slice((tokens.starts[formal.close] ?? 0) + 1);
  }
  let length = body.length;
  const text = body.replaceAll(PART, (part) => {
    const named = part[0] === "`" ? values.get(part.slice(1)) : undefined;
    const value = QUOTES.get(part) ?? (named === undefined ? values.get(part) : `\`${named}`) ?? part;
    return (length += value.length - part.length) > most ? "" : value;
  });
  return length > most ? undefined : text;
}
