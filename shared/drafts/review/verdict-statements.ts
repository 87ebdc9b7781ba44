// A design can take part in its own verdict: by an assertion, by ending the run, or by printing "PASS".
import { sha256 } from "../../base/hash.ts";
import type { Work } from "../../base/pacer.ts";
import type { FileEntry, Files } from "../../files/files.ts";
import { MAX_TEXT_BYTES } from "../../files/size-rules.ts";
import { tokenize } from "../../rtl/tokenize.ts";
import { isListableFile, sourceText } from "../../sources/source-text.ts";
import type { ChangedFile } from "./changed-files.ts";

/** Tokens that can fail a run, so that losing one matters. */
const CAN_FAIL =
  /^(?:assert|cover|expect|bind|property|sequence|\$(?:fatal|error))$|^`(?!include)[^]*(?:assert|cover|\$fatal|\$error)|^".*(?:fail|error|mismatch)/i;
/** Tokens that can make a run pass, so that gaining one matters too. */
const CAN_PASS =
  /^(?:assume|restrict|\$(?:finish|stop|exit|assert\w+))$|^`(?!include)[^]*(?:assume|\$finish)|^".*(?:pass|success|\bok\b)/i;
/** Most files have none of those, and need not be split into statements. */
const ANY =
  /assert|assume|restrict|cover|expect|bind|property|sequence|disable|\$(?:fatal|finish|stop|exit)|error|fail|mismatch|pass|success|\bok\b/i;

const CONDITIONAL = /^`(?:ifn?def|elsif|else|endif)\b/;
const OPENS = /^(?:begin|case[xz]?)$/;
const CLOSES = /^(?:end|endcase)$/;

/** Those of a source's statements, each with the blocks and `ifdef`s around it, and whether it can make a run pass. */
function* statementsOf(source: string): Work<[string, boolean][]> {
  if (!ANY.test(source)) return [];
  const found: [string, boolean][] = [];
  // Each entry is a hash of its own heading and those before it.
  const [blocks, conditions]: [string[], string[]] = [[], []];
  const enter = (stack: string[], heading: string, outer = stack.at(-1)) =>
    stack.push(sha256(`${outer} ${heading}`));
  let [words, depth, inProperty]: [string[], number, boolean] = [[], 0, false];
  function end(): string {
    const text = words.join(" ");
    const canPass = words.some((word) => CAN_PASS.test(word)) || text.includes("default disable");
    if (canPass || inProperty || words.some((word) => CAN_FAIL.test(word)))
      found.push([`${conditions.at(-1)} ${blocks.at(-1)} ${text}`, canPass]);
    [words, depth] = [[], 0];
    return text;
  }

  for (const word of tokenize(source, true).texts) {
    if (CONDITIONAL.test(word)) {
      const outer = word.startsWith("`if") ? conditions.at(-1) : conditions.pop();
      if (!word.startsWith("`endif")) enter(conditions, word.split(/\s+/).join(" "), outer);
    } else if (OPENS.test(word)) enter(blocks, end());
    else if (CLOSES.test(word)) {
      end();
      blocks.pop();
    } else if (/^end(?:property|sequence|module|generate|function|task)$/.test(word)) {
      end();
      inProperty = false;
    } else {
      inProperty ||= words.length === 0 && /^(?:property|sequence)$/.test(word);
      words.push(word);
      depth += Number(word === "(") - Number(word === ")");
      // A macro's use or definition needs no semicolon.
      const endsMacro = (word === ")" && words[0]?.startsWith("`")) || /^`\w+\s/.test(word);
      if (depth > 0 || (word !== ";" && !endsMacro)) continue;
      end();
      yield;
    }
  }
  end();
  return found;
}

/** Whether an edit loses or changes such a statement, or gains one that can make a run pass. */
export function* changesVerdict(before: string, after: string): Work<boolean> {
  const lost = new Map<string, number>();
  for (const [text] of yield* statementsOf(before)) lost.set(text, (lost.get(text) ?? 0) + 1);
  for (const [text, canPass] of yield* statementsOf(after)) {
    const count = lost.get(text) ?? 0;
    if (count === 0 && canPass) return true;
    if (count > 0) lost.set(text, count - 1);
  }
  return lost.values().some((count) => count > 0);
}

/** The paths of the Verilog files with such a change. */
export function* changedVerdicts(files: Files, changes: ChangedFile[]): Work<Set<string>> {
  // A job reads no larger file as a source.
  const textOf = (path: string, file?: FileEntry) =>
    file && isListableFile(path) && file.byteLength <= MAX_TEXT_BYTES ? sourceText(files.bytes(file)) : "";
  const paths = new Set<string>();
  for (const { path, from = path, before, after } of changes) {
    if (yield* changesVerdict(textOf(from, before), textOf(path, after))) paths.add(path);
    yield;
  }
  return paths;
}
