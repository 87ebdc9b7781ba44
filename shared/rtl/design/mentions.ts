import type { Block } from "../logic/syntax.ts";

const known = new WeakMap<Block, string[]>();

/** Every name that occurs in a block, whatever it does there. */
export function mentionedIn(block: Block): string[] {
  const cached = known.get(block);
  if (cached) return cached;
  const names = new Set<string>();
  // The tree is plain data, so this need not know the kinds of its nodes.
  for (const open: unknown[] = [block]; open.length > 0;) {
    const node = open.pop();
    if (typeof node !== "object" || node === null) continue;
    if ("name" in node && typeof node.name === "string") names.add(node.name);
    if ("names" in node && Array.isArray(node.names)) for (const name of node.names) names.add(String(name));
    for (const part of node instanceof Map ? node.values() : Object.values(node)) open.push(part);
  }
  known.set(block, [...names]);
  return [...names];
}
