// What a simulator heeds or checks, and a proof does not, so that its result can say so.
import { listSome } from "../../../../../shared/base/text.ts";
import type { Skip } from "../../../../../shared/jobs/protocol/plan.ts";
import { skipping } from "../../../../../shared/jobs/protocol/skipped.ts";
import type { Expanded } from "./expand.ts";
import { actionEnd, after, conditionOf, inside, statementEnd, type Tokens } from "./tokens.ts";

const REASONS = {
  "the checks that are no assertions":
    "A proof does not tell whether $error or $fatal is reached, or a unique or priority case is broken. Write an assertion for each",
  delays: "Each is taken to end before the next step",
  "sensitivity lists": "A block is taken to run whenever anything that it reads changes, as in synthesis",
};

export function unheededIn(sources: Expanded[]): Skip[] {
  const found = sources.flatMap(({ tokens, places }) =>
    Array.from(search(tokens), ([what, at]) => ({ what, place: `${places[at]?.path}:${places[at]?.line}` })),
  );
  return Array.from(
    Map.groupBy(found, ({ what }) => what),
    ([what, all]) =>
      skipping(what, `${REASONS[what]}: ${listSome([...new Set(all.map(({ place }) => place))], 8, 400)}.`),
  );
}

function* search(tokens: Tokens): Generator<[keyof typeof REASONS, number]> {
  let blockEnd = 0;
  for (let at = 0; at < tokens.length; at++) {
    const [token = "", condition] = [tokens[at], conditionOf(tokens, at)];
    if (condition !== undefined) at = actionEnd(tokens, after(tokens, condition)) - 1;
    if (/^always(?:_comb|_ff|_latch)?$/.test(token)) blockEnd = statementEnd(tokens, at + 1);
    if (at < blockEnd && /^(?:\$error|\$fatal|unique0?|priority)$/.test(token))
      yield ["the checks that are no assertions", at];
    if (token === "#" && (at < blockEnd || tokens[at - 1] === "assign")) yield ["delays", at];
    const events = token === "always" && tokens[at + 2] === "(" ? inside(tokens, at + 2).join(" ") : "";
    if (events && !/edge\b|\*|\$global_clock/.test(events)) yield ["sensitivity lists", at];
  }
}
