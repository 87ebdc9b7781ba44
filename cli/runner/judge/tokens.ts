// A line of a log, as words, numbers and marks.

export interface LogToken {
  kind: "word" | "number" | "mark";
  /** In lower case. */
  text: string;
  isUpper: boolean;
  isCapitalized?: boolean;
  /** The words in a name such as `err_cnt`, `tb.dut.error` or `errorCount`. */
  parts?: string[];
}

const TOKEN =
  /(\d*'s?[bodh][\da-fxz_]+|0[xb][\da-fxz_]+|\d+(?:\.\d+)?(?!\w))|([a-z]+n't|[\w$]+(?:\.[a-z_]\w*)*)|([=!]==?|[-=]>|[^\s\ufe0f])/giu;
const FILE_NAME = /(?<![\w./-])[\w./-]{1,300}\.(?:s?vh?|hex|mem|txt|dat|vcd|log|bin|csv)\b(?::\d+|\(\d+\))?/g;

function tokenizeLine(line: string): LogToken[] {
  const plain = line
    .replaceAll(FILE_NAME, "file")
    .replaceAll(/\b(?:[A-Z] ){3,40}[A-Z]\b/g, (spaced) => spaced.replaceAll(" ", ""))
    .replaceAll(/(?<=PASS|PASSED|OK)(?=FAIL|ERROR|PASS)|(?<=[a-z]\.)(?=[A-Z])/g, "; ")
    .replaceAll(/\b(?:(mis)-(?=match|compare)|(timed?)[ -](?=out\b(?! *[=:] *\w+ *(?:$|\w+ *=))))/gi, "$1$2")
    .replaceAll(/(?<=[a-z])\((e?s)\)/gi, "$1")
    .replaceAll(/\b(tests?|n|num)(?=(?:fail|pass|err)(?:ed|s|ors?)?\b)/gi, "$1_")
    .replaceAll(/\b(err(?:or)?|fail|pass|mismatch)(?=(?:cnt|count|num)\b)/gi, "$1_")
    .replaceAll(/[✖☒❎🔴]/gu, "✗")
    .replaceAll("’", "'");
  return Array.from(plain.matchAll(TOKEN), ([text, number, word]): LogToken => {
    const token = { text: text.toLowerCase(), isUpper: word !== undefined && !/[a-z]/.test(text) };
    if (number !== undefined) return { ...token, kind: "number" };
    if (word === undefined) return { ...token, kind: /[✓✔✅✗✘❌]/.test(text) ? "word" : "mark" };
    const parts = word.split(/[_.$\d]+|(?<=[a-z])(?=[A-Z])/).filter(Boolean);
    const isName =
      parts.join("") !== word ||
      (parts.length > 1 && !/^(?:timed?out|mismatch\w*|watchdog|testbench|testcases?)$/i.test(word));
    if (!isName) return { ...token, kind: "word" };
    const isCapitalized = /^(?:[A-Z][a-z]+)+$/.test(word);
    return { ...token, kind: "word", isCapitalized, parts: parts.map((part) => part.toLowerCase()) };
  });
}

const EDGE: LogToken = { kind: "mark", text: "", isUpper: false };

/** The tokens of a line, with the ways of looking around one of them. Each looks only a few tokens far. */
export class LogLine {
  readonly tokens: LogToken[];
  readonly words: string[];
  readonly #found = new Map<string, boolean>();

  constructor(text: string) {
    this.tokens = tokenizeLine(text);
    this.words = this.tokens
      .filter(({ kind }) => kind === "word")
      .flatMap(({ text: word, parts }) => parts ?? word);
  }

  /** The token at an index, or an empty mark outside the line. */
  at(index: number): LogToken {
    return this.tokens[index] ?? EDGE;
  }

  has(pattern: RegExp): boolean {
    // A long line may ask the same of each of its words.
    const found = this.#found.get(pattern.source) ?? this.words.some((word) => pattern.test(word));
    this.#found.set(pattern.source, found);
    return found;
  }

  /** The words just before a token, nearest first, back to the start of its clause. */
  before(index: number, most: number): string[] {
    return this.#clause(index, -1, most);
  }

  after(index: number, most: number): string[] {
    return this.#clause(index, 1, most);
  }

  #clause(index: number, direction: number, most: number): string[] {
    const words: string[] = [];
    for (
      let at = index + direction;
      Math.abs(at - index) <= 2 * most && words.length < most;
      at += direction
    ) {
      const { kind, text } = this.at(at);
      if (kind !== "mark") words.push(text);
      else if (!["'", '"', "/"].includes(text) && !(text === "-" && direction < 0 && at < index - 1)) break;
    }
    return words;
  }
}
