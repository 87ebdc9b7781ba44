// Reads a property. Its expressions stay text: the front end evaluates them, as the operands of a probe.
import { instantiated, type Lookup } from "./declarations.ts";
import { textOf } from "./functions.ts";
import { after, inside, outermost, split, type Tokens, Unsupported } from "./tokens.ts";

/** A number, or where a constant lies among the probe's bits. */
export type Count = number | { at: number };
export const COUNT_BITS = 32;
type Range = { min: Count; max: Count };

export type Sequence =
  /** Without `at`, any cycle matches. */
  | { form: "test"; at?: number; isNegated?: boolean }
  | ({ form: "delay"; first: Sequence; second: Sequence } & Range)
  | ({ form: "repeat"; body: Sequence } & Range)
  | { form: "or"; sides: Sequence[] }
  | { form: "throughout"; at: number; body: Sequence };

export type Property =
  | Sequence
  | { form: "implies"; cause: Sequence; effect: Property }
  | { form: "and"; sides: Property[] }
  | { form: "not"; body: Sequence };

const ANY: Sequence = { form: "test" };
const LACKING =
  /^(?:(?:s_)?(?:eventually|always|nexttime|until|until_with)|(?:sync_)?(?:accept|reject)_on|strong|weak|implies|iff|intersect|within|first_match|case|dist|#|\$isunknown)$/;
const MAX_INSTANCES = 200;

export class PropertyReader {
  /** The probe's operands, from its lowest bit up. */
  readonly operands: string[] = [];
  /** The event, as in `posedge clk`. */
  clock: string | undefined;
  /** Where the condition of `disable iff` lies. */
  disable: number | undefined;
  readonly #lookup: Lookup;
  #width = 0;
  #instances = 0;

  /** `clock` holds where the property names none. */
  constructor(lookup: Lookup, clock: Tokens | undefined) {
    this.#lookup = lookup;
    this.clock = clock && this.#event(clock);
  }

  /** Gives where the expression's truth lies. */
  test(tokens: Tokens): number {
    const lacking = tokens.find((token) => LACKING.test(token));
    if (lacking) throw new Unsupported(`it uses ${lacking === "#" ? "#-# or #=#" : lacking}`);
    if (tokens.some((token) => /^[=!]==$/.test(token)) && tokens.some((token) => /'\w*[xz]/i.test(token)))
      throw new Unsupported("it compares with x or z, and the model has only 0 and 1");
    return this.#operand(`|(${textOf(tokens)})`, 1);
  }

  /** Only the whole property, which `isWhole` marks, can set the clock and what disables it. */
  read(tokens: Tokens, isWhole = false): Property {
    const [word = ""] = tokens;
    const tops = outermost(tokens);
    const find = (pattern: RegExp) => tops.find((at) => pattern.test(tokens[at] ?? ""));
    if (word === "(" && tops.length === 1) return this.read(inside(tokens, 0), isWhole);
    if (word === "@") {
      const clock = this.#event(tokens[1] === "(" ? inside(tokens, 1) : tokens.slice(1, 2));
      if (!isWhole && clock !== (this.clock ?? clock)) throw new Unsupported("it has more than one clock");
      this.clock = clock;
      return this.read(tokens.slice(after(tokens, 1)), isWhole);
    }
    if (word === "disable") {
      if (!isWhole || this.disable !== undefined) throw new Unsupported("disable iff is not at its start");
      this.disable = this.test(inside(tokens, 2));
      return this.read(tokens.slice(after(tokens, 2)), isWhole);
    }
    const named =
      tops.length === 1 || (tops.length === 2 && tokens[1] === "(") ? this.#lookup(word) : undefined;
    if (named && !named.isClock) {
      if (++this.#instances > MAX_INSTANCES) throw new Unsupported(`${word} uses itself, or too many others`);
      return this.read(instantiated(named, tops.length > 1 ? inside(tokens, 1) : []), isWhole);
    }
    const lacking = tops.map((at) => tokens[at] ?? "").find((token) => LACKING.test(token));
    if (lacking) this.test([lacking]);
    if (word === "if") return this.#choice(tokens);

    const arrow = find(/^\|[-=]>$/);
    if (arrow !== undefined) {
      const first = this.#sequence(tokens.slice(0, arrow));
      const cause: Sequence =
        tokens[arrow] === "|->" ? first : { form: "delay", first, second: ANY, min: 1, max: 1 };
      return { form: "implies", cause, effect: this.read(tokens.slice(arrow + 1)) };
    }
    if (find(/^or$/)) return { form: "or", sides: split(tokens, "or").map((side) => this.#sequence(side)) };
    if (find(/^and$/)) return { form: "and", sides: split(tokens, "and").map((side) => this.read(side)) };
    if (word === "not") return { form: "not", body: this.#sequence(tokens.slice(1)) };
    const during = find(/^throughout$/);
    if (during)
      return {
        form: "throughout",
        at: this.test(tokens.slice(0, during)),
        body: this.#sequence(tokens.slice(during + 1)),
      };
    const delay = tops.findLast((at) => tokens[at] === "##");
    if (delay !== undefined) return this.#delay(tokens, delay);
    const last = tops.at(-1) ?? 0;
    if (
      tokens[last] === "[" &&
      /^(?:\*|->|=|\+,\])$/.test(tokens.slice(last + 1, last + (tokens[last + 1] === "+" ? 3 : 2)).join())
    )
      return this.#repetition(this.#sequence(tokens.slice(0, last)), inside(tokens, last));
    if (find(/^,$/) !== undefined) throw new Unsupported("a sequence does something when it matches");
    return { form: "test", at: this.test(tokens) };
  }

  #sequence(tokens: Tokens): Sequence {
    const read = this.read(tokens);
    if (read.form === "implies" || read.form === "and" || read.form === "not")
      throw new Unsupported(
        `it has ${read.form === "implies" ? "an implication" : `"${read.form}"`} within a sequence`,
      );
    return read;
  }

  #choice(tokens: Tokens): Property {
    const rest = tokens.slice(after(tokens, 1));
    if (outermost(rest).some((at) => rest[at] === "if")) throw new Unsupported("it has an if within an if");
    const at = this.test(inside(tokens, 1));
    const sides = split(rest, "else").map((side, index): Property => ({
      form: "implies",
      cause: { form: "test", at, isNegated: index > 0 },
      effect: this.read(side),
    }));
    return { form: "and", sides };
  }

  #delay(tokens: Tokens, at: number): Sequence {
    const end = after(tokens, at + 1);
    const range = this.#range(tokens[at + 1] === "[" ? inside(tokens, at + 1) : tokens.slice(at + 1, end));
    const first = at === 0 ? ANY : this.#sequence(tokens.slice(0, at));
    return { form: "delay", first, second: this.#sequence(tokens.slice(end)), ...range };
  }

  #repetition(body: Sequence, bracket: Tokens): Sequence {
    const range = this.#range(bracket.length === 1 ? bracket : bracket.slice(1));
    if (bracket[0] === "*" || bracket[0] === "+") return { form: "repeat", body, ...range };
    if (bracket[0] === "=" || body.form !== "test") throw new Unsupported(`it uses [${bracket[0]}n]`);
    const first: Sequence = { form: "repeat", body: { ...body, isNegated: true }, min: 0, max: Infinity };
    return { form: "repeat", body: { form: "delay", first, second: body, min: 1, max: 1 }, ...range };
  }

  #range(tokens: Tokens): Range {
    if (/^[*+]$/.test(tokens.join())) return { min: Number(tokens[0] === "+"), max: Infinity };
    const [min = 0, max = min, ...more] = split(tokens, ":").map((bound): Count => {
      if (bound.join() === "$") return Infinity;
      if (/^\d+$/.test(bound.join())) return Number(bound.join());
      return { at: this.#operand(`${COUNT_BITS}'(${textOf(bound)})`, COUNT_BITS) };
    });
    if (more.length > 0) throw new Unsupported("a range has a ?: outside brackets");
    return { min, max };
  }

  #event(tokens: Tokens, mayBeNamed = true): string {
    const block = mayBeNamed && tokens.length === 1 ? this.#lookup(tokens.join()) : undefined;
    if (block?.isClock) return this.#event(block.body, false);
    const text = textOf(tokens).trim();
    if (!/^(?:pos|neg)edge /.test(text) || tokens.some((token) => /^(?:or|,|iff)$/.test(token)))
      throw new Unsupported("its clock is not one edge of one signal");
    return text;
  }

  #operand(text: string, width: number): number {
    this.operands.push(text);
    return (this.#width += width) - width;
  }
}
