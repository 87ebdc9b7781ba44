// A testbench that a Makefile compiles again with other defines is a further test, which a plain run would miss.
import { anyPathMatcher, glob } from "../../base/glob.ts";
import { map, type Work } from "../../base/pacer.ts";
import { clip } from "../../base/text.ts";
import type { Candidate } from "./candidate.ts";
import { UNKNOWN, words } from "./make-expressions.ts";
import type { Makefile } from "./makefile.ts";

/** One call of `iverilog`. */
export interface Mode {
  /** Each as `NAME` or `NAME=VALUE`. */
  defines: string[];
  /** Its other arguments, but for the output's name. */
  rest: string[];
  /** The paths and globs of its sources, from the project's root. */
  files: string[];
}

const MAX_RULES = 500;
const MAX_FILES = 200;
const DEFINE = /^[A-Za-z_]\w*(?:=[\w.]+)?$/;
/** Such a define changes what is recorded, and tests nothing more. */
const RECORDS = /vcd|fst|wave|dump|trace|debug|verbose/i;

/** Calls are compared whole, since a define may go with other sources, such as a netlist. */
export function* modesOf(makefile: Makefile): Work<Mode[]> {
  const calls = yield* map([...makefile.recipes.keys()].slice(0, MAX_RULES), (goal) =>
    makefile.commands(goal).flatMap((line) => readCall(makefile, line) ?? []),
  );
  return [...Map.groupBy(calls.flat(), ({ rest }) => rest.join(" ")).values()].flatMap((group) => {
    const distinct = new Map(group.map((call) => [call.defines.join(" "), call]));
    return distinct.size > 1 ? [...distinct.values()].filter(({ defines }) => defines.length > 0) : [];
  });
}

function readCall(makefile: Makefile, line: string): Mode | undefined {
  const text = /(?:^[@+-]*|&&|;)\s*(?:\S*\/)?iverilog(\s[^&;|>]*)/.exec(line)?.[1];
  if (text === undefined || /\bcd\s/.test(line)) return undefined;
  const all = words(text.replaceAll(/\s-o\s*\S+/g, "").replaceAll(/\s-D\s+/g, " -D"));
  const rest = all.filter((word) => !word.startsWith("-D"));
  const defines = all.filter((word) => word.startsWith("-D")).map((word) => word.slice(2));
  const files = rest.filter((word) => /\.s?v$/.test(word)).map((word) => `./${makefile.resolve(word)}`);
  const isPlain =
    !rest.join().includes(UNKNOWN) &&
    defines.every((define) => DEFINE.test(define)) &&
    files.length <= MAX_FILES &&
    files.every((file) => glob.safeParse(file).success);
  return isPlain ? { defines: defines.filter((each) => !RECORDS.test(each)).sort(), rest, files } : undefined;
}

/** A target for each mode that compiles just one of the testbenches among `candidates`. */
export function* modeTargets(candidates: Candidate[], modes: Mode[]): Work<Candidate[]> {
  const benches = candidates.filter(({ operation, needs }) => operation === "simulate" && needs.length === 0);
  const targets = yield* map(modes, ({ defines, rest, files }) => {
    const isCompiled = anyPathMatcher(files);
    const named = rest.includes("-s") ? rest[rest.indexOf("-s") + 1] : undefined;
    const [bench, other] = benches.filter(({ path, top }) => isCompiled(path) && (named ?? top) === top);
    if (!bench || other) return [];
    const values = defines
      .map((define) => define.split("="))
      .map(([name = "", value]) => [name, value ?? true] as const);
    const rtl = { ...bench.rtl, defines: { ...bench.rtl.defines, ...Object.fromEntries(values) } };
    return [{ ...bench, name: `${bench.name}:${clip(defines.join("+"), 100)}`, rtl }];
  });
  return [...new Map(targets.flat().map((target) => [`${target.path} ${target.name}`, target])).values()];
}
