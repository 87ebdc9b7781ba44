// Writes a source again, with a probe in the place of each assertion.
import type { Place } from "../../../../../shared/rtl/logic/syntax.ts";
import { declarationsIn, type Declaration, lookupAt } from "./declarations.ts";
import { droppedUntil } from "./dropped.ts";
import { type Expanded, OFF, ON } from "./expand.ts";
import { replacementAt, SPECIAL_WIRES } from "./functions.ts";
import { PRINTS, type Process, processAt } from "./processes.ts";
import { nameFor, probe, readStatement, type Statement } from "./statement.ts";
import {
  actionEnd,
  after,
  assigns,
  conditionOf,
  inside,
  isName,
  past,
  type Tokens,
  Unsupported,
} from "./tokens.ts";
import { markOf, type Waiters, waitingBlocks } from "./waits.ts";

/** A line of the new text, with where it came from. */
export interface Line extends Place {
  text: string;
  statement?: Statement;
}

/** What the sources of one design share. */
export interface Found {
  statements: Statement[];
  /** By a statement's `id`, why the front end would not take it. */
  refused: Map<number, string>;
  /** Where the design does something that the model does not. One with a `mark` may lie in an unused module. */
  changes: (Place & { what: string; mark?: number })[];
}

const NOTHING = "begin end";
const ROLES: Record<string, Statement["role"]> = { assume: "assume", restrict: "assume", cover: "cover" };

export class Rewriter {
  readonly lines: Line[] = [];
  readonly #tokens: Tokens;
  readonly #places: Place[];
  readonly #found: Found;
  readonly #declarations: Map<number, Declaration>;
  readonly #waiting: Map<number, Tokens>;
  /** The `begin` and `case` blocks that are open. */
  readonly #blocks: string[] = [];
  /** What goes before the end of the module, if one is open. */
  #closing: Set<string> | undefined;
  #process: Process | undefined;
  /** Up to here, the text is left out. */
  #offUntil = 0;

