// The summary that ends many logs, whose counts may lie on several lines or under a table's heading.

const TESTS = "(?:test ?cases|tests|cases|vectors|checks|samples|patterns|comparisons)";
const GOOD = "(?:pass(?:ed|es|ing)?|correct|ok|success(?:es|ful)?|match(?:es|ed))";
const VALUE = String.raw`[\s.]*[:=]\s*(\d+)(?![\w%]|\.\d| *(?:[-+*=/]|(?:out )?of) *\d| +(?:(?:pass|fail|err)\w*\b(?! *[:=])|[munp]s\b|cycles))`;
const START = String.raw`(?:^[^\w[]*(?:\[[^\]]*\]\W*)?|[,;|:(/]\s*|\d\s+)`;
const pattern = (...forms: string[]) => new RegExp(forms.join("|"), "i");

const TOTAL = pattern(
  `${START}(?:(?:total|number of|num)[ _])*(?:test[ _])?(?:${TESTS}|total)(?:[ _](?:run|executed|applied|checked|total))?${VALUE}`,
  String.raw`${START}(?:ran )?(\d+) (?:${TESTS}(?: run| executed| total)?|total)\s*(?:[,;|]|: *\d+ *[a-z]|$)`,
  String.raw`\btotal (\d+)[ ,]+pass`,
  String.raw`\b(?:${GOOD}|${TESTS}) out of (\d+)`,
);
const PASSES = pattern(
  `${START}(?:(?:total|number of|num|${TESTS})[ _])*${GOOD}(?:[ _](?:${TESTS}|count))?${VALUE}`,
  String.raw`${START}(\d+) (?:${TESTS} )?${GOOD}(?: out of|\s*(?:[,;|]|$))`,
  String.raw`\bpass(?:ed)? (\d+)(?: ${TESTS}|\W*$)`,
);
const SKIPS = pattern(`\\bskip(?:ped|s)?${VALUE}`, String.raw`(\d+) skipped`);
const SCORE = /\bscore\s*[:=]?\s*(\d+) *\/ *(\d+)/i;
const WORTH_READING =
  /pass|total|correct|tests|cases|vectors|checks|samples|patterns|comparisons|skip|score|ok|succ|match/i;

const COLUMN = /^(?:total|tests|run|pass(?:ed|es)?|fail(?:ed|s|ures)?|errors|skip(?:ped)?)$/i;
/** How many lines may lie between two counts of one summary. */
const REACH = 4;
const MAX_LENGTH = 500;

const numberIn = (form: RegExp, text: string) => {
  const found = form.exec(text)?.slice(1).find(Boolean);
  return found === undefined ? undefined : Number(found);
};
const cellsOf = (text: string) => text.split(/[\s|]+/).filter(Boolean);

export interface Shortfall {
  line: string;
  /** False where other things than tests may be counted, such as a predictor's correct guesses. */
  isSure: boolean;
}

export class Tally {
  #counts: { total?: number; passes?: number; skips?: number } = {};
  #linesLeft = 0;
  /** Whether the open summary speaks of tests that passed. */
  #isSure = true;
  #shortfall: Shortfall | undefined;
  /** The open summary's shortfall, which a count of skipped tests may yet make up. */
  #openShortfall: Shortfall | undefined;
  #columns: string[] | undefined;

  /** Whether the last few lines counted tests that ran. */
  get isOpen(): boolean {
    return Boolean(this.#counts.total ?? this.#counts.passes);
  }

  /** The first line by which a summary had fewer passes than tests. */
  get shortfall(): Shortfall | undefined {
    return this.#shortfall ?? this.#openShortfall;
  }

  /** Gives a table's row with its columns' names, and nothing for its heading. */
  spellOut(text: string): string {
    const columns = this.#columns;
    if (!columns && (/\d/.test(text) || !/fail/i.test(text))) return text;
    const cells = cellsOf(text);
    if (cells.length >= 2 && cells.every((cell) => COLUMN.test(cell)) && /pass/i.test(text)) {
      this.#columns = cells;
      return "";
    }
    if (!columns || !/\w/.test(text)) return text;
    this.#columns = undefined;
    const isRow = cells.length === columns.length && cells.every((cell) => /^\d+$/.test(cell));
    return isRow
      ? cells.map((cell, at) => `${columns[at]}: ${cell}`).join(", ")
      : `${columns.join(" ")} ${text}`;
  }

  /** What the counts so far say, if this line adds to them. */
  read(text: string): "none" | "full" | undefined {
    if (this.#linesLeft-- === 0) this.#close();
    if (text.length > MAX_LENGTH || !/\d/.test(text) || !WORTH_READING.test(text)) return undefined;
    const [, points, most] = SCORE.exec(text) ?? [];
    if (Number(points) < Number(most)) this.#shortfall ??= { line: text, isSure: false };

    const [total, passes, skips] = [TOTAL, PASSES, SKIPS].map((form) => numberIn(form, text));
    if (total === undefined && passes === undefined && skips === undefined) return undefined;
    const old = this.#counts;
    const isNew =
      (total !== undefined && old.total !== undefined) || (passes !== undefined && old.passes !== undefined);
    if (isNew) this.#close();
    const kept = this.#counts;
    const now = { total: total ?? kept.total, passes: passes ?? kept.passes, skips: skips ?? kept.skips };
    [this.#counts, this.#linesLeft] = [now, REACH];
    const isOfOthers =
      passes === undefined ? /checks|vectors|samples|patterns|comparisons/i.test(text) : !/pass/i.test(text);
    if (isOfOthers || /\b(?:t|time) ?=/.test(text)) this.#isSure = false;
    if (total === 0 && new RegExp(TESTS, "i").test(text)) return "none";
    if (!now.total || now.passes === undefined) return undefined;
    const isShort = now.passes + (now.skips ?? 0) < now.total;
    this.#openShortfall = isShort ? (this.#openShortfall ?? { line: text, isSure: this.#isSure }) : undefined;
    return now.passes === now.total ? "full" : undefined;
  }

  #close(): void {
    this.#shortfall = this.shortfall;
    this.#counts = {};
    this.#isSure = true;
  }
}
