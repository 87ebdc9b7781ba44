import { CallError } from "../../base/errors.ts";
import type { Work } from "../../base/pacer.ts";
import type { JobWorkspace } from "../../jobs/plan-job.ts";
import { attemptWork } from "../../rtl/manifests/source.ts";
import { withListedFiles } from "../../sources/design-files.ts";
import {
  inputsNow,
  requestOf,
  stateHashOf,
  type StoredCheck,
  usedHashNow,
} from "../../tests/draft-checks.ts";
import { findTargets } from "../../tests/targets/find.ts";
import type { FoundTargets, Target } from "../../tests/targets/target.ts";
import { BASE, chosenSources, type ChosenSources } from "../store/chosen-files.ts";
import type { Draft } from "../store/draft.ts";

/** A draft's files or its base's, whose targets are looked for at most once. */
export class DraftSide {
  readonly #workspace: JobWorkspace;
  readonly #stateHash: string;
  #sources: ChosenSources;
  #found: FoundTargets | CallError | undefined;

  constructor(workspace: JobWorkspace, sources: ChosenSources) {
    this.#workspace = workspace;
    this.#sources = sources;
    this.#stateHash = stateHashOf(workspace, sources);
  }

  get sources(): ChosenSources {
    return this.#sources;
  }

  *found(): Work<FoundTargets | CallError> {
    if (this.#found) return this.#found;
    this.#sources = { ...this.#sources, ...(yield* withListedFiles(this.#sources)) };
    return (this.#found = yield* attemptWork(findTargets(this.#sources)));
  }

  /** None if they cannot be read. */
  *targets(): Work<Target[]> {
    const found = yield* this.found();
    return found instanceof CallError ? [] : found.targets;
  }

  /** Whether the check's job would be given the same files and settings now. */
  *holds(check: StoredCheck): Work<boolean> {
    const { stateHash, inputsHash, bundleBytes } = check;
    if (stateHash === this.#stateHash) return true;
    if (inputsHash === null) return false;
    const asked = requestOf(check);
    const target = (yield* this.targets()).find((each) => each.name === asked.target);
    if (asked.target !== undefined && !target) return false;
    const now = usedHashNow(this.#workspace, this.#sources, target, asked, bundleBytes);
    return inputsHash === (yield* attemptWork(now));
  }

  /** The files that the check's job would now compare with the base's. Throws if it cannot be planned. */
  *comparedBy(check: StoredCheck): Work<{ path: string }[]> {
    const asked = requestOf(check);
    const target = (yield* this.targets()).find((each) => each.name === asked.target);
    if (asked.target !== undefined && !target) return [];
    const { design, files } = yield* inputsNow(
      this.#workspace,
      this.#sources,
      target,
      asked,
      check.bundleBytes,
    );
    return design.against?.commit === undefined ? files : [];
  }
}

export type Sides = { own: DraftSide; base: DraftSide };

/** Undefined for a closed draft, of which only the changed files are kept. */
export function* sidesOf(workspace: JobWorkspace, { name, closedAt }: Draft): Work<Sides | undefined> {
  if (closedAt !== null) return undefined;
  return {
    own: new DraftSide(workspace, yield* chosenSources(workspace, { draft: name })),
    base: new DraftSide(workspace, yield* chosenSources(workspace, { draft: name, ref: BASE })),
  };
}
