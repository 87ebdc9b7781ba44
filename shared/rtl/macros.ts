// Macros are not expanded. What is read of them tells which ones hide instances, and which stand for a name.
import { clip } from "../base/text.ts";
import { Code } from "./code.ts";
import { readings } from "./conditionals.ts";
import { isKeyword } from "./keywords.ts";
import type { MacroCall } from "./macro-calls.ts";
import { tokenize } from "./tokenize.ts";
import { UnitReader } from "./units.ts";

export interface Macro {
  name: string;
  /** Its whole text, where that is one name, one macro or one string. */
  value?: string;
  /** Absent where its text can hold no part of an instance. */
  text?: {
    /** Whether it has an instance, a bind, a unit or an include. */
    declares: boolean;
    /** The modules of its instances, and a name that it starts with. */
    modules: string[];
    calls: MacroCall[];
  };
}

/** Reads a macro from the whole text of its `define. */
export function readMacro(directive: string): Macro {
  const [head = "", written = "", opening] = /^`define\s*([\w$]*)(\()?/.exec(directive) ?? [];
  // A slice would keep the whole source in memory.
  const name = structuredClone(clip(written, 256));
  const text = directive
    .slice(head.length)
    .replaceAll(/\\(?=[ \t]*[\r\n])|``|`(?=")/g, "")
    .trim();
  // Most macros are numbers.
  if (!opening && !/^[A-Za-z_\\"`(/]/.test(text)) return { name };

  const whole = opening ? `(${text}` : text;
  const all = new Code(tokenize(whole));
  const start = opening ? all.next(0) : 0;
  if (start >= all.length && !whole.includes("`include")) return { name };
  const tokens = tokenize(opening ? whole.slice(all.offset(start - 1) + 1) : whole);
  const readers = Array.from(readings(tokens), (reading) => new UnitReader(new Code(reading)));
  const instances = readers.flatMap(({ loose, binds, units }) => [
    ...loose,
    ...binds,
    ...units.flatMap((unit) => unit.instances),
  ]);
  const startsWithName = all.isName(start) && !isKeyword(all.at(start));
  const isWhole = start + 1 === all.length;
  const leads = startsWithName && (isWhole || all.isWord(start + 1) || all.at(start + 1) === "#");
  const modules = [...instances.map(({ module }) => module), ...(leads ? [all.name(start)] : [])];
  const declares =
    instances.length > 0 ||
    readers.some(({ units }) => units.length > 0) ||
    tokens.directives.some((each) => each.name === "include");
  const calls = readers.flatMap((reader) => reader.calls);
  return {
    name,
    ...(!opening && isWhole && { value: all.name(0) }),
    ...((declares || modules.length > 0 || calls.length > 0) && {
      text: { declares, modules: [...new Set(modules)], calls },
    }),
  };
}

export interface Hidden {
  /** The declared modules that it is seen to instantiate. */
  modules: string[];
  /** Whether it makes an instance or a unit, of whatever name. */
  declares: boolean;
  /** A macro that it needs and that nothing defines. */
  lacks?: string;
}

const MAX_NESTING = 32;
/** The most modules that are listed for one macro. */
const MAX_HIDDEN = 50;
/** The most definitions of a macro that stands for a name, and the most words that they may lead to. */
const MAX_VALUES = 12;
/** Whether a macro comes with the simulator. Such macros make no instances. */
const isBuiltIn = (name: string) =>
  /^(?:[uo]vm_|__(?:FILE|LINE)__$|delay_mode_|default_|(?:no)?suppress_faults|(?:en|dis)able_portfaults)/.test(
    name,
  );

/** Every definition of each macro, on either side of any `ifdef. */
export class Macros {
  readonly #definitions = new Map<string, Macro[]>();
  readonly #given = new Set<string>();
  readonly #hidden = new Map<string, Hidden>();

  /** `given` are the defines of the settings and the file list, which outrank those of the files. */
  constructor(given: Iterable<[string, string]>) {
    for (const [name, value] of given) {
      this.#definitions.set(name, [readMacro(`\`define ${name} ${value}`)]);
      this.#given.add(name);
    }
  }

  add(macro: Macro): void {
    if (this.#given.has(macro.name)) return;
    const known = this.#definitions.get(macro.name);
    if (!known) this.#definitions.set(macro.name, [macro]);
    // Many files may repeat one definition.
    else if (
      macro.value === undefined ||
      !known.slice(0, MAX_VALUES).some(({ value }) => value === macro.value)
    )
      known.push(macro);
  }

  has(name: string): boolean {
    return this.#definitions.has(name) || isBuiltIn(name);
  }

  /** The names or strings that a word can stand for. Nothing if it may stand for something else. */
  values(word: string): string[] {
    const words = new Set([word]);
    for (const each of words) {
      if (!each.startsWith("`")) continue;
      const definitions = this.#definitions.get(each.slice(1));
      if (!definitions || definitions.length > MAX_VALUES || words.size > MAX_VALUES) return [];
      for (const { value } of definitions) {
        if (value === undefined) return [];
        words.add(value);
      }
    }
    return [...words].filter((each) => !each.startsWith("`"));
  }

  /** What a macro's use hides. Call it only after every macro has been added. */
  hiddenBy(call: MacroCall, isModule: (name: string) => boolean, depth = 0): Hidden {
    const modulesAmong = (words: string[]) => words.flatMap((word) => this.values(word)).filter(isModule);
    const own = this.#ofText(call.name, isModule, depth);
    const mayInstantiate = own.declares || (call.isStatement && own.lacks !== undefined);
    const modules = [
      ...modulesAmong(call.modules),
      ...(mayInstantiate ? modulesAmong(call.words) : []),
      ...(own.declares || call.isStatement ? own.modules : []),
    ];
    return {
      modules,
      declares: own.declares || modules.length > 0,
      ...(call.isStatement && { lacks: own.lacks }),
    };
  }

  #ofText(name: string, isModule: (name: string) => boolean, depth: number): Hidden {
    if (!this.has(name)) return { modules: [], declares: false, lacks: name };
    const known = this.#hidden.get(name);
    if (known) return known;
    const hidden: Hidden = { modules: [], declares: false };
    if (depth === MAX_NESTING) return { ...hidden, declares: true };
    this.#hidden.set(name, hidden);
    const modules = new Set<string>();
    for (const { text } of this.#definitions.get(name) ?? []) {
      if (!text) continue;
      hidden.declares ||= text.declares;
      for (const module of text.modules.flatMap((word) => this.values(word)).filter(isModule))
        modules.add(module);
      for (const call of text.calls) {
        const inner = this.hiddenBy(call, isModule, depth + 1);
        for (const module of inner.modules) modules.add(module);
        // One that only stands for a module's name declares nothing until a statement starts with it.
        hidden.declares ||= inner.declares && this.values(`\`${call.name}`).length === 0;
        hidden.lacks ??= this.values(`\`${name}`).length > 0 ? undefined : inner.lacks;
      }
    }
    hidden.modules = [...modules].slice(0, MAX_HIDDEN);
    return hidden;
  }
}
