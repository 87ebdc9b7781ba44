// Tells what the design prints from what its testbench does, by the strings in their sources.
import { isTestbenchPath } from "../../../../shared/rtl/testbenches.ts";

const MIN_LENGTH = 12;
const MAX_PHRASES = 2000;

/** `texts` are the sources by path, and `testbench` is the top's. */
export function designMessages(texts: Map<string, string>, testbench: string): (line: string) => boolean {
  let phrases: string[] | undefined;
  return (line) => {
    phrases ??= phrasesOf(texts, testbench);
    return phrases.some((phrase) => line.includes(phrase));
  };
}

function phrasesOf(texts: Map<string, string>, testbench: string): string[] {
  const { design = [], tests = [] } = Object.groupBy(texts, ([path]) =>
    path === testbench || isTestbenchPath(path) ? "tests" : "design",
  );
  return design
    .values()
    .flatMap(([, text]) => text.matchAll(/(?:\$display|\$write|`\w+)[\s(]{1,80}"([^"\n]*)"/g))
    .flatMap(([, format = ""]) => format.split(/%\d*\w|\\./))
    .filter((phrase) => phrase.length >= MIN_LENGTH && /error/i.test(phrase))
    .take(MAX_PHRASES)
    .filter((phrase) => !tests.some(([, text]) => text.includes(phrase)))
    .toArray();
}
