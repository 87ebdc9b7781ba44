// The syntax tree of a design's logic, after macros and includes. It is plain data, which is cached.

/** What a macro expands to stands where the macro is used. */
export interface Place {
  path: string;
  line: number;
}

/** Source that could not be read. It may do anything with the `names` in it. */
export interface Unread {
  kind: "unread";
  at: Place;
  reason: string;
  names: string[];
}

export interface NumberLiteral {
  kind: "number";
  /** Absent where none is written. */
  width?: number;
  signed: boolean;
  /** Of 0, 1, x and z, most significant first. With a width, there are exactly that many. */
  bits: string;
  /** `'0`, `'1`, `'x` or `'z`, which fill any width. */
  fills?: true;
}

/** No tree is higher than `MAX_HEIGHT` in expressions.ts, so a walk may recurse. Parentheses leave no node. */
export type Expression =
  | Unread
  | ({ at: Place } & (
      | NumberLiteral
      | { kind: "real"; text: string }
      | { kind: "string"; text: string }
      | { kind: "name"; name: string; package?: string }
      /** A member of a struct or an interface, or a step of a hierarchical name. */
      | { kind: "member"; of: Expression; name: string }
      | { kind: "index"; of: Expression; index: Expression }
      | { kind: "slice"; of: Expression; operator: ":" | "+:" | "-:"; left: Expression; right: Expression }
      | { kind: "unary"; operator: string; operand: Expression }
      | { kind: "binary"; operator: string; left: Expression; right: Expression }
      | { kind: "conditional"; condition: Expression; whenTrue: Expression; whenFalse: Expression }
      | { kind: "concatenation"; parts: Expression[] }
      | { kind: "replication"; count: Expression; parts: Expression[] }
      | { kind: "stream"; operator: string; size?: Expression; parts: Expression[] }
      /** `'{a, b}` or `'{key: a, default: b}`. With `count`, it is `'{count{a}}`. */
      | { kind: "pattern"; count?: Expression; entries: { key?: Expression; value: Expression }[] }
      /** `to` is a width, or a name: of a type, or `signed` or `unsigned`. */
      | { kind: "cast"; to: Expression; operand: Expression }
      /** A system function's name starts with `$`. */
      | { kind: "call"; callee: Expression; args: Argument[] }
      | { kind: "inside"; operand: Expression; set: Expression[] }
      /** `[low:high]`, in a set or as a label of `case inside`. */
      | { kind: "interval"; low: Expression; high: Expression }
    ));

export type ExpressionOf<Kind extends Expression["kind"]> = Extract<Expression, { kind: Kind }>;

/** An argument, a parameter's override or a port's connection. `.name` alone is read as `.name(name)`. */
export interface Argument {
  at: Place;
  name?: string;
  /** Absent where it is left open. */
  value?: Expression;
}

/** `[left:right]`. `[size]` has no `right`, and the `[]` of a dynamic array has neither. */
export interface Dimension {
  left?: Expression;
  right?: Expression;
}

export interface DataType {
  /** A keyword such as `logic`, `integer`, `struct` or `enum`, or the name of a type or an interface. */
  name: string;
  package?: string;
  /** Whether no type is named, as in `input [3:0] a`. It is then `logic`, or a parameter's is that of its value. */
  isImplicit?: boolean;
  signed?: boolean;
  packed: Dimension[];
  /** Of a struct or a union. */
  members?: Declaration[];
  /** Of an enum. */
  base?: DataType;
  labels?: { at: Place; name: string; value?: Expression }[];
}

export type Direction = "input" | "output" | "inout" | "ref";

export interface Declaration {
  kind: "net" | "variable" | "parameter" | "localparam" | "genvar" | "type";
  at: Place;
  name: string;
  type: DataType;
  unpacked: Dimension[];
  direction?: Direction;
  /** A parameter's default. The value of a net or a variable is also a process of its block. */
  value?: Expression;
}

export interface Assignment {
  kind: "assignment";
  at: Place;
  endLine: number;
  target: Expression;
  /** `a += b` and `a++` are read as `a = a + b` and `a = a + 1`. */
  value: Expression;
  isBlocking: boolean;
  /** Whether a delay or an event stands between taking the value and assigning it. */
  isDelayed?: true;
  /** A `force`, or an `assign` within a process. */
  isForced?: true;
}

