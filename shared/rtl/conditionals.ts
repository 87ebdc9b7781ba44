// An outline covers both sides of every `ifdef. The sides together are seldom valid code (two headers for
// one module, two openings for one bracket), so a file is read several times, with one side of each.
import type { Tokens } from "./tokenize.ts";

interface Branch {
  parent: Branch | undefined;
  /** The branches of its conditional, itself included. */
  alternatives: Branch[];
  /** Whether this branch, or one inside it, still has to be read. */
  owed: boolean;
  taken: boolean;
}

/** Keeps the time linear. The last reading takes all that is left at once, which suits most long chains. */
const MAX_READINGS = 8;

/** Token lists without conditionals, which between them hold every token. */
export function* readings(tokens: Tokens): Generator<Tokens, void, void> {
  const { branches, boundaries } = findBranches(tokens.texts);
  if (boundaries.length === 0) return yield tokens;
  for (let reading = 1, more = true; more; reading++) {
    for (const branch of branches) {
      if (branch === branch.alternatives[0]) choose(branch.alternatives, reading === MAX_READINGS);
    }
    yield keep(tokens, boundaries);

    for (const branch of branches) branch.owed &&= !branch.taken;
    // Inner branches come later in the list, so going backwards marks every branch around an unread one.
    for (const branch of branches.toReversed()) if (branch.owed && branch.parent) branch.parent.owed = true;
    more = branches.some((branch) => branch.owed);
  }
}

function choose(alternatives: Branch[], allOwed: boolean): void {
  const chosen = alternatives.find((branch) => branch.owed) ?? alternatives[0];
  for (const branch of alternatives) {
    branch.taken = (branch.parent?.taken ?? true) && (branch === chosen || (allOwed && branch.owed));
  }
}

/** From this token on, tokens belong to this branch. The token itself is a directive. */
type Boundary = { index: number; branch: Branch | undefined };

function findBranches(texts: string[]) {
  const branches: Branch[] = [];
  const boundaries: Boundary[] = [];
  let current: Branch | undefined;
  const open = (parent: Branch | undefined, alternatives: Branch[]) => {
    const branch = { parent, alternatives, owed: true, taken: false };
    alternatives.push(branch);
    branches.push(branch);
    return branch;
  };
  texts.forEach((text, index) => {
    if (text[0] !== "`") return;
    if (text === "`ifdef" || text === "`ifndef") current = open(current, []);
    else if (text === "`else" || text === "`elsif") current &&= open(current.parent, current.alternatives);
    else if (text === "`endif") current = current?.parent;
    else return;
    boundaries.push({ index, branch: current });
  });
  return { branches, boundaries };
}

function keep({ texts, starts }: Tokens, boundaries: Boundary[]): Tokens {
  const kept: Tokens = { texts: [], starts: [] };
  let from = 0;
  let taken = true;
  for (const { index, branch } of [...boundaries, { index: texts.length, branch: undefined }]) {
    for (let at = from; taken && at < index; at++) {
      kept.texts.push(texts[at] ?? "");
      kept.starts.push(starts[at] ?? 0);
    }
    from = index + 1;
    taken = branch?.taken ?? true;
  }
  return kept;
}
