// A `.v` file may hold SystemVerilog, or Verilog that uses SystemVerilog's keywords as names.
import { fileName } from "../../../../shared/base/paths.ts";
import type { JobDiagnostic } from "../../../../shared/jobs/protocol/plan.ts";
import { isKeyword, VERILOG_KEYWORDS } from "../../../../shared/rtl/keywords.ts";
import type { Inputs } from "./inputs.ts";
import type { SourceFile } from "./items.ts";

const isNewKeyword = (word: string) => isKeyword(word) && !VERILOG_KEYWORDS.has(word);

/** After a syntax error, the `.v` sources that may read better as Verilog-2005. */
export function plainVerilogIn(inputs: Inputs, errors: JobDiagnostic[]): string[] {
  const syntax = errors.filter(({ code }) => code === "syntax");
  if (syntax.length === 0) return [];
  // slang stops after so many errors, so files that it has not yet complained of are looked at too.
  const suspects = [...inputs.job.files.keys()].filter((path) => {
    if (!/\.vh?$/i.test(path)) return false;
    const file = inputs.source(path);
    const first = syntax.find((error) => error.path === path);
    const token = first?.line ? file.tokenAt(first.line, first.column ?? 1) : undefined;
    const isAtKeyword =
      token !== undefined && [-1, 0, 1].some((by) => isNewKeyword(file.code.at(token + by)));
    return isAtKeyword || declaresKeyword(file);
  });
  // An include is read with the keywords of its source.
  const { sources } = inputs.job.plan;
  const includes = suspects.filter((path) => !sources.includes(path)).map(fileName);
  return sources.filter(
    (path) =>
      /\.v$/i.test(path) &&
      (suspects.includes(path) || includes.some((name) => inputs.text(path).includes(`${name}"`))),
  );
}

function declaresKeyword({ code }: SourceFile): boolean {
  for (let at = 1; at < code.length; at++) {
    if (!isNewKeyword(code.at(at))) continue;
    const [before, after] = [code.at(at - 1), code.at(at + 1)];
    if (before === "." && after === "(" && /^[(,]$/.test(code.at(at - 2))) return true;
    if (/^(?:input|output|inout|wire|reg|integer|\])$/.test(before) && /^[,;)=]$/.test(after)) return true;
  }
  return false;
}
