// Sends a history in packs that a project takes, older commits first.
import { BRANCHES } from "../../shared/git/objects/names.ts";
import { MAX_PACK_BYTES, MAX_PACK_OBJECTS, MAX_UNPACKED_BYTES } from "../../shared/git/wire/pack.ts";
import { errorMessage } from "../base/errors.ts";
import type { Remote } from "./remote.ts";
import type { Borrower } from "./scratch-repository.ts";

/** The share of each limit that a step aims for. A pack can outgrow what its objects take on disk. */
const AIM = 0.5;

export type Weight = Awaited<ReturnType<typeof weigh>>;

/** What `commit` needs that the commits in `held` do not bring. */
export async function weigh(git: Borrower, commit: string, held: string[]) {
  const listing = ["rev-list", "--objects", "--missing=print", "--stdin"];
  const listed = await git.lines(listing, [commit, ...held.map((id) => `^${id}`)]);
  const present = listed.filter((line) => !line.startsWith("?"));
  const format = "--batch-check=%(objecttype) %(objectsize) %(objectsize:disk) %(rest)";
  const weight = { commits: 0, packed: 0, unpacked: 0, largest: { size: 0, path: "" } };
  for (const line of await git.lines(["cat-file", "--buffer", format], present)) {
    const [type, size, packed, ...path] = line.split(" ");
    weight.commits += Number(type === "commit");
    weight.packed += Number(packed);
    weight.unpacked += Number(size);
    if (Number(size) > weight.largest.size) weight.largest = { size: Number(size), path: path.join(" ") };
  }
  return { ...weight, objects: present.length, missing: listed.length - present.length };
}

const fits = ({ objects, packed, unpacked }: Weight): boolean =>
  Math.max(objects / MAX_PACK_OBJECTS, packed / MAX_PACK_BYTES, unpacked / MAX_UNPACKED_BYTES) <= AIM;

export class Steps {
  readonly #git: Borrower;
  readonly #remote: Remote;
  readonly #held: string[];
  readonly #onSent: (commits: number) => void;

  /** `held` are commits that the project has. */
  constructor(git: Borrower, remote: Remote, held: string[], onSent: (commits: number) => void) {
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
    // Each stop descends from the last, so every step is a fast-forward.
    const stops: string[] = [];
    for (let id: string | undefined = commit; id; id = parents.get(id)?.find((each) => parents.has(each)))
      stops.push(id);
    await this.#sendAlong(ref, stops.toReversed(), parents);
  }

  async #sendAlong(ref: string, stops: string[], parents: Map<string, string[]>): Promise<void> {
    const last = stops.at(-1);
    if (!last) return;
    const weight = await weigh(this.#git, last, this.#held);
    const indivisible = stops.length === 1 && weight.commits <= 1;
    if (indivisible) return this.#push(ref, last, weight);
    try {
      if (fits(weight)) return await this.#push(ref, last, weight);
    } catch (error) {
      if (!errorMessage(error).startsWith("REQUEST_TOO_LARGE")) throw error;
    }
    if (stops.length === 1) return this.#sendMerge(ref, last, parents.get(last) ?? []);
    await this.#sendAlong(ref, stops.slice(0, stops.length >> 1), parents);
    await this.#sendAlong(ref, stops.slice(stops.length >> 1), parents);
  }

  /** What a merge brings is no fast-forward of the branch, so it travels on a branch of its own. */
  async #sendMerge(ref: string, merge: string, parents: string[]): Promise<void> {
    const sides = parents.filter((id) => !this.#held.includes(id));
    const carrier = (id: string) => `${BRANCHES}bondpad-upload-${id}`;
    const { ids } = await this.#remote.refs();
    for (const id of sides) await this.send(carrier(id), id, ids.get(carrier(id)));
    await this.#push(ref, merge, await weigh(this.#git, merge, this.#held));
    const used = parents.map(carrier).filter((name) => ids.has(name) || sides.map(carrier).includes(name));
    if (used.length > 0) await this.#remote.push(used.map((name) => `:${name}`));
  }

  async #push(ref: string, commit: string, { commits }: Weight): Promise<void> {
    await this.#remote.push([`${commit}:${ref}`]);
    this.#held.push(commit);
    this.#onSent(commits);
  }
}
