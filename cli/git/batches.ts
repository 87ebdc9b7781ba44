// Sends a history in packs that a project takes, older commits first.
import { BRANCHES } from "../../shared/git/objects/names.ts";
import { MAX_PACK_BYTES, MAX_PACK_OBJECTS, MAX_UNPACKED_BYTES } from "../../shared/git/wire/pack.ts";
import { errorMessage } from "../base/errors.ts";
import type { Remote } from "./remote.ts";
import type { ScratchRepository } from "./scratch-repository.ts";

/** The share of each limit that a batch aims for. A pack can outgrow what its objects take on disk. */
const TARGET_SHARE = 0.5;

export type HistorySize = Awaited<ReturnType<typeof measure>>;

/** Measures the objects that `commit` reaches and the commits in `held` do not. */
export async function measure(git: ScratchRepository, commit: string, held: string[]) {
  const listing = ["rev-list", "--objects", "--missing=print", "--stdin"];
  const listed = await git.lines(listing, [commit, ...held.map((id) => `^${id}`)]);
  const present = listed.filter((line) => !line.startsWith("?"));
  const format = "--batch-check=%(objecttype) %(objectsize) %(objectsize:disk) %(rest)";
  const size = { commits: 0, packed: 0, unpacked: 0, largest: { size: 0, path: "" } };
  for (const line of await git.lines(["cat-file", "--buffer", format], present)) {
    const [type, bytes, packed, ...path] = line.split(" ");
    size.commits += Number(type === "commit");
    size.packed += Number(packed);
    size.unpacked += Number(bytes);
    if (Number(bytes) > size.largest.size) size.largest = { size: Number(bytes), path: path.join(" ") };
  }
  return { ...size, objects: present.length, missing: listed.length - present.length };
}

const fits = ({ objects, packed, unpacked }: HistorySize): boolean =>
  Math.max(objects / MAX_PACK_OBJECTS, packed / MAX_PACK_BYTES, unpacked / MAX_UNPACKED_BYTES) <=
  TARGET_SHARE;

export class BatchSender {
  readonly #git: ScratchRepository;
  readonly #remote: Remote;
  readonly #held: string[];
  readonly #onSent: (commits: number) => void;

  /** `held` are commits that the project has. */
  constructor(git: ScratchRepository, remote: Remote, held: string[], onSent: (commits: number) => void) {
    this.#git = git;
    this.#remote = remote;
    this.#held = [...held];
    this.#onSent = onSent;
  }

  /** Moves a branch forward to `commit`, from its ancestor `from` or from nothing. */
  async send(ref: string, commit: string, from?: string): Promise<void> {
    const beyond = from ? ["--ancestry-path", `^${from}`] : [];
    const lines = await this.#git.lines(["rev-list", "--parents", commit, ...beyond]);
    const parents = new Map(lines.map((line) => [line.slice(0, 40), line.split(" ").slice(1)]));
    // Each tip descends from the one before, so every batch is a fast-forward.
    const tips: string[] = [];
    for (let id: string | undefined = commit; id; id = parents.get(id)?.find((each) => parents.has(each)))
      tips.push(id);
    await this.#sendAlong(ref, tips.toReversed(), parents);
  }

  async #sendAlong(ref: string, tips: string[], parents: Map<string, string[]>): Promise<void> {
    const last = tips.at(-1);
    if (!last) return;
    const size = await measure(this.#git, last, this.#held);
    const indivisible = tips.length === 1 && size.commits <= 1;
    if (indivisible) return this.#push(ref, last, size);
    try {
      if (fits(size)) return await this.#push(ref, last, size);
    } catch (error) {
      if (!errorMessage(error).startsWith("REQUEST_TOO_LARGE")) throw error;
    }
    if (tips.length === 1) return this.#sendMerge(ref, last, parents.get(last) ?? []);
    await this.#sendAlong(ref, tips.slice(0, tips.length >> 1), parents);
    await this.#sendAlong(ref, tips.slice(tips.length >> 1), parents);
  }

  /** A merge's other parents are no fast-forward of the branch, so each is sent on a temporary branch. */
  async #sendMerge(ref: string, merge: string, parents: string[]): Promise<void> {
    const sides = parents.filter((id) => !this.#held.includes(id));
    const uploadBranch = (id: string) => `${BRANCHES}bondpad-upload-${id}`;
    const { ids } = await this.#remote.refs();
    for (const id of sides) await this.send(uploadBranch(id), id, ids.get(uploadBranch(id)));
    await this.#push(ref, merge, await measure(this.#git, merge, this.#held));
    const used = parents
      .map(uploadBranch)
      .filter((name) => ids.has(name) || sides.map(uploadBranch).includes(name));
    if (used.length > 0) await this.#remote.push(used.map((name) => `:${name}`));
  }

  async #push(ref: string, commit: string, { commits }: HistorySize): Promise<void> {
    await this.#remote.push([`${commit}:${ref}`]);
    this.#held.push(commit);
    this.#onSent(commits);
  }
}
