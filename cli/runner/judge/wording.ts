// What the words of a line say, taken together.
import { Counts } from "./counts.ts";
import { failureSign, isFailureWord, type Sign, type WordContext } from "./failures.ts";
import { isNegated, isPassWord, passSign } from "./passes.ts";
import { phraseSign } from "./phrases.ts";
import { LogLine } from "./tokens.ts";
import { COUNT, ENDED, FAILED, PASSED, SUCCESS, TEST, TESTS, WHOLE } from "./words.ts";

/** `all` speaks for the whole run, `one` for one test of several, and `plain` does not say. A `count` counts only passes. */
export type PassScope = "all" | "count" | "plain" | "one";

export interface Wording {
  signs: ReadonlySet<Sign | "pass">;
  pass: PassScope | undefined;
  isPassLine: boolean;
  /** Whether it counts the failures, and finds none. */
  countsNone: boolean;
}

/** A line about several tests has no one label that speaks for it. */
export function readWording(text: string, hasSeveralTests: boolean): Wording {
  const line = new LogLine(text);
  const counts = new Counts(line);
  const isPassLine = !hasSeveralTests && hasPassLabel(line);
  const signs = new Set<Sign | "pass">();
  let [isWhole, isCounted, countsNone] = [false, false, false];
  for (const [index, { kind, text: whole, parts }] of line.tokens.entries()) {
    if (kind !== "word") continue;
    const word = parts ? reportingPart(parts, line) : whole;
    if (parts && !word) signs.add(nameSign(line, index, parts, isPassLine));
    if (!word || !(isFailureWord(word) || isPassWord(word))) continue;
    const isCounter = parts?.some((part) => COUNT.test(part)) ?? false;
    const count = counts.of(index, isCounter);
    const context: WordContext = { line, index, word, count, isTally: counts.isTally, isPassLine };
    if (isCounter && !count) continue;
    const sign = isFailureWord(word) ? failureSign(context) : passSign(context);
    signs.add(sign === "zero" && endsWithoutFailure(context) ? "pass" : sign);
    countsNone ||= sign === "zero" && isTotal(context);
    isCounted ||= count !== undefined;
    isWhole ||= count?.of !== undefined || sign === "zero";
  }
  if (!isPassLine) signs.add(phraseSign(text));
  if (signs.has("pass") && ranNothing(line)) signs.add("doubt");
  if (signs.has("event") && isHeadingOfColumns(text)) signs.add("topic").delete("event");
  const scope = isWhole || (isCounted && line.has(/^all$/)) ? "all" : isCounted ? "count" : scopeOf(line);
  return { signs, pass: signs.delete("pass") ? scope : undefined, isPassLine, countsNone };
}

/** The word that a name such as `TEST_FAILED`, `UVM_ERROR` or `err_cnt` stands for. Other names are signals. */
function reportingPart(parts: string[], line: LogLine): string | undefined {
  const isAllOfLine = line.words.length === parts.length && parts.some((part) => TEST.test(part));
  if (isAllOfLine && /^(?:pass|passed|failed)$/.test(parts.at(-1) ?? "")) return parts.at(-1);
  const [word, ...others] = parts.filter(
    (part) => !TEST.test(part) && !COUNT.test(part) && !/^(?:[uo]vm|sim|all|assert)$/.test(part),
  );
  if (word === undefined || others.length > 0) return undefined;
  // `test_error` and `error_check` name tests.
  const isVerdict = FAILED.test(word) || PASSED.test(word) || SUCCESS.test(word);
  const isCounterOrLabel = parts.some((part) => COUNT.test(part) || /^(?:[uo]vm|tb|sim|assert)$/.test(part));
  return (isVerdict && (word === parts.at(-1) || (word === "failed" && parts.includes("test")))) ||
    isCounterOrLabel
    ? word
    : undefined;
}

/** `ALU_ADD_FAILED` may be a report or a state, and `rx_errors=3` a count or a register. */
function nameSign(line: LogLine, index: number, parts: string[], isPassLine: boolean): Sign {
  const last = parts.at(-1) ?? "";
  const isSet = /^[=:]$/.test(line.at(index + 1).text) && line.at(index + 2).kind === "number";
  const isCounter =
    /^(?:errors|mismatches|failures|fails)$/.test(last) || (COUNT.test(last) && parts.some(isFailureWord));
  if (isSet) return isCounter && !isPassLine && Number(line.at(index + 2).text) > 0 ? "suspect" : undefined;
  if (!/^(?:fail|failed|err|error|mismatch|timeout)$/.test(last)) return undefined;
  const isLabel =
    line.words.length === parts.length ||
    (line.words[0] === parts[0] && /^[:\]]$/.test(line.at(index + 1).text));
  const { isUpper, isCapitalized } = line.at(index);
  if (!isUpper) return isLabel && !isPassLine ? (isCapitalized ? "failure" : "suspect") : undefined;
  if (isPassLine || (last === "err" && !isLabel)) return last === "err" ? undefined : "topic";
  return isLabel ? "failure" : last === "mismatch" || last === "failed" ? "suspect" : "topic";
}

