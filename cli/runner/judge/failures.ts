// Whether a word such as "error" reports a failure where it stands, or only mentions one.
import type { Count } from "./counts.ts";
import type { LogLine } from "./tokens.ts";
import {
  DIFFERS,
  ERROR,
  FAILED,
  FILLER,
  INDEXED,
  INTENT,
  isPlural,
  NAMED,
  NEGATION,
  PASSED,
  RESULT,
  SUSPECT,
  TEST,
  TIMEOUT,
} from "./words.ts";

/**
 * A `doubt` keeps a job from passing. A `topic` may be what a test is about, so a later pass settles it.
 * A `suspect` takes more: its own test's pass, or a count of no failures. A `stall` is a suspect that fails if no pass follows.
 * An `event` is a failure, unless the log has announced it. An `intent` is such an announcement.
 */
export type Sign =
  | "failure"
  | "doubt"
  | "suspect"
  | "stall"
  | "topic"
  | "event"
  | "intent"
  | "zero"
  | undefined;

export interface WordContext {
  line: LogLine;
  index: number;
  word: string;
  count: Count | undefined;
  isTally: boolean;
  /** Whether the line's own label, or its last word, is a pass. */
  isPassLine: boolean;
}

export const isFailureWord = (word: string): boolean =>
  [FAILED, ERROR, DIFFERS, TIMEOUT, SUSPECT].some((pattern) => pattern.test(word));

export function failureSign(context: WordContext): Sign {
  const { line, index, word, count, isPassLine } = context;
  const [previous, next] = [line.at(index - 1).text, line.at(index + 1).text];
  const { isUpper } = line.at(index);
  // A cross is only an ornament of the word after it.
  if (
    !/\w/.test(word) &&
    line.after(index, 3).some(isFailureWord) &&
    /^0+$/.test(line.tokens.at(-1)?.text ?? "")
  )
    return undefined;
  if (count) return countedSign(context, count);
  if (next === "=" || next === "==") return valueSign(context);
  if (isInTrace(line, index)) return /^0+$/.test(line.at(index + 2).text) ? undefined : "suspect";
  if (isDenied(line, index)) return "zero";
  if ((previous === "/" && PASSED.test(line.at(index - 2).text)) || isHyphenatedName(line, index))
    return undefined;

  const isVerdict = FAILED.test(word);
  const isLabel = startsLine(line, index);
  if (isPassLine && !(isLabel && (isUpper || next === ":") && !NAMED.test(next))) {
    const isReport =
      isVerdict && (isUpper || word === "failed") && !isIntended(line, index) && !isAsExpected(line, index);
    return isReport ? (isUpper ? "doubt" : "topic") : undefined;
  }
  const isNamed = NAMED.test(next) && !(isLabel && isUpper && !line.at(index + 1).isUpper);
  if (isAsExpected(line, index)) return "intent";
  if (isLabel && !isNamed) return labelSign(context);
  if (isLabel && INDEXED.test(next) && line.at(index + 2).kind === "number" && !TIMEOUT.test(word))
    return ERROR.test(word) && !isUpper ? "suspect" : "failure";
  if (isVerdict) return verdictSign(context, isNamed);
  if (isNamed && (DIFFERS.test(word) || SUSPECT.test(word))) return adjectiveSign(context);
  if (word === "timedout" && line.words[0] === "waiting") return "event";
  // Setting a watchdog does not announce that it will fire.
  if (TIMEOUT.test(word) && (isNamed || isIntended(line, index)) && line.has(SETTING)) return undefined;
  if (isNamed) return /^(?:code|syndrome)$/.test(next) && !isZero(line, index + 3) ? "suspect" : "intent";
  if (isState(line, index)) return "topic";
  if (isTestsVerdict(line, index)) return "failure";
  if (isUpper && /^[:!\]]$/.test(next)) return SUSPECT.test(word) ? "topic" : "failure";
  if (isIntended(line, index)) return hasDetail(line, index) ? "topic" : "intent";
  if (isTitle(line, index) && [previous, next].some((each) => RESULT.test(each))) return "suspect";
  if (SUSPECT.test(word) && hasDetail(line, index)) return "suspect";
  if (SUSPECT.test(word) || (previous === "=" && !TEST.test(line.at(index - 2).text))) return "topic";
  return isTitle(line, index) ? "topic" : DIFFERS.test(word) ? "failure" : "event";
}

const SETTING =
  /^(?:set|setting|using|start(?:ed|ing)|arm(?:ed|ing)|enabl(?:ed?|ing)|max(?:imum)?|limit|value)$/;

