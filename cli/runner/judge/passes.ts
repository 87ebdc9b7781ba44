// Whether a word such as "passed" reports that tests passed, or that they did not.
import type { WordContext } from "./failures.ts";
import type { LogLine } from "./tokens.ts";
import { AGREES, FILLER, NEGATION, PASSED, RESULT, SETUP, SUCCESS, TEST, TESTS } from "./words.ts";

export const isPassWord = (word: string): boolean =>
  PASSED.test(word) || SUCCESS.test(word) || AGREES.test(word);

const HOPED =
  /^(?:should|must|shall|will|would|may|if|whether|until|expect(?:s|ing)?|wait(?:s|ing)?|looking|testing|checking|verify(?:ing)?|ensure|please|that)$/;

export function passSign(context: WordContext): "pass" | "failure" | "doubt" | "topic" | undefined {
  const { line, index, word, count, isPassLine } = context;
  const before = line.before(index, 6);
  if (before.some((each) => HOPED.test(each)) && !line.at(index).isUpper) return undefined;
  if (isNegated(line, index)) return isPassLine ? undefined : negatedSign(context, before);
  if (line.words[0] === "expected" && line.at(index - 1).text === ":" && index <= 3) return undefined;
  if (PASSED.test(word) && hasOtherSense(line, index, word)) return undefined;
  const isSure = PASSED.test(word) || line.has(TEST);
  if (count?.of !== undefined && count.value < count.of) return isSure ? "failure" : "doubt";
  if (count?.value === 0)
    return !isSure ? undefined : line.has(TESTS) || word === "passed" ? "doubt" : "topic";
  if (line.at(index + 1).text === "=" && !context.isTally) return undefined;
  if (/^(?:false|no|0x0+|1'b0)$/.test(line.at(index + 2).text) && line.at(index + 1).text === ":")
    return "doubt";
  if (/^[?/]$/.test(line.at(index + 1).text) && !count) return undefined;
  if (before.slice(0, 2).some((each) => HOPED.test(each) || each === "for")) return undefined;
  return PASSED.test(word) || speaksOfTests(context) ? "pass" : undefined;
}

/** Whether the word is negated, as in "did not complete successfully", "no tests passed" and "not all checks passed". */
export function isNegated(line: LogLine, index: number): boolean {
  const before = line.before(index, 6);
  const at = before.findIndex((word) => NEGATION.test(word));
  if (at < 0) return false;
  // In "found nothing   OK", the capitals set the verdict apart.
  if (
    line.at(index).isUpper &&
    !line.at(index - 1).isUpper &&
    /^(?:nothing|none|zero|no)$/.test(before[0] ?? "")
  )
    return false;
  const between = before.slice(0, at).filter((word) => !FILLER.test(word) && !TEST.test(word));
  if (/^(?:no|zero|without|nothing)$/.test(before[at] ?? "")) return between.length === 0;
  return between.every((word) =>
    /^(?:complete|finish|run|ran|end|execute|fully|every|get|seem|look)/.test(word),
  );
}

function negatedSign({ line, word }: WordContext, before: string[]): "failure" | "topic" {
  // A search that finds no match, and a comparator's "not equal", are what some designs are for.
  const mayBeData = word.startsWith("equal") || (word === "match" && before[0] === "no");
  return mayBeData && !line.has(/^expected$/) ? "topic" : "failure";
}

/**
 * Whether "pass" is no verdict, as in "first pass", "pass 2 of 3", "low-pass", "100 ns passed" and "passed
 * to the FIFO".
 */
function hasOtherSense(line: LogLine, index: number, word: string): boolean {
  const [previous = ""] = line.before(index, 2).filter((each) => !/^ha(?:s|ve)$/.test(each));
  const next = line.at(index + 1);
  if (/^(?:through|thru|to|into|band|filter)$/.test(next.text === "-" ? line.at(index + 2).text : next.text))
    return true;
  const [sign, name] = [line.at(index - 1).text, line.at(index - 2)];
  const isValue = /^[=:]$/.test(sign) && /^(?:state|op|opcode|mode)$/.test(name.parts?.at(-1) ?? name.text);
  const isRound =
    next.kind === "number" && line.at(index + 2).text === ":" && line.at(index + 3).text.endsWith("ing");
  if (word === "pass" && (isValue || isRound || /^(?:code|word|phrase|key)$/.test(next.text))) return true;
  if (line.at(index).isUpper) return false;
  if (/^(?:\d*[munp]s|time|seconds?|cycles?|clocks?|ticks?)$/.test(previous)) return true;
  if (word === "passed")
    return (
      next.kind === "word" &&
      !line.has(TEST) &&
      /^(?:as|by|from|the|a|in)$/.test(next.text) &&
      line.at(index + 2).kind !== "number"
    );
  if (word === "passing") return !line.has(TESTS);
  const isOrdinal = /^(?:first|second|third|next|last|low|high|band|\d+(?:st|nd|rd|th)|start\w*|begin\w*)$/;
  return (
    isOrdinal.test(previous || line.at(index - 2).text) ||
    (next.kind === "number" && !line.has(TEST) && !line.has(/^fail/))
  );
}

function speaksOfTests({ line, index, word }: WordContext): boolean {
  if (line.has(SETUP) && (!line.has(TESTS) || SETUP.test(line.at(index - 1).text))) return false;
  // OKAY is a bus's response, and "Test 1: successful write" or "Test 2: address match" a title.
  if (word === "okay" && line.has(/resp/)) return false;
  if (word === "successful" && line.at(index + 1).kind === "word" && line.at(index - 1).text === ":")
    return false;
  if (word === "match" && line.at(index - 2).text === ":" && !RESULT.test(line.at(index - 1).text))
    return false;
  if (line.has(TEST) || line.has(/^(?:all|everything)$/)) return word !== "equal";
  if (AGREES.test(word)) return /^(?:correct|good)$/.test(word) && line.tokens.length <= 2;
  if (word.endsWith("ly")) return false;
  if (line.at(index - 1).text === "verified") return true;
  if (index === 0 && word === "ok" && line.at(2).text === "-") return true;
  const isLabel = line.words[0] === word && (line.at(index + 1).kind === "mark" || !/\w/.test(word));
  const isLast = line.words.at(-1) === word && line.at(index - 1).kind !== "word";
  return isLabel || (isLast && line.at(index - 1).text !== "=") || line.has(/^sim(?:ulation)?$/);
}