/** "PASS: bad frame raises error", or "framing error ... PASS". What else such a line says is the test's name. */
function hasPassLabel(line: LogLine): boolean {
  const isPass = (at: number) =>
    PASSED.test(line.at(at).text) || /^(?:ok|success|[✓✔✅])$/.test(line.at(at).text);
  const words = line.tokens.flatMap(({ kind, text }, at) =>
    kind === "word" && !/^(?:\d*[np]s|t|time)$/.test(text) ? [at] : [],
  );
  const [first = 0, last = 0] = [words[0], words.at(-1)];
  const isSetApart = (at: number, direction: number) =>
    line.at(at).isUpper || line.at(at + direction).kind === "mark" || !/\w/.test(line.at(at).text);
  const isBracketed = (at: number) => line.at(at - 1).text === "[" && line.at(at + 1).text === "]";
  const isCount = (at: number) => line.at(at + 1).text === "=" || line.at(at - 1).text === "=";
  if (isPass(first) && isSetApart(first, 1) && !isCount(first) && line.at(first - 1).kind !== "number")
    return true;
  if (/^ok \d+ -$/.test([0, 1, 2].map((at) => line.at(at).text).join(" "))) return true;
  const leadsText = (at: number) =>
    (line.at(at).isUpper ? /^[:(-]$/ : /^\($/).test(line.at(at + 1).text) &&
    line.at(at + 2).kind === "word" &&
    (line.at(at).isUpper || (TEST.test(line.at(at - 2).text) && line.at(at - 1).kind === "number"));
  if (words.slice(0, 6).some((at) => isPass(at) && (isBracketed(at) || leadsText(at)))) return true;
  const isDenied = isNegated(line, last);
  return (
    isPass(last) &&
    (isSetApart(last, -1) || TEST.test(line.at(last - 1).text)) &&
    !isCount(last) &&
    !isDenied &&
    line.tokens.slice(last).every(({ kind }) => kind !== "number")
  );
}

/** "Test completed with 0 errors" gives a result. "error = 0" does not, and neither does "errors: 0" alone. */
function endsWithoutFailure(context: WordContext): boolean {
  const { line } = context;
  const isOfTests =
    (line.has(TEST) && !(context.word === "failed" && line.at(context.index - 1).text === "test")) ||
    (line.has(ENDED) && !line.has(/^(?:load|init|reset|config|compil|pars)/));
  return (
    isTotal(context) && isOfTests && !line.has(/^(?:start|begin|expect|should|testing|checking|running|so$)/)
  );
}

const isTotal = ({ line, index, word }: WordContext): boolean =>
  /[^s]s$|^failed$/.test(word) ||
  /^(?:0|without)$/.test(line.at(index - 1).text) ||
  (line.at(index).parts ?? []).some((part) => COUNT.test(part));

function ranNothing(line: LogLine): boolean {
  return line.tokens.some(({ text }, at) => {
    if (!TESTS.test(text)) return false;
    const isQualified = [at - 2, at - 1, at + 1, at + 2].some(
      (near) => isFailureWord(line.at(near).text) || line.at(near).text.startsWith("skip"),
    );
    const before = line.at(at - 1).text === "test" ? at - 2 : at - 1;
    const isNone = /^0+$/.test(line.at(before).text) && !/^[:=]$/.test(line.at(before - 1).text);
    const isSetToNone =
      /^[:=]$/.test(line.at(at + 1).text) &&
      line.at(at + 2).text === "0" &&
      !isFailureWord(line.at(at + 3).text);
    return (isNone || isSetToNone) && !isQualified;
  });
}

const isHeadingOfColumns = (text: string) =>
  (!/\d|!/.test(text) && text.trim().split(/ {2,}|\t| ?\| ?/).length >= 3) ||
  /^\s*time(?: [a-z_]+){3,}\s*$/i.test(text);

function scopeOf(line: LogLine): PassScope {
  const hasLabel = PASSED.test(line.words[0] ?? "") && !line.has(TEST);
  if (line.has(TESTS) || (line.has(WHOLE) && !hasLabel && !/^(?:tb|sim)$/.test(line.words[0] ?? "")))
    return "all";
  return line.words.every((word) => isPassWord(word) || TEST.test(word) || ENDED.test(word)) &&
    !line.tokens.some(({ kind }) => kind === "number")
    ? "plain"
    : "one";
}
