// Expands a job's macros and includes, since assertions are often written in macros.
import { posix } from "node:path";
import type { JobPlan } from "../../../../../shared/jobs/protocol/plan.ts";
import { Preprocessor } from "../../../../../shared/rtl/logic/preprocess.ts";
import type { Place } from "../../../../../shared/rtl/logic/syntax.ts";
import { tokenize } from "../../../../../shared/rtl/tokenize.ts";
import { Lines } from "../../../../../shared/base/lines.ts";
import type { Job } from "../../common/engine.ts";
import { asToolsRead } from "../../common/source-text.ts";
import { Unmodelled } from "../model/graph.ts";
import { conditionOf, type Tokens } from "./tokens.ts";

export interface Expanded {
  path: string;
  tokens: Tokens;
  places: Place[];
}

/** The tokens that stand for the comments around what synthesis passes over. */
export const [OFF, ON] = ["bondpad$off", "bondpad$on"];
const PRAGMA = String.raw`[ \t]*(?:synopsys|synthesis|pragma|cadence|xilinx)[ \t]+(?:translate|synthesis)_(on|off)\b`;
const REGION_MARK = new RegExp(String.raw`//${PRAGMA}.*|/\*${PRAGMA}\s*\*/`, "g");

/** `hidden` are the assertions in the sides of an `ifdef that do not hold. */
export function expand({ plan, files }: Job): { sources: Expanded[]; hidden: Place[] } {
  const texts = new Map<string, string>();
  const read = (path: string) => {
    const text = asToolsRead(files.get(path) ?? new Uint8Array());
    texts.set(path, text);
    return text.replaceAll(REGION_MARK, (_, a?: string, b?: string) => ` ${(a ?? b) === "on" ? ON : OFF} `);
  };
  const defined = new Map<string, string | undefined>();
  const sources = plan.sources.map((path) => {
    const given = definesFor(plan, path);
    const preprocessor = new Preprocessor({
      keepsAttributes: true,
      macro: (name) => (defined.has(name) ? defined.get(name) : given.get(name)),
      include(name, from) {
        const near = [posix.dirname(from), ...plan.includeDirs, "."].map((folder) =>
          posix.join(folder, name),
        );
        const found = plan.includes[from]?.[name] ?? near.find((each) => files.has(each));
        return found === undefined ? undefined : { path: found, text: read(found) };
      },
    });
    Array.from(preprocessor.file(path, read(path)));
    for (const [name, text] of preprocessor.changes) defined.set(name, text);
    const { texts: tokens, places, cut, failures } = preprocessor.tokens;
    const [failure] = failures;
    const stop = cut ?? (failure && { at: places[failure[0]], reason: failure[1] });
    if (stop) throw new Unmodelled(`at ${stop.at?.path}:${stop.at?.line}, ${stop.reason}`);
    return { path, tokens, places };
  });

  const kept = new Set(
    sources.flatMap(({ places }) => [...new Set(places)].map(({ path, line }) => `${line} ${path}`)),
  );
  const hidden = [...texts].flatMap(([path, text]) => {
    const [{ texts: tokens, starts }, lines] = [tokenize(text), new Lines(text)];
    const isStatement = (at: number) =>
      (conditionOf(tokens, at) !== undefined && tokens[at] !== "expect") ||
      /^`\w*(?:ASSERT|ASSUME)/.test(tokens[at] ?? "");
    return starts.flatMap((start, at) => (isStatement(at) ? [{ path, line: lines.numberAt(start) }] : []));
  });
  return { sources, hidden: hidden.filter(({ path, line }) => !kept.has(`${line} ${path}`)) };
}

/** A task may read a file without some defines. One that is not read as formal is read as for synthesis. */
function definesFor({ defines, task }: JobPlan, path: string): Map<string, string> {
  const unset = task?.unset[path] ?? [];
  const all = Object.entries({ ...(unset.includes("FORMAL") && { SYNTHESIS: "1" }), ...defines });
  return new Map(all.filter(([name]) => !unset.includes(name)).map(([name, value]) => [name, ` ${value}`]));
}
