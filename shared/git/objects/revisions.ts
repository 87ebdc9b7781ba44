import { CallError } from "../../base/errors.ts";
import { clip, listSome, nearestName } from "../../base/text.ts";
import { tagTarget } from "./formats.ts";
import { BRANCHES, DRAFT_REFS, isObjectId, REMOTES, TAGS } from "./names.ts";
import { headOf, type Repository } from "./repository.ts";

const KINDS = [
  { type: "branch", prefix: BRANCHES },
  { type: "tag", prefix: TAGS },
  { type: "remote", prefix: REMOTES },
] as const;

/** As in Git, a short hash has at least four digits, and a ref of the same name wins. */
const SHORT_HASH = /^[0-9a-f]{4,39}$/i;
const MAX_CANDIDATES = 10;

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
    ...(`refs/${name}`.startsWith(DRAFT_REFS) ? [`refs/${name}`] : []),
  ];
  const id = isObjectId(name.toLowerCase())
    ? name.toLowerCase()
    : fullNames.map((each) => repository.refs.get(each)).find(Boolean);
  return id ? commitAt(repository, id) : abbreviated(repository, name);
}

function commitAt(repository: Repository, id: string): string | undefined {
  const commit = peel(repository, id);
  return repository.objects.describe(commit)?.type === "commit" ? commit : undefined;
}

/** The one commit that a short hash stands for. A file or a folder whose hash starts alike is no rival. */
function abbreviated(repository: Repository, name: string): string | undefined {
  if (!SHORT_HASH.test(name)) return undefined;
  const ids = repository.objects.startingWith(name.toLowerCase());
  const commits = [...new Set(ids.flatMap((id) => commitAt(repository, id) ?? []))].sort();
  if (commits.length <= 1) return commits[0];
  const message = `${name} is the start of ${commits.length} commits' hashes. Give more of its digits.`;
  throw new CallError("INVALID_ARGUMENT", message, { candidates: commits.slice(0, MAX_CANDIDATES) });
}

function unknownRevision(repository: Repository, name: string): CallError {
  const known = listRefs(repository).map((ref) => ref.name);
  let advice = `Did you mean ${nearestName(name, known)}? The names are ${listSome(known, 10, 80)}.`;
  if (/^[0-9a-f]{7,}$/i.test(name)) advice = "git.history lists the commits.";
  else if (/^[0-9a-f]{1,3}$/i.test(name)) advice += " A hash needs at least four digits.";
  if (known.length === 0) advice = "This repository has no commits yet, so there are only its files.";
  return new CallError("NOT_FOUND", `There is no branch, tag or commit ${clip(name)}. ${advice}`);
}
