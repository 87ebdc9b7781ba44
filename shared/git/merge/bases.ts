// The best common ancestors of two commits, in the order in which Git merges them into one.
import type { Work } from "../../base/pacer.ts";

export interface Ancestry {
  parents: string[];
  commitTime: number;
}

const [FIRST, SECOND, BOTH, SURPASSED] = [1, 2, 3, 4];

/** The merge bases, oldest first. Wrong clocks change only their order. */
export function* basesOf(nodeOf: (id: string) => Ancestry, ours: string, theirs: string): Work<string[]> {
  const { met } = yield* meet(nodeOf, ours, [theirs]);
  const bases: string[] = [];
  for (const id of met) {
    const others = met.filter((other) => other !== id);
    const isAncestor = others.length > 0 && (yield* meet(nodeOf, id, others)).marks.get(id) !== FIRST;
    if (!isAncestor) bases.push(id);
  }
  return bases.toSorted((a, b) => nodeOf(b).commitTime - nodeOf(a).commitTime).toReversed();
}

/** Marks what each side reaches, newest first, until all that is left lies behind a commit that both reach. */
function* meet(nodeOf: (id: string) => Ancestry, first: string, seconds: string[]) {
  const marks = new Map<string, number>();
  const marksOf = (id: string) => marks.get(id) ?? 0;
  const queue: (Ancestry & { id: string })[] = [];
  function reach(id: string, added: number): void {
    if ((marksOf(id) & added) === added) return;
    marks.set(id, marksOf(id) | added);
    const node = { ...nodeOf(id), id };
    queue.splice(queue.findLastIndex(({ commitTime }) => commitTime >= node.commitTime) + 1, 0, node);
  }
  reach(first, FIRST);
  for (const id of seconds) reach(id, SECOND);

  const met = new Set<string>();
  for (let visited = 1; queue.some(({ id }) => marksOf(id) < SURPASSED); visited++) {
    const { id, parents } = queue.shift() ?? { id: "", parents: [] };
    if (marksOf(id) === BOTH) met.add(id);
    const passed = marksOf(id) === BOTH ? BOTH | SURPASSED : marksOf(id);
    for (const parent of parents) reach(parent, passed);
    if (visited % 16 === 0) yield;
  }
  return { marks, met: [...met].filter((id) => marksOf(id) === BOTH) };
}
