import { Lines } from "../../base/lines.ts";
import { MiB } from "../../base/limits.ts";
import type { Work } from "../../base/pacer.ts";
import { clip, formatCount } from "../../base/text.ts";
import { tokenize, type Tokens } from "../tokenize.ts";
import type { PlacedTokens } from "./cursor.ts";
import { expansion, readDefinition, splitArguments, takesArguments } from "./macro-text.ts";
import type { Place } from "./syntax.ts";

/** What a file's text depends on, besides itself. */
export interface Surroundings {
  keepsAttributes?: true;
  /** A macro's definition where the file starts. */
  macro(name: string): string | undefined;
  include(name: string, from: string): { path: string; text: string } | undefined;
}

/** The most tokens of a file with its includes and macros. Their syntax tree takes about 30 MB. */
export const MAX_TOKENS = 500_000;
/** The most text that its includes and macros may add. */
const MAX_ADDED = 16 * MiB;
/** What an include or a macro costs of that, besides its text. */
const COST_OF_USE = 32;
const MAX_DEPTH = 40;

const OPERATOR =
  /<<<=?|>>>=?|[=!]=[=?]|<<=?|>>=?|\|[-=]>|->|\+\+|--|&&|\|\||\*\*|~[&|^]|\^~|[-+*/%&|^<>=!]=|[+-]:|##|'\{/y;
const NUMBER =
  /'s?(?:d\s*(?:[\d_]+|[xz?]_*)|[boh]\s*[\da-fxz?_]+)|\d[\d_]*(?:\.\d[\d_]*)?(?:e[+-]?\d+)?\w*/iy;
/** The directives that mean nothing for logic. */
const IGNORED =
  /^(?:timescale|resetall|(?:end)?celldefine|(?:no)?unconnected_drive|(?:begin|end)_keywords|(?:end)?protect|default_nettype|pragma|line|uselib|delay_mode_\w+|(?:no)?suppress_faults|(?:en|dis)able_portfaults)$/;

/** Expands one file's macros and includes, and keeps the side of each `ifdef that holds. */
export class Preprocessor {
  readonly tokens: PlacedTokens = { texts: [], places: [], failures: new Map() };
  /** The macros that the file defines or takes away. */
  readonly changes = new Map<string, string | undefined>();
  readonly #around: Surroundings;
  /** For each open `ifdef: whether this side holds, one is still to be chosen, or no further one can. */
  readonly #sides: ("taken" | "waiting" | "done")[] = [];
  #depth = 0;
  #steps = 0;
  #room = MAX_ADDED;
  #isInAttribute = false;

  constructor(around: Surroundings) {
    this.#around = around;
  }

