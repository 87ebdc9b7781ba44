// Finds the expressions of a Verilog file. It shares no code with the product, whose blind spots it would inherit.

const TOKEN =
  /\/\/.*|\/\*[^]*?\*\/|"(?:\\.|[^"\\\n])*"|`(?:timescale|include|define)(?:\\\r?\n|.)*|\d*'s?[bodh][\w?]+|[`$]?[\w$]+|[=!]==|<<<|>>>|[<>=!]=|&&|\|\||<<|>>|\*\*|~\^|\^~|[-+]:|\S/gi;
const DECLARES = /^(?:input|output|inout|wire|reg|logic)$/;
const STARTS_STATEMENT = /^(?:;|begin|end|else|endcase|generate|endgenerate|endfunction|endtask)$/;
const NO_MODULE =
  /^(?:module|function|task|if|else|for|while|begin|end\w*|case[xz]?|unique|priority|generate)$/;

export const isName = (token) => /^[a-z_]/i.test(token?.text ?? "");
export const isNumber = (token) => /^(?:\d*'s?[bodh][\da-f_]+|\d+)$/i.test(token?.text ?? "");

/** Each token has its `line`, and the `module` that it is in, as a number. An opening bracket knows its `closer`. */
function tokensOf(source) {
  const [tokens, open] = [[], []];
  let [line, counted, module] = [1, 0, 0];
  for (const { 0: text, index: start } of source.matchAll(TOKEN)) {
    for (; counted < start; counted++) if (source[counted] === "\n") line++;
    if (/^\/[/*]/.test(text)) continue;
    if (text === "module") module++;
    const token = { text, start, end: start + text.length, line, module, at: tokens.length };
    if (/^[)\]}]$/.test(text) && open.length > 0) open.pop().closer = token.at;
    tokens.push(Object.assign(token, { inside: open.at(-1)?.text }));
    if (/^[([{]$/.test(text)) open.push(token);
  }
  return tokens;
}

/** Where the expression that starts at `from` has ended. */
function endOf(tokens, from) {
  let at = from;
  while (at < tokens.length && !/^[,;)\]}]$/.test(tokens[at].text)) at = (tokens[at].closer ?? at) + 1;
  return at;
}

/** The declared signals, each with a `shape` that is the same for those that could be taken for each other. */
function signalsOf(tokens) {
  const signals = [];
  for (const { text, at: from, module } of tokens) {
    if (!DECLARES.test(text) || DECLARES.test(tokens[from + 1].text)) continue;
    let at = from + 1;
    if (tokens[at].text === "signed") at++;
    const range = tokens[at].text === "[" ? tokens.slice(at, tokens[at].closer + 1) : [];
    for (at += range.length; isName(tokens[at]) && !DECLARES.test(tokens[at].text); at++) {
      const shape = range.map((each) => each.text).join("") + (tokens[at + 1].text === "[" ? " array" : "");
      signals.push({ name: tokens[at].text, shape, module, at });
      at = endOf(tokens, at);
      if (tokens[at]?.text !== ",") break;
    }
  }
  return signals;
}

/** The last token of the statement or block that starts at `from`. */
function lastOfBranch(tokens, from) {
  let depth = 0;
  for (const { text, at } of tokens.slice(from)) {
    if (text === "begin") depth++;
    if (text === "end") depth--;
    if (depth === 0 && (text === ";" || text === "end")) return at;
  }
  return from;
}

/** What is assigned by the `=` or `<=` at `at`: a name with its indexes, or a concatenation. */
function targetOf(tokens, at) {
  const opener = (closer) => tokens.findLast((token) => token.closer === closer).at;
  let first = at - 1;
  while (tokens[first].text === "]") first = opener(first) - 1;
  return tokens.slice(tokens[first].text === "}" ? opener(first) : first, at);
}

/** The bracketed lists of the instance that starts at `at`, if one does, each with its role. */
function listsOfInstance(tokens, at) {
  if (!isName(tokens[at]) || NO_MODULE.test(tokens[at].text)) return [];
  const parameters = tokens[at + 1]?.text === "#" ? tokens[at + 2] : undefined;
  const name = parameters ? (parameters.closer ?? parameters.at) + 1 : at + 1;
  const ports = tokens[name + 1];
  if (!isName(tokens[name]) || NO_MODULE.test(tokens[name].text) || ports?.text !== "(") return [];
  return [...(parameters?.closer ? [["parameter", parameters]] : []), ["port", ports]];
}

/**
 * An expression is its `tokens` and a `role`: `value`, `reset` (a value under a reset's `if`), `parameter`,
 * `condition`, `selector` or `label` (of a `case`), or `port`. A value also has its `target`, and a port its `list`.
 */
export function expressionsOf(source) {
  const tokens = tokensOf(source);
  const expressions = [];
  const add = (role, from, to, more = {}) =>
    from < to && expressions.push({ role, tokens: tokens.slice(from, to), ...more });
  let [isParameter, resetEnd] = [false, -1];

  for (let at = 0; at < tokens.length; at++) {
    const [{ text, inside }, next] = [tokens[at], tokens[at + 1]];
    const lists = STARTS_STATEMENT.test(tokens[at - 1]?.text) || tokens[at - 2]?.text === ":";
    for (const [role, list] of lists ? listsOfInstance(tokens, at) : []) {
      for (let from = list.at + 1; from < list.closer; from = endOf(tokens, from) + 1) {
        const named = tokens[from].text === "." ? tokens[from + 2] : undefined;
        if (!named) add(role, from, endOf(tokens, from), { list });
        else if (named.closer) add(role, named.at + 1, named.closer, { list });
      }
      at = list.closer;
    }

    if (text === "parameter" || text === "localparam") isParameter = true;
    else if (text === ";" || DECLARES.test(text)) isParameter = false;
    else if (/^(?:if|case[xz]?)$/.test(text) && next?.closer) {
      add(text === "if" ? "condition" : "selector", at + 2, next.closer);
      const condition = source.slice(next.start, tokens[next.closer].end);
      if (text === "if" && /rst|reset/i.test(condition)) resetEnd = lastOfBranch(tokens, next.closer + 1);
      at = next.closer;
    } else if ((text === "=" || text === "<=") && (!inside || isParameter)) {
      const [target, end] = [targetOf(tokens, at), endOf(tokens, at + 1)];
      const role = isParameter ? "parameter" : at < resetEnd ? "reset" : "value";
      add(role, next.text === "#" ? at + 3 : at + 1, end, { target });
      at = end - 1;
    } else if (!inside && isNumber(tokens[at]) && next?.text === ":") add("label", at, at + 1);
  }
  return { tokens, expressions, signals: signalsOf(tokens) };
}

export const isOnOneLine = (tokens) => tokens[0].line === tokens.at(-1).line;

/** The place and text of a run of tokens. */
export function spanOf(source, tokens) {
  const [{ start, line }, { end }] = [tokens[0], tokens.at(-1)];
  return { start, end, line, text: source.slice(start, end) };
}