  constructor({ tokens, places }: Expanded, found: Found, waiters: Waiters) {
    [this.#tokens, this.#places, this.#found] = [tokens, places, found];
    this.#declarations = declarationsIn(tokens);
    this.#waiting = waitingBlocks(tokens, waiters);
    for (let at = 0; at < tokens.length;) at = this.#step(at);
  }

  #step(at: number): number {
    const tokens = this.#tokens;
    const token = tokens[at] ?? "";
    if (at >= (this.#process?.to ?? 0)) this.#process = processAt(tokens, at);
    const declaration = this.#declarations.get(at);
    if (declaration) return declaration.to;
    if (token === OFF || token === ON) {
      this.#offUntil = Math.max(this.#offUntil, droppedUntil(tokens, at));
      return at + 1;
    }
    const isLabel = isName(token) && tokens[at + 1] === ":" && !this.#isCaseItem(at);
    const start = isLabel ? at + 2 : at;
    const condition = conditionOf(tokens, start);
    if (condition !== undefined) return this.#statement(start, condition, isLabel ? token : undefined);

    if (/^(?:begin|case[xz]?)$/.test(token)) this.#blocks.push(token);
    if (token === "end" || token === "endcase") this.#blocks.pop();
    if (
      /^(?:module|interface)$/.test(token) &&
      at >= this.#offUntil &&
      !/^(?:virtual|[(,])$/.test(tokens[at - 1] ?? "")
    )
      this.#closing = new Set();
    if (token === "endmodule" || token === "endinterface") {
      this.#emit([...(this.#closing ?? [])].join(" "), at);
      this.#closing = undefined;
    }
    const isInitial = this.#process?.tokens[0] === "initial";
    const isChecking = isInitial && !this.#process?.obstacle;
    if (this.#waiting.has(at) && at >= this.#offUntil) {
      const mark = this.#found.changes.length;
      this.#closing?.add(`wire ${markOf(mark)};`);
      this.#found.changes.push({ ...this.#placeOf(at), what: "the waits of the block", mark });
    }
    // The front end takes only `=` for an initial value.
    if (this.#process?.deferred?.has(at)) return this.#emit("=", at);
    // In an initial block these two refuse a parameter.
    if (this.#process && PRINTS.test(token) && !(isInitial && !isChecking && /error|fatal/.test(token)))
      return this.#emit(NOTHING, at, past(tokens, at, ";"));
    if (token === "initial" && isChecking) return this.#emit("always @*", at);
    if (/^all(?:const|seq)$/.test(token) && tokens[at - 1] === "*") this.#change(at, `(* ${token} *)`);
    const free = /^(?:wire|reg|logic)$/.test(token) ? this.#freeValue(at) : undefined;
    if (free) return this.#emit(free, at, past(tokens, at, ";"));
    const replacement = replacementAt(tokens, at);
    // The front end has `always_comb` keep a value with a loop, where other tools make a latch.
    return this.#emit(
      replacement?.text ?? (token === "always_comb" ? "always @*" : token),
      at,
      replacement?.to,
    );
  }

  #isCaseItem = (at: number) =>
    this.#blocks.at(-1)?.startsWith("case") && !/^(?::|else)$/.test(this.#tokens[at - 1] ?? "");

  /** Writes `wire [3:0] a = $anyconst;` with the attribute that means the same. */
  #freeValue(at: number): string | undefined {
    const words = this.#tokens.slice(at, at + 40);
    const end = words.indexOf(";");
    const [, kind] = /^= \$(anyconst|anyseq)$/.exec(words.slice(end - 2, end).join(" ")) ?? [];
    const declared = words.slice(0, end - 2);
    return kind && !declared.includes(",") ? `(* ${kind} *) ${declared.join(" ")};` : undefined;
  }

  #statement(at: number, open: number, label: string | undefined): number {
    const [tokens, process] = [this.#tokens, this.#process];
    const [word = "", condition] = [tokens[at], inside(tokens, open)];
    const end = actionEnd(tokens, after(tokens, open));
    const lookup = lookupAt([...this.#declarations.values()], at);
    const { statements, refused } = this.#found;
    const statement: Statement = {
      ...this.#placeOf(at),
      id: statements.length,
      role: ROLES[word] ?? "assert",
      name: label ?? nameFor(word, condition, lookup),
      isConcurrent: /^(?:property|sequence)$/.test(tokens[at + 1] ?? ""),
      isInitial: process?.tokens[0] === "initial",
    };
    statements.push(statement);
    const isOff = at < this.#offUntil;
    if (!isOff && assigns(tokens.slice(after(tokens, open), end)))
      this.#change(at, "what an assertion's action assigns");

    const obstacle = isOff
      ? "it lies in a translate_off region that also holds other code"
      : process?.obstacle;
    let text = `${process ? "" : "always @* "}${probe(statement.id)}`;
    try {
      const refusal =
        obstacle ?? refused.get(statement.id) ?? (word === "expect" ? "it uses expect" : undefined);
      if (refusal) throw new Unsupported(refusal);
      const { logic, operands, clock } = readStatement(
        condition,
        statement.isConcurrent,
        lookup,
        process?.tokens,
      );
      statement.logic = logic;
      // A function may be called for a constant, and can then read no wire.
      const isPlaced = this.#closing !== undefined && process?.tokens[0] !== "function";
      text = `${process ? "" : `always @(${clock ?? "*"} ) `}${probe(statement.id, operands, isPlaced)}`;
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      statement.whyUnsupported = error.message;
    }
    if (obstacle && this.#closing) this.#closing.add(`always @* ${probe(statement.id)}`);
    else if (obstacle) statement.hasNoProbe = true;
    return this.#emit(obstacle ? NOTHING : text, at, end, statement);
  }

  #change(at: number, what: string): void {
    this.#found.changes.push({ ...this.#placeOf(at), what });
  }

  #placeOf = (at: number): Place => this.#places[at] ?? { path: "", line: 0 };

  /** Gives where the source goes on. */
  #emit(text: string, at: number, to = at + 1, statement?: Statement): number {
    if (at < this.#offUntil) return to;
    for (const [name, wire] of SPECIAL_WIRES) if (text.includes(name)) this.#closing?.add(wire);
    const [{ path, line }, last] = [this.#placeOf(at), this.lines.at(-1)];
    if (!last || last.statement || statement || last.line !== line || last.path !== path)
      this.lines.push({ path, line, text, statement });
    else last.text += /^(?:[(.]\*|\*\)|<->)$/.test(this.#tokens[at - 1] + text) ? text : ` ${text}`;
    return to;
  }
}
