// The Git remote as a series of short calls, so that every piece passes the whole call path.
import { z } from "zod";
import { CallError } from "../../shared/base/errors.ts";
import { filter, paced } from "../../shared/base/pacer.ts";
import { since } from "../../shared/call/guard.ts";
import { bytes, defineInternalAction } from "../../shared/edge/actions/internal.ts";
import { BRANCHES, REMOTES, TAGS } from "../../shared/git/objects/names.ts";
import { headOf } from "../../shared/git/objects/repository.ts";
import { peel } from "../../shared/git/objects/revisions.ts";
import { withDraftsAsBranches } from "../../shared/git/remote/draft-refs.ts";
import { refUpdate, updateRefs } from "../../shared/git/remote/ref-updates.ts";
import { cutAtDepth, isCommit, missingObjects } from "../../shared/git/wire/missing.ts";

const reading = { opensWith: "git.patch" };
const pushing = { opensWith: "git.commit", alsoNeeds: ["workspace.files.write"], role: "editor" } as const;
const ids = z.array(z.string());

const listing = (name: string, access: typeof reading | typeof pushing) =>
  defineInternalAction({
    name,
    ...access,
    input: {},
    output: z.object({
      refs: z.array(z.object({ name: z.string(), id: z.string(), peeled: z.string().optional() })),
      branch: z.string(),
      head: z.string().optional(),
      since,
    }),
    run(_, { workspace: { git, guard } }) {
      const refs = withDraftsAsBranches(git.refs.all())
        .filter(({ name }) => !name.startsWith(REMOTES))
        .map((ref) => {
          const peeled = ref.name.startsWith(TAGS) ? peel(git, ref.id) : ref.id;
          return peeled === ref.id ? ref : { ...ref, peeled };
        });
      return { refs, branch: BRANCHES + git.refs.branch(), head: headOf(git), since: guard.read() };
    },
  });

export const refsToFetch = listing("git.remote.list", reading);
export const refsToPush = listing("git.remote.open", pushing);

/** One round of a fetch. The last, which is `done`, also plans the pack. */
export const negotiate = defineInternalAction({
  name: "git.remote.fetch",
  ...reading,
  input: {
    since,
    wants: ids,
    haves: ids,
    shallow: ids,
    depth: z.int().optional(),
    done: z.boolean(),
    thin: z.boolean(),
  },
  output: z.object({ common: ids, shallow: ids, unshallow: ids, plan: ids }),
  async prepare({ haves, done, thin: _, ...asked }, { workspace: { git } }) {
    if (!asked.wants.every((id) => git.objects.placeOf(id)))
      throw new CallError("NOT_FOUND", "The project has no such commit. Fetch one of its branches or tags.");
    const wish = { ...asked, common: await paced(filter(haves, (id) => isCommit(git, id))) };
    return { wish, found: done ? await missingObjects(git, wish) : undefined };
  },
  *run(args, { workspace: { git, guard } }, { wish, found }) {
    guard.checkUnchanged(args.since);
    const { edge, unshallow } = yield* cutAtDepth(git, wish);
    const plan = found ? yield* git.objects.planPack(found.missing, args.thin ? found.known : undefined) : [];
    return { common: wish.common, shallow: edge, unshallow, plan };
  },
});

export const nextEntries = defineInternalAction({
  name: "git.remote.fetch.next",
  ...reading,
  input: { since, plan: ids },
  output: z.object({ bytes, count: z.int() }),
  *run(args, { workspace: { git, guard } }) {
    guard.checkUnchanged(args.since);
    return yield* git.objects.packEntries(args.plan);
  },
});

export const uploadPiece = defineInternalAction({
  name: "git.remote.upload",
  ...pushing,
  input: { since, pack: z.int().optional(), piece: bytes },
  output: z.object({ pack: z.int() }),
  run(args, { workspace: { git, guard }, quota }) {
    guard.checkUnchanged(args.since);
    return { pack: git.receive(args.pack, args.piece, quota) };
  },
});

export const discardUpload = defineInternalAction({
  name: "git.remote.discard",
  ...pushing,
  input: { since, pack: z.int() },
  output: z.object({}),
  run({ pack }, { workspace: { git } }) {
    git.packs.discard(pack);
    return {};
  },
});

export const finishPush = defineInternalAction({
  name: "git.remote.push",
  ...pushing,
  effect: "destructive",
  reviewAdvice: "Nothing was taken. Send your files to a draft with: bondpad push --draft NAME",
  input: { since, pack: z.int().optional(), updates: z.array(refUpdate), keepChanges: z.boolean() },
  output: z.object({}),
  prepare: async ({ pack }, { workspace: { git } }) => (pack === undefined ? undefined : git.examine(pack)),
  *run(args, { workspace: { git, guard }, quota }, intake) {
    guard.checkUnchanged(args.since);
    function* take() {
      if (intake) yield* intake.publish();
      yield* updateRefs(git, args.updates, quota, args.keepChanges);
    }
    yield* git.limiting(quota, take());
    return {};
  },
});

export const remoteActions = [
  refsToFetch,
  refsToPush,
  negotiate,
  nextEntries,
  uploadPiece,
  discardUpload,
  finishPush,
];
