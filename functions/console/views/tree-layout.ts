// Places a hierarchy's nodes: a column for each depth, and a row for each leaf.
import { clip } from "../../../shared/base/words.ts";
import type { HierarchyEntry } from "../../../shared/rtl/hierarchy.ts";

export const NODE_HEIGHT = 48;
export const PADDING = 14;
const COLUMN_GAP = 56;
const INDENT = 22;
const HALF = NODE_HEIGHT / 2;
const ROW = NODE_HEIGHT + 10;
const MARGIN = 24;
/** Room after the last column for the word that names a node's state. */
const STATE_WIDTH = 100;
/** A server cannot measure text, but the font is monospaced. */
const CHARACTER_WIDTH = 7.9;
const MIN_CHARACTERS = 16;

export interface Node {
  entry: HierarchyEntry;
  x: number;
  y: number;
  width: number;
  children: Node[];
}

export const shortName = (name: string): string => clip(name, 32);

/** The lines from a node to its children, drawn at right angles as in a schematic. */
function wires({ x, y, width, children }: Node, isIndented: boolean): string {
  const start = isIndented
    ? `M${x + INDENT / 2} ${y + NODE_HEIGHT}`
    : `M${x + width} ${y + HALF}h${COLUMN_GAP / 2}`;
  return children.map((child) => `${start}V${child.y + HALF}H${child.x}`).join("");
}

/**
 * `entries` are depth first. So are the nodes, which makes that the order of the Tab key.
 * An indented tree is for a narrow screen: each node has a row, and lies a little to the right of its parent.
 */
export function layOut(entries: HierarchyEntry[], isIndented = false) {
  const widths: number[] = [];
  for (const { depth, module, instance } of entries) {
    const characters = Math.max(MIN_CHARACTERS, shortName(module).length, shortName(instance).length);
    widths[depth] = Math.max(widths[depth] ?? 0, Math.ceil(characters * CHARACTER_WIDTH) + 2 * PADDING);
  }
  const left = (depth: number) =>
    widths.slice(0, depth).reduce((x, width) => x + (isIndented ? INDENT : width + COLUMN_GAP), MARGIN);

  const branch: Node[] = [];
  const nodes = entries.map((entry) => {
    const node: Node = { entry, x: left(entry.depth), y: 0, width: widths[entry.depth] ?? 0, children: [] };
    branch[entry.depth - 1]?.children.push(node);
    branch[entry.depth] = node;
    return node;
  });

  const rows = nodes.filter(({ children }) => isIndented || children.length === 0);
  for (const [row, node] of rows.entries()) node.y = MARGIN + row * ROW;
  for (const node of isIndented ? [] : nodes.toReversed()) {
    const [first, last] = [node.children[0], node.children.at(-1)];
    // Centred on its children, but never so far down that a large design opens on no root.
    if (first && last) node.y = Math.min((first.y + last.y) / 2, first.y + 2 * ROW);
  }
  return {
    nodes,
    wires: nodes.map((node) => wires(node, isIndented)).join(""),
    width: Math.max(...widths.map((width, depth) => left(depth) + width)) + STATE_WIDTH + MARGIN,
    height: (rows.length - 1) * ROW + NODE_HEIGHT + 2 * MARGIN,
  };
}
