// The places where the sources hold more than was read of them.
import { clip, listSome } from "../base/text.ts";

const MESSAGES = {
  macro: "Macros are not expanded, and these hide instances or modules",
  undefined:
    "No file that was read defines these macros, so they may hide instances. rtl.defines can give them",
  include:
    "These includes were not found, so what they hold does not show. Add them, or name their folders in rtl.includeDirs",
  unread: "These includes are links, too large, or nested too deep, so what they hold does not show",
  ambiguous: "Several files fit these includes. To choose another, name its folder in rtl.includeDirs",
  header:
    "These files declare no module but end one, so each stands for the module of its name. Check its header",
  loose: "These instances are outside any module, and no module includes their files",
  bind: "A bind adds these instances, which show in the outline of their module and not in a tree",
};

export interface Gap {
  kind: keyof typeof MESSAGES;
  /** The macro, the include or the instance. */
  name: string;
  path: string;
  line: number;
}

export const firstOf = (names: string[]): string => listSome(names, 5, 300);

/** One warning for each kind, with the first place of each name. */
export function gapWarnings(gaps: Gap[]): string[] {
  const byKind = Map.groupBy(gaps, ({ kind }): string => kind);
  return Object.entries(MESSAGES).flatMap(([kind, message]) => {
    const places = Array.from(
      Map.groupBy(byKind.get(kind) ?? [], ({ name }) => name),
      ([name, [first]]) => `${clip(name, 120)} (${clip(first?.path ?? "", 160)}:${first?.line})`,
    );
    return places.length > 0 ? [`${message}: ${firstOf(places)}`] : [];
  });
}
