// The generate conditions that two runs decided differently.
import type { Scope } from "../../rtl/design/scope.ts";
import type { Expression, Generate } from "../../rtl/logic/syntax.ts";
import { own } from "../../rtl/values/term.ts";
import { lastLineOf, type Decision } from "./evidence.ts";
import { Replay } from "./replay.ts";
import type { Run } from "./run.ts";

const MAX_SCOPES = 200;

function conditionsOf(generate: Generate): Expression[] {
  if (generate.kind === "case") return [generate.subject];
  if (generate.kind !== "if") return [];
  const inner = generate.otherwise?.isBare ? generate.otherwise.generates.flatMap(conditionsOf) : [];
  return [...generate.branches.map(({ condition }) => condition), ...inner];
}

/** Those of one instance, outermost first. */
export function generateDecisions(run: Run, instance: Scope): Decision[] {
  const { frame } = new Replay(run.values(() => 0, true));
  const scopes = [instance];
  const decisions: Decision[] = [];
  for (const scope of scopes) {
    for (const condition of scope.block.generates.flatMap(conditionsOf)) {
      const { bits, inputs } = own(frame.term(condition, scope));
      decisions.push({
        at: condition.at,
        endLine: lastLineOf(condition),
        inputs,
        outcome: bits.replace(/^0+(?=.)/, ""),
      });
    }
    for (const child of scope.children.values())
      if (child.instance === instance && child.block.generates.length > 0 && scopes.length < MAX_SCOPES)
        scopes.push(child);
  }
  return decisions;
}
