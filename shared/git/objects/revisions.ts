import { CallError } from "../../base/errors.ts";
import { clip, nearestName } from "../../base/text.ts";
import { tagTarget } from "./formats.ts";
import { BRANCHES, isObjectId, REMOTES, TAGS } from "./names.ts";
import { headOf, type Repository } from "./repository.ts";

const KINDS = [
  { type: "branch", prefix: BRANCHES },
  { type: "tag", prefix: TAGS },
  { type: "remote", prefix: REMOTES },
] as const;

/** Follows annotated tags to what they name. */
export function peel({ objects }: Repository, id: string): string {
  let target = id;
  while (objects.describe(target)?.type === "tag") target = tagTarget(objects.read(target).bytes).id;
  return target;
}

/** Branches, remote branches and tags, by the names that people use. */
export function listRefs(repository: Repository) {
  return repository.refs.all().flatMap(({ name, id }) => {
    const kind = KINDS.find(({ prefix }) => name.startsWith(prefix));
    if (!kind) return [];
    const commit = kind.type === "tag" ? peel(repository, id) : id;
    return { name: name.slice(kind.prefix.length), type: kind.type, commit };
  });
}

/** The commit that a name or a hash stands for, after any `~n` and `^n`. */
export function resolve(repository: Repository, revision: string): string {
  const [, name = "", suffixes = ""] = /^([^~^]*)((?:[~^]\d*)*)$/.exec(revision) ?? [];
  let commit = named(repository, name);
  if (commit === undefined) throw unknownRevision(repository, name || revision);
  for (const [, mark, digits] of suffixes.matchAll(/([~^])(\d*)/g)) {
    const count = digits ? Number(digits) : 1;
    const [times, parent] = mark === "~" ? [count, 0] : [Math.min(count, 1), count - 1];
    for (let taken = 0; taken < times; taken++) {
      commit = repository.commits.node(commit).parents[parent];
      if (commit === undefined)
        throw new CallError(
          "NOT_FOUND",
          `${clip(revision)} has no such parent. git.history shows the commits.`,
        );
    }
  }
  return commit;
}

function named(repository: Repository, name: string): string | undefined {
  if (name === "HEAD") return headOf(repository);
  const fullNames = [
    ...KINDS.map(({ prefix }) => prefix + name),
    ...(name.startsWith("refs/") ? [name] : []),
  ];
  const id = isObjectId(name.toLowerCase())
    ? name.toLowerCase()
    : fullNames.map((each) => repository.refs.get(each)).find(Boolean);
  const commit = id && peel(repository, id);
  return commit && repository.objects.describe(commit)?.type === "commit" ? commit : undefined;
}

function unknownRevision(repository: Repository, name: string): CallError {
  const known = listRefs(repository).map((ref) => ref.name);
  let advice = `Did you mean ${nearestName(name, known)}? git.refs lists the names.`;
  if (/^[0-9a-f]{7,}$/i.test(name)) advice = "Give all 40 digits of a hash from git.history.";
  if (known.length === 0) advice = "This repository has no commits yet. Make one with git.commit.";
  return new CallError("NOT_FOUND", `There is no branch, tag or commit ${clip(name)}. ${advice}`);
}
