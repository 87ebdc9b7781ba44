// Finds the cycles of a graph, with Tarjan's method. It keeps its own stack, since paths can be very long.

/** One short cycle from each group of nodes that all reach each other. Nodes count from 0. */
export function findCycles(size: number, edgesOf: (node: number) => number[]): number[][] {
  const DONE = size + 1;
  const order = new Uint32Array(size);
  const unfinished: number[] = [];
  const path: { node: number; edges: number[]; next: number; lowest: number }[] = [];
  const cycles: number[][] = [];
  let count = 0;
  const enter = (node: number) => {
    order[node] = ++count;
    unfinished.push(node);
    path.push({ node, edges: edgesOf(node), next: 0, lowest: count });
  };

  for (let root = 0; root < size; root++) {
    if (order[root] === 0) enter(root);
    for (let frame = path.at(-1); frame; frame = path.at(-1)) {
      const target = frame.edges[frame.next++];
      if (target !== undefined) {
        if (order[target] === 0) enter(target);
        else frame.lowest = Math.min(frame.lowest, order[target] ?? DONE);
        continue;
      }
      path.pop();
      const parent = path.at(-1);
      if (parent) parent.lowest = Math.min(parent.lowest, frame.lowest);
      if (frame.lowest !== order[frame.node]) continue;
      const group = unfinished.splice(unfinished.lastIndexOf(frame.node));
      for (const node of group) order[node] = DONE;
      if (group.length > 1 || frame.edges.includes(frame.node))
        cycles.push(shortestCycle(frame.node, new Set(group), edgesOf));
    }
  }
  return cycles;
}

/** Each node has an edge to the one before it, and the first to the last. */
function shortestCycle(start: number, group: Set<number>, edgesOf: (node: number) => number[]): number[] {
  const reachedFrom = new Map<number, number>();
  const queue = [start];
  for (const node of queue) {
    for (const target of edgesOf(node)) {
      if (!group.has(target) || reachedFrom.has(target)) continue;
      reachedFrom.set(target, node);
      queue.push(target);
    }
    if (reachedFrom.has(start)) break;
  }
  const cycle = [start];
  for (let node = reachedFrom.get(start); node !== undefined && node !== start; node = reachedFrom.get(node))
    cycle.push(node);
  return cycle;
}
