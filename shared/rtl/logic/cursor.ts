import { clip } from "../../base/text.ts";
import { VERILOG_KEYWORDS } from "../keywords.ts";
import type { Place, Unread } from "./syntax.ts";

/** Tokens after preprocessing, with whole operators and numbers. A macro that is left could not be expanded. */
export interface PlacedTokens {
  texts: string[];
  places: Place[];
  /** For such a macro, by its index: why. */
  failures: Map<number, string>;
  /** Why the file was not read to its end. */
  cut?: { at: Place; reason: string };
}

/** Ends the reading of one statement or item. It is no `Error`, whose stack trace is slow to make. */
export class Unreadable {
  readonly reason: string;

  constructor(reason: string) {
    this.reason = reason;
  }
}

/** How deep the reader may recurse, over expressions, statements and blocks together. */
export const MAX_NESTING = 600;
const NOWHERE: Place = { path: "", line: 0 };
const CLOSERS = new Map([
  ["(", ")"],
  ["[", "]"],
  ["{", "}"],
  ["'{", "}"],
]);

export const isIdentifier = (text: string): boolean =>
  /^[A-Za-z_\\]/.test(text) && !VERILOG_KEYWORDS.has(text);

/** A position in tokens. */
export class Cursor {
  index = 0;
  readonly #tokens: PlacedTokens;
  /** For an opening bracket, its closer, or 0 if it has none. */
  readonly #closers: Uint32Array;
  #depth = 0;
  /** How many bits the numbers so far have, each of which takes a byte. */
  bits = 0;

  constructor(tokens: PlacedTokens) {
    this.#tokens = tokens;
    this.#closers = new Uint32Array(tokens.texts.length);
    const open: number[] = [];
    tokens.texts.forEach((text, index) => {
      if (CLOSERS.has(text)) open.push(index);
      else if (text === "endmodule") open.length = 0;
      else if (text.length === 1 && text === CLOSERS.get(tokens.texts[open.at(-1) ?? -1] ?? ""))
        this.#closers[open.pop() ?? 0] = index;
    });
  }

  get at(): Place {
    return this.placeOf(this.index);
  }

  get isAtEnd(): boolean {
    return this.index >= this.#tokens.texts.length;
  }

  placeOf(index: number): Place {
    return this.#tokens.places[index] ?? this.#tokens.places.at(-1) ?? NOWHERE;
  }

  peek(ahead = 0): string {
    return this.#tokens.texts[this.index + ahead] ?? "";
  }

  /** How far ahead the token after this one is, or the one after the whole bracket that it opens. */
  after(ahead: number): number {
    const closer = this.#closers[this.index + ahead];
    return closer ? closer + 1 - this.index : ahead + 1;
  }

  /** Steps over a token or a whole bracket. */
  skip(): void {
    this.index += this.after(0);
  }

  take(): string {
    if (this.isAtEnd) this.fail();
    return this.#tokens.texts[this.index++] ?? "";
  }

  accept(text: string): boolean {
    if (this.peek() !== text) return false;
    this.index++;
    return true;
  }

  acceptAny<const Text extends string>(texts: readonly Text[]): Text | undefined {
    const next = this.peek();
    const found = texts.find((text) => text === next);
    if (found) this.index++;
    return found;
  }

  expect(text: string): void {
    if (!this.accept(text)) this.fail();
  }

  /** `\name ` and `name` are the same name, and dumps differ on the backslash, so it is dropped. */
  name(): string {
    if (!isIdentifier(this.peek())) this.fail();
    const text = this.take();
    return text[0] === "\\" ? text.slice(1) : text;
  }

  /** The `: name` after a `begin` or an `end`. */
  label(): string | undefined {
    return this.peek() === ":" && isIdentifier(this.peek(1)) && this.accept(":") ? this.name() : undefined;
  }

  list<T>(read: () => T): T[] {
    const items = [read()];
    while (this.accept(",")) items.push(read());
    return items;
  }

  /** What takes more of the stack counts as more `levels`. */
  nested<T>(read: () => T, levels = 1): T {
    if (this.#depth >= MAX_NESTING) this.fail("it nests too deep");
    this.#depth += levels;
    try {
      return read();
    } finally {
      this.#depth -= levels;
    }
  }

  fail(reason = this.whyUnexpected()): never {
    throw new Unreadable(reason);
  }

  whyUnexpected(): string {
    if (this.isAtEnd) return this.#tokens.cut?.reason ?? "the file ends too early";
    return this.#tokens.failures.get(this.index) ?? `"${clip(this.peek(), 40)}" is not understood here`;
  }

  /** Gives up the tokens from `from` to here. */
  unread(from: number, reason: string): Unread {
    const names = new Set(this.#tokens.texts.slice(from, this.index).filter(isIdentifier));
    return {
      kind: "unread",
      at: this.placeOf(from),
      reason,
      names: Array.from(names, (name) => name.replace(/^\\/, "")),
    };
  }
}
