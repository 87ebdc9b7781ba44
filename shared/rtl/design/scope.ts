import {
  type Argument,
  type Block,
  type Declaration,
  emptyBlock,
  type Expression,
  type GenerateBlock,
  type Instantiation,
  type Module,
  type Routine,
  type Statement,
  type Unread,
} from "../logic/syntax.ts";

/** A declaration in one place of the hierarchy. There is one object for each, so it can be a key. */
export interface Named {
  scope: Scope;
  declaration: Declaration;
}

/** A net or a variable. */
export type Signal = Named;

export const isSignal = ({ declaration }: Named): boolean =>
  declaration.kind === "net" || declaration.kind === "variable";

/** The hierarchical name, from the top module's name on. */
export const pathOf = ({ scope, declaration }: Named): string => `${scope.path}.${declaration.name}`;

/** The name within its module, such as `lane[2].valid`. */
export const localName = (named: Named): string => pathOf(named).slice(named.scope.instance.path.length + 1);

/** An expression, with the scope in which its names are meant. */
export interface Scoped {
  scope: Scope;
  value: Expression;
}

/** What all the scopes of a design share. */
export interface World {
  tops: Scope[];
  /** What stands outside any module. */
  outside: Scope[];
  package(name: string): Scope | undefined;
  isInterface(name: string): boolean;
}

/** An instance of a module, a generate block in it, a block of statements, a function or a task, or a package. */
export class Scope {
  readonly world: World;
  /** As in a dump, such as `u_fifo`, `lane[2]` or `genblk1`. Empty where it adds nothing to a name. */
  readonly name: string;
  readonly path: string;
  readonly block: Block;
  readonly parent: Scope | undefined;
  /** The instance that this scope is, or is in. */
  readonly instance: Scope;
  readonly moduleName: string;
  /** Of an instance, unless its module is missing. */
  module?: Module;
  /** Of an instance below the top. */
  instantiation?: Instantiation;
  /** Of one in an array: which of how many, counted from the right, where a wide connection's low bits go. */
  element?: { position: number; count: number };
  /** Why its inside is not known. */
  missing?: string;
  /** The instances, generate blocks and named blocks directly in it. */
  readonly children = new Map<string, Scope>();
  /** The names of its generate loops and arrays of instances. */
  arrays?: Set<string>;
  /** The generate blocks that the parameters turn off. */
  readonly off: GenerateBlock[] = [];
  /** What could not be elaborated, with the names that it may drive or read. */
  readonly stops: Unread[] = [];
  #overrides?: Map<string, Scoped>;
  #named?: Map<string, Named>;
  #inner?: Map<Statement | Routine, Scope>;
  #connections?: Map<string, Argument>;

  /** With a `moduleName`, it is an instance or a package, which sees no plain name of its parent. */
  constructor(world: World, name: string, block: Block, parent?: Scope, moduleName?: string) {
    this.world = world;
    this.name = name;
    this.block = block;
    this.parent = parent;
    this.path = parent && name ? `${parent.path}.${name}` : (parent?.path ?? name);
    this.instance = parent && moduleName === undefined ? parent.instance : this;
    this.moduleName = moduleName ?? parent?.moduleName ?? "";
  }

  /** The values that parameters are given from outside. */
  get overrides(): Map<string, Scoped> {
    return (this.#overrides ??= new Map());
  }

  /** What this very scope declares. */
  own(name: string): Named | undefined {
    const [known, declaration] = [this.#named?.get(name), this.block.declarations.get(name)];
    return known ?? (declaration && this.declare(declaration));
  }

  /** Adds what the source leaves implicit: a net, or the value of a loop's genvar. */
  declare(declaration: Declaration): Named {
    const named = { scope: this, declaration };
    (this.#named ??= new Map()).set(declaration.name, named);
    return named;
  }

  all(): Named[] {
    const names = new Set([...this.block.declarations.keys(), ...(this.#named?.keys() ?? [])]);
    return [...names].flatMap((name) => this.own(name) ?? []);
  }

  /** The scope for the inside of a statement, a function or a task. Most statements have none of their own. */
  inside(node: Statement | Routine): Scope {
    if (!("declarations" in node)) return this;
    const name = ("name" in node && node.name) || "";
    if (!name && node.declarations.length === 0) return this;
    const known = this.#inner?.get(node);
    if (known) return known;
    const declarations = new Map(node.declarations.map((each) => [each.name, each]));
    if (node.kind === "function")
      declarations.set(name, { kind: "variable", at: node.at, name, type: node.returns, unpacked: [] });
    const scope = new Scope(this.world, name, { ...emptyBlock(), declarations }, this);
    (this.#inner ??= new Map()).set(node, scope);
    return scope;
  }

  /** What a port of this instance is connected to. The names in it are the parent's. */
  connection(port: string): Argument | undefined {
    const [{ connections = [], wildcard } = {}, ports] = [this.instantiation, this.module?.ports];
    this.#connections ??= new Map(
      connections.map((each, index) => [each.name ?? ports?.[index] ?? "", each]),
    );
    const written = this.#connections.get(port);
    return (
      written ?? (wildcard && { at: wildcard, name: port, value: { kind: "name", at: wildcard, name: port } })
    );
  }
}