  *file(path: string, text: string): Work<void> {
    const lines = new Lines(text);
    let place = { path, line: 1 };
    yield* this.#read(text, (offset) => {
      if (offset >= lines.start(place.line + 1)) place = { path, line: lines.numberAt(offset) };
      return place;
    });
  }

  *#read(source: string, placeAt: (offset: number) => Place): Work<void> {
    const tokens = tokenize(source, true, { most: 2 * MAX_TOKENS });
    const { texts, starts } = tokens;
    for (let index = 0; index < texts.length && !this.tokens.cut; index++) {
      if (++this.#steps % 4096 === 0) yield;
      const [text = "", start = 0] = [texts[index], starts[index]];
      const at = placeAt(start);
      if (this.tokens.texts.length >= MAX_TOKENS || index + 1 >= 2 * MAX_TOKENS) {
        this.tokens.cut = { at, reason: `the file has more than ${formatCount(MAX_TOKENS)} tokens` };
      } else if (text[0] === "`") index = yield* this.#directive(source, tokens, index, at);
      else if (this.#isSkipping()) continue;
      else if (this.#isInAttribute) this.#isInAttribute = text !== ")" || texts[index - 1] !== "*";
      else if (
        text === "(" &&
        source[start + 1] === "*" &&
        texts[index + 2] !== ")" &&
        !this.#around.keepsAttributes
      )
        this.#isInAttribute = true;
      else {
        const whole = wholeToken(source, start, text);
        while ((starts[index + 1] ?? Infinity) < start + whole.length) index++;
        this.#emit(whole === text ? text : whole.replaceAll(/\s/g, ""), at);
      }
    }
  }

  #isSkipping = () => (this.#sides.at(-1) ?? "taken") !== "taken";

  #macro(name: string): string | undefined {
    return this.changes.has(name) ? this.changes.get(name) : this.#around.macro(name);
  }

  /** A number's size, base and digits may stand apart, or come from macros. */
  #emit(text: string, at: Place): void {
    const { texts, places } = this.tokens;
    const last = texts.at(-1) ?? "";
    const isBase =
      text[0] === "'" && /^'s?[bodh]/i.test(text) && /^\d[\d_]*$/.test(last) && texts.at(-2) !== "#";
    if (isBase || (last.length < 12 && /^\d*'s?[bodh]$/i.test(last))) texts[texts.length - 1] = last + text;
    else {
      texts.push(text);
      places.push(at);
    }
  }

  #fail(name: string, at: Place, reason: string): void {
    this.tokens.failures.set(this.tokens.texts.length, reason);
    this.tokens.texts.push(`\`${name}`);
    this.tokens.places.push(at);
  }

  /** Returns the index of the last token that it took. */
  *#directive(source: string, tokens: Tokens, index: number, at: Place): Work<number> {
    const text = tokens.texts[index] ?? "";
    const [, name = "", word = ""] = /^`([\w$]*)\s*([\w$]*)/.exec(text) ?? [];
    if (this.#chooseSide(name, word) || this.#isSkipping() || IGNORED.test(name)) return index;
    if (name === "define") this.changes.set(...readDefinition(text));
    else if (name === "undef") this.changes.set(word, undefined);
    else if (name === "__FILE__" || name === "__LINE__")
      this.#emit(name === "__FILE__" ? `"${at.path}"` : String(at.line), at);
    else if (name === "protected") this.#fail(name, at, "the code is encrypted");
    else if (name === "include") {
      const written = text.slice("`include".length).trim();
      const named = written || this.#macro(tokens.texts[++index]?.slice(1) ?? "")?.trim();
      yield* this.#include(named?.replaceAll(/^`?["<]|`?[">]$/g, "") ?? tokens.texts[index] ?? "", at);
    } else return yield* this.#expand(name, source, tokens, index, at);
    return index;
  }

  #chooseSide(directive: string, macro: string): boolean {
    const holds = () =>
      directive === "else" || (this.#macro(macro) !== undefined) !== (directive === "ifndef");
    const choose = (isOpen: boolean) => this.#sides.push(!isOpen ? "done" : holds() ? "taken" : "waiting");
    if (directive === "ifdef" || directive === "ifndef") choose(!this.#isSkipping());
    else if (directive === "endif") this.#sides.pop();
    else if (directive !== "else" && directive !== "elsif") return false;
    else if (this.#sides.length > 0) choose(this.#sides.pop() === "waiting");
    return true;
  }

  *#include(name: string, at: Place): Work<void> {
    const file = this.#around.include(name, at.path);
    if (file) yield* this.#enter("include", file.text, at, this.file(file.path, file.text));
    else this.#fail("include", at, `the include ${clip(name)} is not found`);
  }

  *#expand(name: string, source: string, tokens: Tokens, index: number, at: Place): Work<number> {
    const definition = this.#macro(name);
    const fail = (why: string) => this.#fail(name, at, `the macro \`${clip(name)} ${why}`);
    if (definition === undefined) {
      fail("is not defined");
      return index;
    }
    const hasBracket = takesArguments(definition) && tokens.texts[index + 1] === "(";
    const use = hasBracket ? splitArguments(source, tokens, index + 1) : { args: [], close: index };
    const text = use && expansion(definition, use.args, MAX_ADDED);
    this.#room -= definition.length;
    if (!use) this.tokens.cut = { at, reason: `the arguments of the macro \`${clip(name)} never end` };
    else if (text === undefined) fail("does not fit its arguments");
    else
      yield* this.#enter(
        name,
        text,
        at,
        this.#read(text, () => at),
      );
    return use?.close ?? index;
  }

  *#enter(name: string, text: string, at: Place, reading: Work<void>): Work<void> {
    if ((this.#room -= text.length + COST_OF_USE) < 0 || this.#depth >= MAX_DEPTH) {
      this.tokens.cut = {
        at,
        reason: `macros or includes nest too deep or grow too large at \`${clip(name)}`,
      };
      return;
    }
    this.#depth++;
    yield* reading;
    this.#depth--;
  }
}

/** The tokenizer splits operators and numbers, which an outline has no use for. */
function wholeToken(source: string, start: number, text: string): string {
  if (/^[A-Za-z_$\\"(),;[\]{}.]/.test(text)) return text;
  const pattern = text !== "'" && /^[\d']/.test(text) ? NUMBER : OPERATOR;
  pattern.lastIndex = start;
  return pattern.exec(source)?.[0] ?? text;
}
