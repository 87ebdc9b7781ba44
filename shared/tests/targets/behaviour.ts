// What a module does when it is simulated, as far as its words tell.
import { countLeading } from "../../base/binary-search.ts";
import { Code } from "../../rtl/code.ts";
import { isKeyword } from "../../rtl/keywords.ts";
import { tokenize } from "../../rtl/tokenize.ts";
import { UNIT_ENDS } from "../../rtl/units.ts";
import { cachedReader } from "./file-facts.ts";

/** `foreign` is a call into MyHDL, and `dpi` one into C. With `includesPorts`, its header holds an include. */
export type Trait = "starts" | "waits" | "reports" | "ends" | "foreign" | "dpi" | "includesPorts";

export interface Behaviour {
  name: string;
  traits: Trait[];
  /** The modules that it instantiates outside any `if` or `case`, and so whatever its parameters are. */
  certain: string[];
}

const REPORTS = /^(?:\$(?:f?(?:display|write|monitor|strobe)[bho]?|error|fatal|info)|assert)$/;
const OPENS = /^(?:begin|case[xz]?|randcase)$/;

function traitAt(code: Code, index: number): Trait | undefined {
  const text = code.at(index);
  if (text === "initial") return "starts";
  // After a module's name it opens parameters.
  if (text === "#") {
    const followsName = code.isWord(index - 1) && !isKeyword(code.at(index - 1));
    return followsName || code.at(index - 1) === "<" || code.at(index - 1) === "=" ? undefined : "waits";
  }
  if (text === "$finish" || text === "$stop") return "ends";
  if (text === "$from_myhdl" || text === "$to_myhdl") return "foreign";
  if (text.startsWith('"DPI') && code.at(index - 1) === "import") return "dpi";
  return REPORTS.test(text) ? "reports" : undefined;
}

function certainIn(code: Code, from: number, to: number): string[] {
  const names = new Set<string>();
  // Above 0 inside a conditional's block. `isPending` holds from its keyword to its statement's end.
  let [depth, isPending] = [0, false];
  for (let index = from; index < to; index = code.next(index)) {
    const text = code.at(index);
    if (OPENS.test(text) && (depth > 0 || isPending || text !== "begin")) depth++;
    else if (depth > 0 && (text === "end" || text === "endcase")) isPending = --depth > 0;
    else if (depth > 0) continue;
    else if (text === "if" || text === "else") isPending = true;
    else if (text === ";") isPending = false;
    else if (!isPending && code.isName(index) && !isKeyword(text)) {
      const isInstance =
        code.at(index + 1) === "#" || (code.isName(index + 1) && /^[([]$/.test(code.at(index + 2)));
      if (isInstance) names.add(code.name(index));
    }
  }
  return [...names];
}

export const behaviours = cachedReader((text): Behaviour[] => {
  const tokens = tokenize(text);
  const code = new Code(tokens);
  const includes = tokens.directives.filter(({ name }) => name === "include");
  const includesBefore = (index: number) =>
    countLeading(includes, ({ offset }) => offset < code.offset(index));
  const found: Behaviour[] = [];
  for (let index = 0; index < code.length; index++) {
    if (!/^(?:module|program|interface)$/.test(code.at(index))) continue;
    const from = index + (/^(?:automatic|static)$/.test(code.at(index + 1)) ? 2 : 1);
    const traits = new Set<Trait | undefined>();
    if (includesBefore(code.statement(from).to) > includesBefore(from)) traits.add("includesPorts");
    for (; index < code.length && !UNIT_ENDS.has(code.at(index)); index++) traits.add(traitAt(code, index));
    found.push({
      name: code.name(from),
      traits: [...traits].filter((trait) => trait !== undefined),
      certain: certainIn(code, from + 1, index),
    });
  }
  return found;
});
