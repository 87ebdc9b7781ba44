// Splits a source into the items of its modules: processes, subroutines and single statements.
import { Lines } from "../../../../shared/base/lines.ts";
import { Code, type TokenSpan } from "../../../../shared/rtl/code.ts";
import { tokenize } from "../../../../shared/rtl/tokenize.ts";

export interface Item extends TokenSpan {
  /** Its first word, such as `always`, `assign` or the name of an instance's module. */
  word: string;
}

export const isProcess = (word: string): boolean =>
  /^(?:always(?:_comb|_ff|_latch)?|initial|final)$/.test(word);
export const isSubroutine = (word: string): boolean => word === "function" || word === "task";

const CONDITIONAL = /^`(?:ifn?def|elsif|else|endif)$/;
const STRUCTURE = /^(?:begin|else|generate|end(?:case|generate|module|interface|package|function|task)?|;)$/;
const CLOSERS = new Map([
  ["begin", /^end$/],
  ["fork", /^join(?:_any|_none)?$/],
  ["case", /^endcase$/],
]);
const opener = (word: string) => (/^case[xz]$/.test(word) ? "case" : word);

/** A file with a character for each byte, so that offsets agree with the engine's columns. */
export class SourceFile {
  readonly text: string;
  readonly code: Code;
  readonly items: Item[] = [];
  readonly #lines: Lines;

  constructor(text: string) {
    this.text = text;
    this.#lines = new Lines(text);
    this.code = new Code(tokenize(text));
    for (let index = 0; index < this.code.length;) index = this.#readItem(index);
  }

  /** The last token that starts at or before a place. */
  tokenAt(line: number, column: number): number {
    const offset = this.#lines.start(line) + column - 1;
    let [low, high] = [0, this.code.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >>> 1;
      if (this.code.offset(middle) <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  placeOf(token: number): { line: number; column: number } {
    const offset = this.code.offset(token);
    const line = this.#lines.numberAt(offset);
    return { line, column: offset - this.#lines.start(line) + 1 };
  }

  itemAt(token: number): Item | undefined {
    return this.items.find(({ from, to }) => from <= token && token < to);
  }

  words({ from, to }: TokenSpan): string[] {
    return Array.from({ length: to - from }, (_, at) => this.code.name(from + at));
  }

  /** The text with an empty item in the place of each of these. Lines, columns and directives stay. */
  without(items: Iterable<Item>): string {
    const bytes = Buffer.from(this.text, "latin1");
    for (const { from, to } of items) {
      for (let token = from; token < to; token++) {
        const [word, offset] = [this.code.at(token), this.code.offset(token)];
        if (!CONDITIONAL.test(word)) bytes.write(word.replaceAll(/[^\r\n]/g, " "), offset, "latin1");
      }
      bytes.write(";", this.code.offset(from));
    }
    return bytes.toString("latin1");
  }

  #readItem(from: number): number {
    const { code } = this;
    const word = code.at(from);
    if (STRUCTURE.test(word) || CONDITIONAL.test(word)) return this.#pastLabel(from + 1);
    if (word === "(") return code.next(from);
    if (word === "if" || word === "for" || word === "case") return code.next(from + 1);
    const to = this.#itemEnd(from);
    this.items.push({ word, from, to });
    return to;
  }

  #itemEnd(from: number): number {
    const { code } = this;
    const word = code.at(from);
    if (isProcess(word)) return this.#statementEnd(from + 1);
    if (code.isMacro(from)) return code.at(from + 1) === "(" ? code.next(from + 1) : from + 1;
    if (isSubroutine(word)) {
      let at = from + 1;
      while (at < code.length && !/^(?:(?:end)?(?:function|task)|endmodule)$/.test(code.at(at))) at++;
      if (code.at(at) === `end${word}`) return this.#pastLabel(at + 1);
    }
    const { to } = code.statement(code.next(from));
    return code.at(to) === ";" ? to + 1 : to;
  }

  #pastLabel(at: number): number {
    return this.code.at(at) === ":" ? at + 2 : at;
  }

  #statementEnd(from: number): number {
    const { code } = this;
    // Each `if` that has begun may still have an `else`.
    let openIfs = 0;
    for (let at = from; at < code.length;) {
      const word = code.at(at);
      // A second header, on the other side of an `ifdef.
      if (isProcess(word)) return at;
      if (word === "if") openIfs++;
      if (/^(?:[@#]|if|for|foreach|while|repeat|wait)$/.test(word)) at = code.next(at + 1);
      else if (/^(?:[(.]|forever|unique0?|priority|\d\w*)$/.test(word) || CONDITIONAL.test(word))
        at = code.next(at);
      else {
        at = this.#simpleEnd(at);
        let next = at;
        while (CONDITIONAL.test(code.at(next))) next++;
        if (openIfs-- === 0 || code.at(next) !== "else") return at;
        at = next + 1;
      }
    }
    return code.length;
  }

  /** The end of a block, or of a statement that holds no other. */
  #simpleEnd(from: number): number {
    const { code } = this;
    const word = opener(code.at(from));
    const closer = CLOSERS.get(word);
    let depth = 0;
    for (let at = from; at < code.length; at = code.next(at)) {
      const text = code.at(at);
      if (text === "endmodule" || isProcess(text)) return at;
      if (!closer && text === ";") return at + 1;
      if (!closer && text === "begin") return this.#simpleEnd(at);
      if (opener(text) === word) depth++;
      if (closer?.test(text) && --depth === 0) return this.#pastLabel(at + 1);
    }
    return code.length;
  }
}
