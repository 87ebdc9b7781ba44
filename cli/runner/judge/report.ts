// What one line of a simulation's output reports.
import { LRUCache } from "lru-cache";
import { MiB } from "../../../shared/base/limits.ts";
import type { Sign } from "./failures.ts";
import { type PassScope, readWording, type Wording } from "./wording.ts";

export interface LineReport {
  failure?: Exclude<Sign, "zero" | undefined>;
  pass?: PassScope;
  /** The number of the test that the line is about. */
  test?: string;
  countsNone: boolean;
}

/** Most lines hold none of these, and need no closer look. */
const WORTH_READING =
  /pas|fai|err|eror|fatal|mis|suc|ok|correct|good|wrong|match|equal|verif|time[d -]*out|watchdog|deadlock|viol|discrep|exp|should|abort|corrupt|differ|stuck|fal|ero|fehl|max|limit|budget|never|n't|too |infinite|invalid|\b(?:bad|bug|ng|ko|h[au]ngs?|not?|up|x)\b|[A-Z] [A-Z] [A-Z] |[^ -~\s]/i;
const TEST_NUMBER = /\b(?:test|case|tc|vector|step|check)(?: ?case)?[ _#]*(\d+)\b/gi;
const BY_WEIGHT = ["failure", "event", "stall", "doubt", "suspect", "topic", "intent"] as const;

/** A fraction or a percentage, whose values matter; or a number in any radix. */
const NUMBER =
  /\b(\d+ *(?:\/|(?:out )?of) *\d+|\d+(?:\.\d+)? *%)|\b(?:0[xb]|[bodh](?<='.))?(?=[a-f]{0,64}\d)[\da-f]+\b/gi;

/** A log repeats a few sentences with other numbers, and reading a sentence is the slow part. */
const wordings = new LRUCache<string, Wording>({
  max: 5000,
  maxSize: MiB,
  maxEntrySize: 1000,
  sizeCalculation: (_, key) => key.length,
});

/** `comparison` is what the line's expected and actual values say, which its words outweigh. */
export function readReport(text: string, comparison: Sign): LineReport | undefined {
  if (!comparison && !WORTH_READING.test(text)) return undefined;
  const [test, otherTest] = new Set(Array.from(text.matchAll(TEST_NUMBER), ([, number]) => number));
  const shape = text.replaceAll(NUMBER, (number, kept) => (kept ? number : standIn(number)));
  const key = `${otherTest !== undefined} ${shape}`;
  const wording = wordings.get(key) ?? readWording(shape, otherTest !== undefined);
  wordings.set(key, wording);

  const { signs, pass, isPassLine, countsNone } = wording;
  const compared = isPassLine || pass ? undefined : comparison;
  const failure = BY_WEIGHT.find((sign) => signs.has(sign) || sign === compared);
  return { failure, test, countsNone, pass: pass && test !== undefined ? "one" : pass };
}

/** Keeps all that the rules ask of a number: its form, and whether it is 0, 1 or more. */
function standIn(number: string): string {
  if (/^(?:0[xb]|[bodh])?0*[01]$/i.test(number)) return number;
  if (/^\d+$/.test(number)) return number.startsWith("0") ? "02" : "2";
  return /^0[xb]/i.test(number) ? "0x2" : /^[bodh]/i.test(number) ? "b2" : "2a";
}
