// Which objects another repository lacks.
import { collect, filter, map, paced, pacer } from "../../base/pacer.ts";
import { type ObjectLink, parseTree, tagTarget, treeLinks } from "../objects/formats.ts";
import type { Repository } from "../objects/repository.ts";
import { peel } from "../objects/revisions.ts";

export interface FetchRequest {
  wants: string[];
  /** Commits that both sides have. */
  common: string[];
  /** The other side's commits whose parents it lacks. */
  shallow?: string[];
  /** How many commits the other side wants along each line of history. */
  depth?: number;
}

export const isCommit = ({ objects }: Repository, id: string): boolean =>
  objects.describe(id)?.type === "commit";

/** Where to start walking, and the commits at which the requested depth cuts history. */
export function* cutAtDepth(repository: Repository, { wants, shallow = [], depth }: FetchRequest) {
  const { commits } = repository;
  const tips = yield* filter(yield* map(wants, (id) => peel(repository, id)), (id) =>
    isCommit(repository, id),
  );
  if (depth === undefined) return { tips, edge: shallow, unshallow: [] };
  const levels = new Map(tips.map((id) => [id, 1]));
  const edge = new Set<string>();
  for (const [id, level] of levels) {
    yield;
    const { parents } = commits.node(id);
    if (level === depth && parents.length > 0) edge.add(id);
    else for (const parent of parents) levels.set(parent, levels.get(parent) ?? level + 1);
  }
  const unshallow = shallow.filter((id) => levels.has(id) && !edge.has(id));
  return {
    tips: [...tips, ...unshallow.flatMap((id) => commits.node(id).parents)],
    edge: [...edge],
    unshallow,
  };
}

/** The objects to send. `known` are objects that the other side has, on which a thin pack can build. */
export async function missingObjects(repository: Repository, request: FetchRequest) {
  const { objects, commits } = repository;
  const pace = pacer();
  const { tips, edge } = await paced(cutAtDepth(repository, request));
  const shallow = await paced(filter(request.shallow ?? [], (id) => isCommit(repository, id)));
  const theirs = new Set(
    await paced(collect(commits.walk([...request.common, ...shallow], undefined, new Set(shallow)))),
  );
  const missing = new Set<string>();
  for (const id of commits.walk(tips, theirs, new Set(edge))) {
    missing.add(id);
    await pace();
  }

  const known = new Set<string>();
  async function gather(roots: ObjectLink[], into: Set<string>) {
    for (let link; (link = roots.pop());) {
      if (link.type === "commit" || known.has(link.id) || into.has(link.id)) continue;
      into.add(link.id);
      if (link.type === "blob") continue;
      const { bytes } = objects.read(link.id);
      for (const next of link.type === "tag" ? [tagTarget(bytes)] : treeLinks(parseTree(bytes)))
        roots.push(next);
      await pace();
    }
  }
  const treesOf = async (ids: Iterable<string>) =>
    (await paced(map(ids, (id): ObjectLink => ({ id: commits.node(id).tree, type: "tree" })))).toReversed();
  const parents = await paced(map(missing, (id) => commits.node(id).parents));
  const border = parents.flat().filter((id) => theirs.has(id));
  const named = request.wants.map((id): ObjectLink => ({ id, type: objects.describe(id)?.type ?? "commit" }));
  await gather(await treesOf([...border, ...shallow]), known);
  await gather([...named, ...(await treesOf(missing))], missing);
  return { missing, known };
}