export interface TimingEvent {
  edge?: "posedge" | "negedge" | "edge";
  value: Expression;
  /** What follows `iff`. */
  guard?: Expression;
}

/** Statements nest at most 200 deep. A chain of `else if` is one node. */
export type Statement =
  | Unread
  | Assignment
  | ({ at: Place } & (
      | { kind: "block"; name?: string; isParallel: boolean; declarations: Declaration[]; body: Statement[] }
      | {
          kind: "if";
          branches: { at: Place; condition: Expression; body: Statement }[];
          otherwise?: Statement;
        }
      | {
          kind: "case";
          keyword: "case" | "casez" | "casex" | "inside";
          subject: Expression;
          items: { at: Place; labels: Expression[]; body: Statement }[];
          otherwise?: Statement;
        }
      | {
          kind: "loop";
          keyword: "for" | "while" | "do" | "repeat" | "forever" | "foreach";
          declarations: Declaration[];
          start: Statement[];
          /** For `repeat` the count, and for `foreach` the array. */
          condition?: Expression;
          step: Statement[];
          body: Statement;
        }
      /** `@(events) body`. `@*` has no events. */
      | { kind: "event"; events: TimingEvent[]; body: Statement }
      | { kind: "delay"; body: Statement }
      | { kind: "wait"; condition: Expression; body: Statement }
      | { kind: "call"; call: ExpressionOf<"call"> }
      | { kind: "jump"; keyword: "return" | "break" | "continue" | "disable"; value?: Expression }
      /** Also what assigns nothing, such as a concurrent assertion. */
      | { kind: "empty" }
    ));

export type StatementOf<Kind extends Statement["kind"]> = Extract<Statement, { kind: Kind }>;

/**
 * An `assign`, a net's value and a gate are each a process whose body is one assignment. A variable's first
 * value is an `initial`.
 */
export interface Process {
  kind: "assign" | "gate" | "always" | "always_comb" | "always_ff" | "always_latch" | "initial" | "final";
  at: Place;
  /** Those of `always @(…)`, which `body` is then without. Empty for `@*`. */
  events?: TimingEvent[];
  body: Statement;
}

/** A function or a task. Its arguments are the declarations with a direction, in order. */
export interface Routine {
  kind: "function" | "task";
  at: Place;
  name: string;
  returns: DataType;
  declarations: Declaration[];
  body: Statement[];
}

export interface Instantiation {
  at: Place;
  module: string;
  name: string;
  /** Of an array of instances. */
  dimensions: Dimension[];
  parameters: Argument[];
  connections: Argument[];
  /** Where `.*` stands. */
  wildcard?: Place;
}

/** An `if` or `case` without `begin`, directly inside another, adds no scope: its block `isBare`. */
export interface GenerateBlock extends Block {
  at: Place;
  label?: string;
  isBare: boolean;
}

export type Generate = { at: Place } & (
  | { kind: "if"; branches: { condition: Expression; block: GenerateBlock }[]; otherwise?: GenerateBlock }
  | {
      kind: "case";
      subject: Expression;
      items: { labels: Expression[]; block: GenerateBlock }[];
      otherwise?: GenerateBlock;
    }
  | {
      kind: "for";
      genvar: string;
      start: Expression;
      condition: Expression;
      next: Expression;
      block: GenerateBlock;
    }
  | { kind: "block"; block: GenerateBlock }
);

/** What a module, a package or a generate block holds. Each list is in source order. */
export interface Block {
  declarations: Map<string, Declaration>;
  /** Without a `name`, all of the package. */
  imports: { package: string; name?: string }[];
  processes: Process[];
  routines: Map<string, Routine>;
  instances: Instantiation[];
  /** An unnamed block of the first is `genblk1`, and so on. */
  generates: Generate[];
  defparams: Assignment[];
  unread: Unread[];
}

export interface Module extends Block {
  kind: "module" | "interface" | "program" | "package" | "primitive";
  at: Place;
  name: string;
  /** In the order of the header. */
  ports: string[];
  /** The names that a dot follows. Only through them can it reach into another module. */
  dotted: string[];
}

export const emptyBlock = (): Block => ({
  declarations: new Map(),
  imports: [],
  processes: [],
  routines: new Map(),
  instances: [],
  generates: [],
  defparams: [],
  unread: [],
});
