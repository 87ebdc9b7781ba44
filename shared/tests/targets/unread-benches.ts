// Testbenches in files from which no module was read, and which would otherwise be dropped without a word.
import type { FileEntry } from "../../files/files.ts";
import { isTestbenchPath, stemOf } from "../../rtl/testbenches.ts";
import { isModuleFile, type Sources } from "../../sources/design-files.ts";
import { type Candidate, withoutCommand } from "./candidate.ts";
import { cachedReader } from "./file-facts.ts";

const RARE_EXTENSION = /\.(?:tb|tf|tfw|vlg|verilog)$/i;
const HEADER = /^[ \t]*module[ \t]+\w/m;

export const mayHoldBench = (path: string): boolean =>
  RARE_EXTENSION.test(path) || (isModuleFile(path) && isTestbenchPath(path));

const readBench = cachedReader((text) => {
  let open = "";
  const code = text.replaceAll(/\/\/.*|"(?:[^"\\\n]|\\.)*"?|\/\*[^]*?(\*\/|$)/g, (comment, end?: string) => {
    if (end === "") open = comment;
    return " ";
  });
  return {
    isInOpenComment: HEADER.test(open),
    isBench: /^[ \t]*module[ \t]+\w+\s*(?:\(\s*\)\s*)?;/m.test(code) && /\binitial\b/.test(code),
  };
});

export function unreadBench(sources: Sources, file: FileEntry): Candidate[] {
  const { path } = file;
  const { isInOpenComment, isBench } = readBench(sources, file);
  const test = withoutCommand(
    stemOf(path),
    path,
    "no job reads a file with its extension",
    `iverilog -y rtl ${path} && vvp a.out`,
  );
  if (!isModuleFile(path)) return isBench ? [test] : [];
  const lacks = [`an end to the comment that hides the module in ${path}`];
  return isInOpenComment ? [{ ...test, operation: "simulate", needs: [], lacks }] : [];
}