const isZero = (line: LogLine, index: number) => /^(?:\d*'s?[bodh]|0[xb])?[0_]+$/.test(line.at(index).text);

/** Whether the word is one field of a trace, as in "time: 10 error: 0 data: 3". */
function isInTrace(line: LogLine, index: number): boolean {
  const isPair = (at: number) => line.at(at + 1).text === ":" && line.at(at + 2).kind === "number";
  const gap = line.at(index - 1).text === "," ? 4 : 3;
  return /^err(?:or)?$/.test(line.at(index).text) && [index - gap, index, index + gap].every(isPair);
}

/** Whether the word names a state, as in "State: ERROR" and "IDLE -> ERROR". */
const isState = (line: LogLine, index: number) =>
  /^(?:[:=]|[-=]>)$/.test(line.at(index - 1).text) &&
  index === line.tokens.length - 1 &&
  /^(?:state|idle)$/.test(line.at(index - 2).parts?.at(-1) ?? line.at(index - 2).text);

/** Whether the word is a test's result, as in "Test 3: BAD", "Test 3 aborted" and "Test completed with errors". */
function isTestsVerdict(line: LogLine, index: number): boolean {
  const before = line.tokens.slice(Math.max(0, index - 6), index).filter(({ kind }) => kind !== "mark");
  const words = before.map(({ text }) => text).join(" ");
  const isLast = line.tokens.slice(index + 1, index + 9).every(({ kind }) => kind === "mark");
  return (
    isLast &&
    /(?:\b(?:test|case|check) \d+|\bresult|\b(?:completed?|finished|ended|done) with)$/.test(words) &&
    !TIMEOUT.test(line.at(index).text)
  );
}

function countedSign({ line, index, word, isTally, isPassLine }: WordContext, { value }: Count): Sign {
  // In "Test 2 failed: 0", the number may be the wrong value.
  const isOfOneTest =
    line.at(index - 1).kind === "number" && /^(?:test|case|check|#)$/.test(line.at(index - 2).text);
  if (value === 0) return isOfOneTest && FAILED.test(word) && !isTally ? "doubt" : "zero";
  if (!Number.isInteger(value) && /^err(?:or)?$/.test(word) && !line.at(index).isUpper) return "topic";
  if (isAsExpected(line, index) || line.after(index, 1).some((each) => /^(?:inject|correct)ed$/.test(each)))
    return "intent";
  if (isIntended(line, index) && !isTally && !FAILED.test(word))
    return /^err(?:or)?$/.test(word) ? "intent" : "topic";
  const token = line.at(index);
  const isSet = line.at(index + 1).text === "=";
  if (/^(?:timeout|watchdog)$/.test(word) && !isTally)
    return isSet ? undefined : token.isUpper ? "failure" : "topic";
  if (isPassLine && !isTally) return isPlural(word) ? "topic" : undefined;
  // One error that "=" sets is a signal's value in a trace. Alone, it may as well be a count.
  const isSignal =
    isSet && !token.parts && !isTally && /^err(?:or)?$/.test(word) && !isCountNoun(line.at(index - 1).text);
  return isSignal ? (line.tokens.length > 3 && value === 1 ? undefined : "doubt") : "failure";
}

const isCountNoun = (word: string) => /^(?:total|of|num)$/.test(word);

/** `error = 0x1` gives a signal's value. */
function valueSign({ line, index, word }: WordContext): Sign {
  const value = line.at(index + 2);
  if (value.kind === "mark")
    return line.at(index).isUpper && value.text.startsWith("=") ? "failure" : undefined;
  if (isZero(line, index + 2) || /^(?:false|no)$/.test(value.text)) return undefined;
  if (isPlural(word)) return "doubt";
  return FAILED.test(word) || DIFFERS.test(word) ? "topic" : undefined;
}

function labelSign({ line, index, word }: WordContext): Sign {
  const { isUpper } = line.at(index);
  const isSetApart = line.at(index + 1).kind === "mark";
  const rest = line.tokens.slice(index + 1, index + 9).map(({ text }) => text);
  const isTitleOrSetting =
    (/^(?:watchdog|timeout|stuck)$/.test(word) &&
      /^(?:- at - \d )?(?!in |on |during )(?:\w+ )+test$/.test(rest.join(" "))) ||
    (TIMEOUT.test(word) && /^: \d+ ?(?:cycles|clocks|[munp]?s)$/.test(rest.join(" ")));
  if (!isUpper && isTitleOrSetting) return "topic";
  if (word.endsWith("s") && rest[0] === "will") return undefined;
  if (/^(?:\( 0 \)|\] 0)$/.test(rest.join(" "))) return "suspect";
  if (SUSPECT.test(word)) {
    if (isSetApart || isUpper) return "failure";
    if (word === "unexpected") return "event";
    return hasDetail(line, index) ? "suspect" : "topic";
  }
  // "Errors:" alone heads a list, which may be empty.
  if (isPlural(word) && line.at(index + 1).text === ":" && index + 2 === line.tokens.length) return "topic";
  return isUpper || isSetApart || !TIMEOUT.test(word) ? "failure" : "event";
}

function verdictSign({ line, index, word }: WordContext, isNamed: boolean): Sign {
  const near = line.before(index, 3);
  if (
    near.some((each) => /^(?:should|must|shall|will|may|if|on|expect\w*|inject\w*)$/.test(each)) &&
    word !== "failed"
  )
    return line.at(index - 1).kind === "number" ? "failure" : "intent";
  if (word === "fails" && !line.at(index).isUpper && isIntended(line, index)) return "intent";
  if (!/^fail(?:ing|ures?)?$/.test(word) || line.at(index).isUpper) return "failure";
  if (isNamed) return "topic";
  return word !== "fail" && isIntended(line, index) ? "intent" : "failure";
}

/** "wrong value at 3" is a report, and "testing a wrong value" is not. */
function adjectiveSign({ line, index, word }: WordContext): Sign {
  if (isIntended(line, index)) return "intent";
  if (/^(?:wrong|incorrect|mismatched)$/.test(word) && !isTitle(line, index)) return "failure";
  return RESULT.test(line.at(index + 1).text) ? "suspect" : "topic";
}

/** Whether the word is negated, as in "no errors", "without any data errors or mismatches" and "did not fail". */
function isDenied(line: LogLine, index: number): boolean {
  const before = line.before(index, 5);
  const at = before.findIndex((word) => NEGATION.test(word));
  if (at < 0) return false;
  const between = before.slice(0, at).filter((word) => !FILLER.test(word) && !/^(?:or|nor|and)$/.test(word));
  if (between.some((word) => /^\d/.test(word))) return false;
  // In "read without error failed", the denial has been used.
  if (isFailureWord(before[0] ?? "") && FAILED.test(line.at(index).text)) return false;
  const others = between.filter((word) => !isFailureWord(word) && !TEST.test(word));
  // One word may qualify a noun, as in "no parity errors". "No response before timeout" is a failure.
  const isNoun =
    /^(?:err|mis|viol|failure)/.test(line.at(index).text) && /^(?:no|without|zero)$/.test(before[at] ?? "");
  return others.length <= (isNoun && !line.at(index).isUpper === !line.at(index - 1).isUpper ? 1 : 0);
}

const isHyphenatedName = (line: LogLine, index: number) =>
  line.at(index + 1).text === "-" &&
  /^(?:free|safe|fast|correct\w*|detect\w*|inject\w*)$/.test(line.at(index + 2).text);

/** Whether only times, tags in brackets and ornaments come before the word. */
function startsLine(line: LogLine, index: number): boolean {
  let depth = 0;
  for (const { kind, text } of line.tokens.slice(0, Math.min(index, 200))) {
    if (text === "[" || text === "(") depth++;
    else if (text === "]" || text === ")") depth--;
    else if (kind === "word" && depth <= 0 && !/^(?:\d*[munpf]?s|t|time|at|file)$/.test(text)) return false;
  }
  return index <= 200 && (depth <= 0 || /^[[(]$/.test(line.at(index - 1).text));
}

function isIntended(line: LogLine, index: number): boolean {
  const before = line.before(index, 6);
  // In "expected 4 error", the word belongs to the number.
  return before.some(
    (word, at) => INTENT.test(word) && !(word === "expected" && /^\d/.test(before[at - 1] ?? "")),
  );
}

const hasDetail = (line: LogLine, index: number) =>
  line.after(index, 2).some((word) => /^(?:at|\d.*|got|expected|occurr?ed|found)$/.test(word));

function isAsExpected(line: LogLine, index: number): boolean {
  const rest = line.tokens.slice(index + 1, index + 8).map(({ text }) => text);
  const text = ` ${rest.join(" ")} `;
  const says =
    /^[\w ]*(?:[,(-] )?(?:as (?:expected|intended)|on purpose) |^[\w ]* \( expected \) |^ (?:is|was) expected |^(?: was)? detected (?:and corrected|correctly) /.test(
      text,
    );
  return says && !/ not | \w+n't /.test(text);
}

/** "Test 3: framing error" may name a test or report on it. A heading of columns names signals. */
function isTitle(line: LogLine, index: number): boolean {
  const words = line.tokens.slice(0, 40).filter(({ kind }) => kind === "word");
  const [first] = words;
  const isQualified = line
    .before(index, 1)
    .some((word) => /^[a-z]/.test(word) && !INDEXED.test(word) && !FILLER.test(word));
  const isHeading = /^(?:test|testcase|tc|t|case|scenario|step|phase)$/.test(
    first?.parts?.[0] ?? first?.text ?? "",
  );
  const isBanner =
    /^(?:[-=*#]|==)$/.test(line.at(0).text) && /^(?:[-=]|==)$/.test(line.tokens.at(-1)?.text ?? "");
  return (
    (isHeading || isBanner) && (isQualified || line.after(index, 1).length > 0) && !hasDetail(line, index)
  );
}
