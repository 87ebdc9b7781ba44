// The packs that go to a provider and come from it. The NDA guard is checked for each piece.
import { CallError } from "../../base/errors.ts";
import { paced } from "../../base/pacer.ts";
import { ProviderError } from "../../providers/failures.ts";
import type { RemoteAccess } from "../../providers/remote-access.ts";
import type { Quota } from "../../storage/quota.ts";
import type { IncomingPack } from "../store/incoming-pack.ts";
import { PACK_PIECE_BYTES } from "../store/packs.ts";
import type { StoredRepository } from "../store/repository.ts";
import { isCommit, missingObjects } from "../wire/missing.ts";
import { asPack, inPieces } from "../wire/pack.ts";
import type { RemoteClient } from "./client.ts";

const MAX_HAVES = 500;

export interface Exchange {
  access: RemoteAccess;
  remote: RemoteClient;
  /** Throws once the project has been protected or reset. */
  checkGuard(): void;
  /** Throws once the caller may no longer push, or the project's source has changed. */
  checkAccess(): Promise<void>;
}

/** Fetches a commit, which stays hidden until its pack is published. The provider probably has the `likely` ones. */
export async function receiveCommit(
  exchange: Exchange,
  git: StoredRepository,
  quota: Quota,
  commit: string,
  likely: string[],
): Promise<IncomingPack> {
  const { access, remote } = exchange;
  const tips = git.refs
    .all()
    .map(({ id }) => id)
    .filter((id) => isCommit(git, id));
  const haves = git.commits
    .walk([...likely, ...tips])
    .take(MAX_HAVES)
    .toArray();
  exchange.checkGuard();
  let pack: number | undefined;
  try {
    for await (const piece of inPieces(remote.fetch(commit, haves), PACK_PIECE_BYTES)) {
      exchange.checkGuard();
      pack = git.receive(pack, piece, quota);
    }
    if (pack === undefined) throw new ProviderError(access.provider, "malformed_reply");
    return await git.examine(pack);
  } catch (error) {
    if (pack !== undefined) git.packs.discard(pack);
    // The caller's arguments are not at fault for a pack that is damaged.
    if (!(error instanceof CallError) || error.failure.code !== "INVALID_ARGUMENT") throw error;
    throw new ProviderError(access.provider, "damaged_pack");
  }
}

/** The pack that brings a commit to a provider that has these branches. */
export async function packFor(
  exchange: Exchange,
  git: StoredRepository,
  commit: string,
  branches: Map<string, string>,
) {
  const common = [...branches.values()].filter((id) => isCommit(git, id));
  const { missing } = await missingObjects(git, { wants: [commit], common });
  const plan = await paced(git.objects.planPack(missing));
  async function* entries() {
    for (let sent = 0; sent < plan.length;) {
      exchange.checkGuard();
      const { bytes, count } = await paced(git.objects.packEntries(plan.slice(sent, sent + 5000)));
      exchange.checkGuard();
      sent += count;
      yield bytes;
    }
  }
  return asPack(plan.length, entries());
}
