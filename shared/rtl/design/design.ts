// A design's hierarchy with its parameters applied, and what drives each of its signals.
import type { Work } from "../../base/pacer.ts";
import { Cursor, Unreadable } from "../logic/cursor.ts";
import { readExpression } from "../logic/expressions.ts";
import { Preprocessor } from "../logic/preprocess.ts";
import { emptyBlock, type Expression, type Unread } from "../logic/syntax.ts";
import { writesOf } from "./dependence.ts";
import { Elaborator } from "./elaborate.ts";
import type { Library } from "./library.ts";
import { type Calls, Linker } from "./linker.ts";
import type { Link } from "./links.ts";
import { isInterfacePort } from "./names.ts";
import { Scope, type Signal, type World } from "./scope.ts";

interface Wiring {
  links: Link[];
  drivers: Map<Signal, Link[]>;
  doubts: Unread[];
}

export class Design {
  readonly tops: Scope[];
  /** Every instance and generate block. */
  readonly scopes: Scope[];
  /** Whether a limit left scopes out. Each place where it did has a stop. */
  readonly isCut: boolean;
  readonly #wirings = new Map<Scope, Wiring>();
  readonly #calls: Calls = { followed: 0, pure: new Set() };
  readonly #parts: Map<Scope, Scope[]>;
  /** The instances that may name another's signals, by a hierarchical name or through an interface. */
  readonly #reaching: Scope[];

  private constructor(tops: Scope[], { scopes, isFull }: Elaborator) {
    this.tops = tops;
    this.scopes = scopes;
    this.isCut = isFull;
    this.#parts = Map.groupBy(scopes, ({ instance }) => instance);
    this.#reaching = scopes.filter((scope) =>
      scope.module?.dotted.some((name) => {
        const named = scope.own(name);
        return !named || isInterfacePort(named);
      }),
    );
  }

  /** `parameters` are expressions, for the first top. A top that the library lacks is left out. */
  static *of(library: Library, tops: string[], parameters: Record<string, string> = {}): Work<Design> {
    yield* library.load(tops);
    const packages = new Map<string, Scope>();
    const world: World = {
      tops: [],
      outside: [],
      isInterface: (name) => library.module(name)?.kind === "interface",
      package(name) {
        const block = library.module(name);
        if (block?.kind === "package" && !packages.has(name))
          packages.set(name, new Scope(world, name, block, undefined, name));
        return packages.get(name);
      },
    };
    const shared = library.outside.filter(
      ({ declarations, routines, imports }) => declarations.size + routines.size + imports.length > 0,
    );
    world.outside = shared.map((block) => new Scope(world, "$unit", block, undefined, "$unit"));
    for (const module of tops.flatMap((name) => library.module(name) ?? [])) {
      const top = new Scope(world, module.name, module, undefined, module.name);
      top.module = module;
      world.tops.push(top);
    }
    const scope = new Scope(world, "", emptyBlock());
    for (const [name, text] of Object.entries(parameters))
      world.tops[0]?.overrides.set(name, { scope, value: yield* expressionOf(text) });
    const elaborator = new Elaborator(library);
    yield* elaborator.run(world.tops);
    return new Design(world.tops, elaborator);
  }

  /** All that may write a signal: in its own module, through its port, and by a hierarchical name. */
  *driversOf(signal: Signal): Work<Link[]> {
    const wirings = yield* this.#around(signal);
    return wirings.flatMap(({ drivers }) => drivers.get(signal) ?? []);
  }

  /** The links among which those are that read a signal. */
  *linksAround(signal: Signal): Work<Link[]> {
    return (yield* this.#around(signal)).flatMap(({ links }) => links);
  }

  /** What could not be read in a signal's module, and may drive it without naming it. */
  *doubtsAbout({ scope }: Signal): Work<Unread[]> {
    return (yield* this.#wiring(scope.instance)).doubts;
  }

  *#around({ scope: { instance } }: Signal): Work<Wiring[]> {
    const wirings = [];
    for (const each of new Set([instance, instance.parent?.instance ?? instance, ...this.#reaching]))
      wirings.push(yield* this.#wiring(each));
    return wirings;
  }

  *#wiring(instance: Scope): Work<Wiring> {
    const known = this.#wirings.get(instance);
    if (known) return known;
    const linker = new Linker(this.#calls);
    for (const scope of this.#parts.get(instance) ?? []) yield* linker.add(scope);
    const wiring: Wiring = { links: linker.links, doubts: linker.doubts, drivers: new Map() };
    for (const [index, link] of linker.links.entries()) {
      if (index % 256 === 255) yield;
      for (const signal of new Set(writesOf(link))) {
        const drivers = wiring.drivers.get(signal);
        if (drivers) drivers.push(link);
        else wiring.drivers.set(signal, [link]);
      }
    }
    this.#wirings.set(instance, wiring);
    return wiring;
  }
}

function* expressionOf(text: string): Work<Expression> {
  const preprocessor = new Preprocessor({ macro: () => undefined, include: () => undefined });
  yield* preprocessor.file("", text);
  const cursor = new Cursor(preprocessor.tokens);
  try {
    return readExpression(cursor);
  } catch (error) {
    if (error instanceof Unreadable) return cursor.unread(0, error.reason);
    throw error;
  }
}
