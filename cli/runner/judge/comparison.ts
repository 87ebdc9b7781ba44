// Lines that give an expected value and an actual one, and no word of judgement.
import type { Sign } from "./failures.ts";

const KEYWORD =
  /\b(?:(exp(?:ect(?:ed|ing))?|wanted|should be|golden|instead of)|got|act(?:ual)?|received|observed|saw|obtained|found|was|read|but is)(?:_\w+)?\b/gi;
const VALUE = String.raw`-?(?:\$|0x|\d*'s?[bdh])?[\da-fxz_]+(?:\.\d+)?(?![\w'])`;
/** A value may follow its signal's name. */
const NEXT_VALUE = new RegExp(
  String.raw`^ ?(?:[:=]? ?[\w.[\]]+ ?[:=](?! ?[a-z]+ ?[:=])|[:=])? ?(${VALUE})(?! ?=)`,
  "i",
);
const LAST_VALUE = new RegExp(String.raw`(?:[:=]|\bis) ?(${VALUE})[ ,;(|]*$`, "i");
const UNEQUAL = new RegExp(String.raw`(?<![\w'])(${VALUE}) ?!==? ?(${VALUE})`, "i");
/** Only this much of a line is read, to bound the cost. */
const MAX_LENGTH = 300;

interface Side {
  isWanted: boolean;
  value: string;
  /** Whether `:` or `=` comes before the value, as in a trace. */
  isLabelled: boolean;
  start: number;
  end: number;
}

export class Comparisons {
  /** The last line's value, if that line gave only one. */
  #half: Side | undefined;

  /** "expected 5, got 4" needs no other word. With `=` it may be a trace of values that are not yet due. */
  read(printed: string): Sign {
    const half = this.#half;
    this.#half = undefined;
    if (!/exp|want|should|golden|instead|!=|^\W*(?:got|act|rec|ob)/i.test(printed)) return undefined;
    const text = printed.replaceAll(/\s+/g, " ").trim().slice(0, MAX_LENGTH);
    const sides = sidesOf(text);
    const [first] = sides;
    if (!first) {
      const [, left, right] = UNEQUAL.exec(text) ?? [];
      return left && right && differ(left, right) ? "suspect" : undefined;
    }
    if (sides.length > 1) return signOfPairs(text, sides);

    const before = first.isWanted ? LAST_VALUE.exec(text.slice(0, first.start))?.[1] : undefined;
    const isAside =
      /\( ?$/.test(text.slice(0, first.start)) || /^(?:should|instead)/i.test(text.slice(first.start));
    if (before) {
      const difference = isAside && differ(first.value, before);
      return difference ? (difference === "unsure" ? "topic" : "suspect") : undefined;
    }
    if (/\w/.test(text.slice(0, first.start) + text.slice(first.end))) return undefined;
    if (half && half.isWanted !== first.isWanted) return sidesDiffer(half, first) ? "suspect" : undefined;
    this.#half = first;
    return undefined;
  }
}

function sidesOf(text: string): Side[] {
  return [...text.matchAll(KEYWORD)].flatMap(({ 0: keyword, 1: wanted, index: start }) => {
    const [lead, value] = NEXT_VALUE.exec(text.slice(start + keyword.length)) ?? [];
    if (!lead || !value) return [];
    const end = start + keyword.length + lead.length;
    if (/^read$/i.test(keyword) && (/addr/i.test(lead) || text[end] === ":")) return [];
    return [{ isWanted: wanted !== undefined, value, isLabelled: /[:=]/.test(lead), start, end }];
  });
}

function signOfPairs(text: string, sides: Side[]): Sign {
  const wanted = sides.filter((side) => side.isWanted);
  // In "read 3, expected 5, got 5", the first number is an address.
  const got = sides.filter((side) => !side.isWanted).slice(-wanted.length);
  for (const [at, one] of wanted.entries()) {
    const other = got[at];
    const difference = other && got.length === wanted.length && sidesDiffer(one, other);
    if (!difference) continue;
    const between = text.slice(Math.min(one.end, other.end), Math.max(one.start, other.start) + 4);
    const isSentence = /\bbut\b|inst$/i.test(between) || (!one.isLabelled && /^[ ,;(|]*.{4}$/.test(between));
    return difference === "unsure" ? "topic" : isSentence ? "failure" : "suspect";
  }
  return undefined;
}

const sidesDiffer = (one: Side, other: Side) =>
  one.isWanted ? differ(one.value, other.value) : differ(other.value, one.value);

/** `unsure` if the two may be one number in two radixes. */
function differ(wanted: string, got: string): boolean | "unsure" {
  const [plainWanted = "", plainGot = ""] = [wanted, got].map((value) =>
    value.toLowerCase().replaceAll(/^(?:\$|0x|\d*'s?[bdh])|_/g, ""),
  );
  const areWords = !/\d/.test(wanted + got) && (wanted.length !== got.length || wanted.length < 2);
  const isSame = plainWanted.replace(/^0+/, "") === plainGot.replace(/^0+/, "");
  if (areWords || isSame || plainWanted.includes("x")) return false;

  const hasRadix = /^\$|^0x|'/i.test(wanted) !== /^\$|^0x|'/i.test(got);
  const mayBeSame = readings(plainWanted).some(
    (each) => !Number.isNaN(each) && readings(plainGot).includes(each),
  );
  if (mayBeSame && hasRadix) return false;
  // A signed number may be printed as an unsigned one, and a real one rounded.
  const isOtherForm =
    wanted.startsWith("-") !== got.startsWith("-") && Math.abs(wanted.length - got.length) > 1;
  return (mayBeSame && wanted.length !== got.length) || isOtherForm || /\./.test(wanted + got)
    ? "unsure"
    : true;
}

const readings = (digits: string) => [
  digits.length > 2 ? Number(`0b${digits}`) : NaN,
  Number(digits),
  Number(`0x${digits}`),
];
