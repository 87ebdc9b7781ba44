// The order in which differences are shown.
import { type Blame, keyOf } from "./blame.ts";

const RANKS = { editedCause: 0, cause: 1, possibleCause: 2, laterCause: 3, effect: 4, unplaced: 5, later: 6 };

/** Causes come first, the surest in front. Effects follow by time, each behind what it follows from. */
export function ordered(blames: Blame[], firstTime: number, wantsAll: boolean): Blame[] {
  const byKey = new Map(blames.map((blame) => [keyOf(blame.origin), blame]));
  function depthOf(blame: Blame) {
    const chain = new Set<Blame>();
    for (
      let each: Blame | undefined = blame;
      each?.after && !chain.has(each);
      each = byKey.get(keyOf(each.after))
    )
      chain.add(each);
    return chain.size;
  }
  function rankOf({ origin, after, was, at, isUnsure }: Blame) {
    const [isSure, isEdited] = [!isUnsure, was !== undefined];
    if (origin.time > firstTime) return !after && isSure && isEdited ? RANKS.laterCause : RANKS.later;
    if (after || !at) return after ? RANKS.effect : RANKS.unplaced;
    return isSure && isEdited ? RANKS.editedCause : isSure || isEdited ? RANKS.cause : RANKS.possibleCause;
  }
  // Beside a difference that has its line, later effects and signals without a line say little.
  const isBrief = !wantsAll && blames.some(({ origin, at }) => at && origin.time <= firstTime);
  return blames
    .map((blame) => ({ blame, rank: rankOf(blame), depth: depthOf(blame) }))
    .filter(({ rank }) => !isBrief || rank <= RANKS.effect)
    .toSorted((a, b) => a.rank - b.rank || a.blame.origin.time - b.blame.origin.time || a.depth - b.depth)
    .map(({ blame }) => blame);
}
