// Where `git diff` and `git blame` put a block that could stand in several places: between paragraphs, and at
// the least depth. The weights are those of Git's indent heuristic.

const BLANK = -1;
const [MAX_INDENT, MAX_BLANKS, MAX_SLIDE] = [200, 20, 100];
const DEPTH_WEIGHT = 60;
/** The penalties for a border before a line, by whether blank lines stand at it. */
const PENALTIES = {
  close: { deeper: -4, reopening: 24, closing: 23 },
  spaced: { deeper: 10, reopening: 17, closing: 17 },
};

export function indentOf(line: string): number {
  let columns = 0;
  for (const character of line) {
    if (character === " ") columns++;
    else if (character === "\t") columns += 8 - (columns % 8);
    else if (character !== "\r" && character !== "\n") return columns;
    if (columns >= MAX_INDENT) return MAX_INDENT;
  }
  return BLANK;
}

/** The best end, from `first` to `last`, for a block of `size` lines. */
export function bestEnd(indents: Int16Array, first: number, last: number, size: number): number {
  let best: { end: number; depth: number; penalty: number } | undefined;
  for (let end = Math.max(first, last - size - 1, last - MAX_SLIDE); end <= last; end++) {
    const [top, bottom] = [border(indents, end - size), border(indents, end)];
    const [depth, penalty] = [top.depth + bottom.depth, top.penalty + bottom.penalty];
    if (!best || DEPTH_WEIGHT * Math.sign(depth - best.depth) + penalty <= best.penalty)
      best = { end, depth, penalty };
  }
  return best?.end ?? last;
}

/** How bad it is to begin or end a block just before this line. */
function border(indents: Int16Array, at: number) {
  const [above, below] = [nearestText(indents, at, -1), nearestText(indents, at, 1)];
  const own = indents[at] ?? BLANK;
  const blanksBelow = own === BLANK ? 1 + below.blanks : 0;
  const depth = own === BLANK ? below.indent : own;
  let penalty = -30 * above.blanks - 24 * blanksBelow;
  if (at === 0) penalty += 1;
  if (at === indents.length) penalty += 21;
  if (depth !== BLANK && above.indent !== BLANK && depth !== above.indent) {
    const { deeper, reopening, closing } = PENALTIES[above.blanks + blanksBelow > 0 ? "spaced" : "close"];
    if (depth > above.indent) penalty += deeper;
    else penalty += below.indent > depth ? reopening : closing;
  }
  return { depth, penalty };
}

function nearestText(indents: Int16Array, from: number, direction: number) {
  for (let blanks = 0; blanks < MAX_BLANKS; blanks++) {
    const indent = indents[from + direction * (blanks + 1)];
    if (indent !== BLANK) return { indent: indent ?? BLANK, blanks };
  }
  return { indent: 0, blanks: MAX_BLANKS };
}
