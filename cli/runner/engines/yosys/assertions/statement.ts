// One assertion, assumption or cover, and the probe that takes its place. A probe is a `$display`, for which
// the front end makes one cell with its operands, its clock and the conditions around it.
import { clip } from "../../../../../shared/base/text.ts";
import type { Place } from "../../../../../shared/rtl/logic/syntax.ts";
import type { Lookup } from "./declarations.ts";
import { HERE } from "./functions.ts";
import { type Property, PropertyReader } from "./property.ts";
import { inside, isName, type Tokens, Unsupported } from "./tokens.ts";

export interface Statement extends Place {
  /** Its place in the list of all, which its probe prints. */
  id: number;
  role: "assert" | "assume" | "cover";
  name: string;
  isConcurrent: boolean;
  /** It stands in an `initial` block. */
  isInitial: boolean;
  /** Absent if it is unsupported. */
  logic?: { property: Property; disable: number | undefined };
  whyUnsupported?: string;
  /** It lies where no probe can show whether the design has it. */
  hasNoProbe?: true;
}

/** `isPlaced` adds a wire of the module, whose name in the netlist tells the instance. */
export const probe = (id: number, operands: string[] = [], isPlaced = false): string =>
  `$display("bondpad ${id} %b", {${[isPlaced ? HERE : "1'b0", ...operands.toReversed()].join(", ")}});`;

export const idOfProbe = (format = ""): number => Number(/^bondpad (\d+) /.exec(format)?.[1]);

/** For a statement without a label. */
export function nameFor(word: string, condition: Tokens, lookup: Lookup): string {
  if (lookup(condition[0] ?? "")) return condition[0] ?? "";
  const text = condition.join(" ").replaceAll(/(?<=[([!~@.:]|##|\$\w+) | (?=[)[\],.:])/g, "");
  return clip(`${word} (${text})`, 80);
}

/** `process` is the `always` or `initial` block or the subroutine around it, if there is one. */
export function readStatement(condition: Tokens, isConcurrent: boolean, lookup: Lookup, process?: Tokens) {
  if (!isConcurrent) {
    const reader = new PropertyReader(lookup, undefined);
    const property: Property = { form: "test", at: reader.test(condition) };
    return { logic: { property, disable: undefined }, operands: reader.operands, clock: undefined };
  }
  const events = process?.[1] === "@" && process[2] === "(" ? inside(process, 2) : [];
  const edges = events
    .join(" ")
    .split(/ (?:or|,) /)
    .filter((event) => /^(?:(?:pos|neg)edge |\$global)/.test(event));
  const inferred = edges[0]?.split(" ") ?? lookup("default clocking")?.body;
  const reader = new PropertyReader(lookup, inferred);
  const outer = reader.clock;
  const property = reader.read(condition, true);
  const byDefault = lookup("default disable")?.body;
  const disable = reader.disable ?? (byDefault && reader.test(byDefault));
  const { operands, clock } = reader;
  if (process && clock !== (edges.length > 0 ? outer : undefined))
    throw new Unsupported("its clock is not that of the block around it");
  // A concurrent assertion sees the values from before the edge, and a probe would see the new ones.
  const used = new Set(operands.join(" ").match(/[\w$]+/g));
  const early = clock && process && blockingTargets(process).find((name) => used.has(name));
  if (early) throw new Unsupported(`its block assigns ${early} with =`);
  return { logic: { property, disable }, operands, clock };
}

/** The names that a block assigns with `=`, but for the counters of its loops. */
export function blockingTargets(process: Tokens): string[] {
  const statements = process
    .join(" ")
    .replaceAll(/\bfor \([^;]*;[^;]*;[^)]*\)/g, ";")
    .split(";");
  return statements.flatMap((statement) => {
    const [, target = ""] =
      /((?:\{[^=]*\}|[\w$]+(?: \. [\w$]+| \[[^=]*\])*)) (?:[-+*&|^]?=|\+\+|--)(?: |$)/.exec(statement) ?? [];
    return (target.startsWith("{") ? target.split(" ") : target.split(" ", 1)).filter((word) => isName(word));
  });
}
