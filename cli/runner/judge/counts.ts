// Tells "2 errors" and "FAIL=0" from "test 2 failed" and "ERROR: 0 != 1".
import type { LogLine } from "./tokens.ts";
import {
  COUNT,
  DIFFERS,
  ERROR,
  FAILED,
  FILLER,
  INDEXED,
  isPlural,
  PASSED,
  SUCCESS,
  TEST,
  TESTS,
} from "./words.ts";

export interface Count {
  value: number;
  /** The 4 of "3/4", or 100 for a percentage. */
  of?: number;
}

const isCounted = (word: string) =>
  [FAILED, ERROR, DIFFERS, PASSED, SUCCESS].some((pattern) => pattern.test(word)) ||
  /^(?:warn(?:ings?)?|skip(?:s|ped)?|total|ng)$/.test(word);
const COUNTED_PHRASE = new RegExp(
  "^(?:errors|mismatches|failures|violations) (?:encountered|occurr?ed|reported|observed|so far|(?:\\w+ed )?in \\w+ \\w+)$|" +
    "^(?:failed|failing|mismatched|wrong|incorrect) (?:transactions|transfers|pixels|outputs|packets|frames|words|bytes|reads|writes|instructions|operations)$",
);

/** Reads the counts of one line from left to right, so that each number serves one word. */
export class Counts {
  readonly #line: LogLine;
  readonly #taken = new Set<number>();
  /** Whether several things are counted side by side, as in "PASS 4 FAIL 0". */
  readonly isTally: boolean;

  constructor(line: LogLine) {
    this.#line = line;
    const counted = line.tokens.filter(({ text, parts }, at) => {
      const numbers = [at - 2, at - 1, at + 1, at + 2].filter((near) => this.#isAmount(near));
      return numbers.length > 0 && (parts ?? [text]).some((word) => isCounted(word) || TESTS.test(word));
    });
    this.isTally = new Set(counted.map(({ text }) => text)).size > 1;
  }

  /** `isCounter` is for a name such as `err_cnt`, which can be nothing but a count. */
  of(index: number, isCounter: boolean): Count | undefined {
    const isSure = isCounter || isPlural(this.#line.at(index).text);
    return (
      this.#after(index, isSure, true) ??
      this.#atEnd(index) ??
      this.#before(index, isSure) ??
      this.#after(index, isSure, false)
    );
  }

  /** "Errors so far: 0", "Failed transactions: 0", "addr 0 errors 3". In "Wrong flags: 0" the number is a value. */
  #atEnd(index: number): Count | undefined {
    const line = this.#line;
    const words = line.after(index, 5);
    const phrase = [line.at(index).text, ...words].join(" ");
    if (/^(?:errors|mismatches|failures) \d+$/.test(phrase) && INDEXED.test(line.at(index - 2).text))
      return { value: Number(words[0]) };
    const at = index + words.length + 2;
    const isLast = line.tokens.slice(at + 1, at + 5).every(({ kind }) => kind === "mark");
    const isSet = /^[:=]$/.test(line.at(at - 1).text) && /^\d+$/.test(line.at(at).text);
    if (!isSet || !isLast || !COUNTED_PHRASE.test(phrase)) return undefined;
    this.#taken.add(at);
    return { value: Number(line.at(at).text) };
  }

  #after(index: number, isPluralWord: boolean, needsSign: boolean): Count | undefined {
    const line = this.#line;
    const isNoun = (at: number) =>
      COUNT.test(line.at(at).text) || TESTS.test(line.at(at).text) || line.at(at).text === "rate";
    let at = index + 1;
    while (at < index + 4 && (isNoun(at) || line.at(at).text === "test")) at++;
    const isSure = isPluralWord || isNoun(at - 1) || isNoun(index - 1) || line.at(index - 1).text === "of";
    const signs = at;
    while (at < signs + 60 && /^(?:[:=.|]|==|[-=]>|is|are|was|were)$/.test(line.at(at).text)) at++;
    // A bar or a full stop more often divides two counts than it leads to one.
    if (at === signs + 1 && line.at(signs).text === ".") return undefined;
    if (needsSign !== (at > signs && line.at(signs).text !== "|")) return undefined;
    if (/^(?:none|zero)$/.test(line.at(at).text) && line.at(at + 1).kind === "mark") return { value: 0 };
    if (!/^\d+(?:\.\d+)?$/.test(line.at(at).text)) return undefined;

    const { end, ...count } = this.#number(at);
    const rest = line.tokens.slice(end, end + 4).filter(({ kind }) => kind !== "mark");
    const isLast = rest.length === 0 && !/^0\d/.test(line.at(at).text);
    const isAmount = count.of !== undefined || TESTS.test(line.at(end).text);
    const goesOn = /^(?:[-+*^&<>]|[=!]==?|=)$/.test(line.at(end).text) && rest.length > 0;
    if (!isSure && !isAmount && (goesOn || !(this.isTally || (isLast && needsSign)))) return undefined;
    for (let taken = at; taken < end; taken++) this.#taken.add(taken);
    return count;
  }

  #before(index: number, isPluralWord: boolean): Count | undefined {
    const line = this.#line;
    const between = line.before(index, 5);
    const distance = between.findIndex((text) => /^\d+$/.test(text));
    if (distance < 0 || line.at(index - 1 - distance).kind !== "number") return undefined;
    const nouns = between.slice(0, distance);
    const hasNoun = nouns.some((word) => TESTS.test(word));
    const isPlain = nouns.every((word) => TEST.test(word) || COUNT.test(word) || FILLER.test(word));
    if (!isPlain && !hasNoun && !(isPluralWord && distance <= 2)) return undefined;

    const last = index - 1 - distance;
    const first =
      [last - 3, last - 2].find((at) => this.#isAmount(at) && this.#number(at).end === last + 1) ?? last;
    const { end: _, ...count } = this.#number(first);
    const lead = line.at(first - 1).text;
    if (this.#taken.has(last) || (INDEXED.test(lead) && !hasNoun && !(isPluralWord && lead !== "#")))
      return undefined;
    if (!isPluralWord && !hasNoun) {
      // A bare number may be a time, or a value that was just printed.
      const isAlone = first === 0 && line.at(index).text.endsWith("ed") && index === line.tokens.length - 1;
      const isCount =
        this.isTally || count.of !== undefined || isAlone || /^(?:with|total|has|had|found)$/.test(lead);
      if (!isCount || lead === "=" || (line.at(index + 1).text === ":" && !this.isTally)) return undefined;
    }
    this.#taken.add(last);
    return count;
  }

  #isAmount(at: number): boolean {
    const line = this.#line;
    return /^\d+$/.test(line.at(at).text) && !INDEXED.test(line.at(at - 1).text);
  }

  /** "3", "3/4", "3 of 4", "3 out of 4" or "75%". */
  #number(at: number): Count & { end: number } {
    const [value, next, second] = [0, 1, 2].map((offset) => this.#line.at(at + offset).text);
    if (next === "%") return { value: Number(value), of: 100, end: at + 2 };
    const whole = next === "/" || next === "of" ? at + 2 : next === "out" && second === "of" ? at + 3 : at;
    const of = this.#line.at(whole).text;
    // In "Passed: 3 / 0 failed", the second number has its own word.
    const isWhole = whole > at && /^\d+$/.test(of) && Number(of) >= Number(value);
    return isWhole
      ? { value: Number(value), of: Number(of), end: whole + 1 }
      : { value: Number(value), end: at + 1 };
  }
}
