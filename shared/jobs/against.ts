// A job that compares gets a second design, chosen from the files at `against` as the first is from its own.
import { CallError } from "../base/errors.ts";
import type { Work } from "../base/pacer.ts";
import { clip } from "../base/text.ts";
import {
  BASE,
  type ChosenSources,
  chosenFiles,
  chosenSources,
  comparedWith,
  type WithDrafts,
} from "../drafts/store/chosen-files.ts";
import type { FileEntry, Files } from "../files/files.ts";
import type { Sources } from "../sources/design-files.ts";
import { jobKind } from "./kinds/index.ts";
import { AGAINST_FOLDER, type Design, type Skip } from "./protocol/plan.ts";
import { skipping } from "./protocol/skipped.ts";
import { skippedPointers } from "./selection/lfs-pointers.ts";
import { type SelectionRequest, selectSources } from "./selection/select.ts";

interface OtherSide {
  against?: Design["against"];
  /** Their paths begin with `AGAINST_FOLDER`. */
  files: FileEntry[];
  spare: FileEntry[];
  skipped: Skip[];
  refusal?: string;
}

const NONE: OtherSide = { files: [], spare: [], skipped: [] };

/** `request.top` is the first design's. Both are chosen with the same settings. */
export function* selectAgainst(
  workspace: WithDrafts & Sources,
  own: ChosenSources,
  request: SelectionRequest & { against?: string },
): Work<OtherSide> {
  const { options = [], defaultAgainst, comparesLines } = jobKind(request.operation);
  const ref = request.against ?? (own.draft ? undefined : defaultAgainst);
  const choice = options.includes("against") && !comparesLines && comparedWith(own.draft?.name, ref);
  if (!choice) return NONE;
  const name = ref ?? BASE;
  const place = choice.draft === undefined ? clip(name) : "the draft's base";
  try {
    const sources = { ...(yield* chosenSources(workspace, choice)), settings: own.settings };
    const { design, files, spare, refusal } = yield* selectSources(sources, request);
    const skipped = [...design.skipped, ...(yield* skippedPointers(sources.files, files))];
    return {
      against: { name: place, commit: sources.commit, design: { ...design, skipped: [] } },
      files: files.map(inFolder),
      spare: spare.map(inFolder),
      skipped,
      ...(refusal !== undefined && { refusal: `At ${place}: ${refusal}` }),
    };
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
    // In a draft, a job that can do without the comparison makes it unasked.
    if (ref === undefined && defaultAgainst === undefined)
      return { ...NONE, skipped: [skipping("the comparison with the draft's base", error.message)] };
    const { code, details } = error.failure;
    throw new CallError(code, `Cannot compare with ${place}. ${error.message}`, details);
  }
}

const inFolder = (file: FileEntry): FileEntry => ({ ...file, path: AGAINST_FOLDER + file.path });

/** What only the other side left out, under that side's name. */
export function skippedAgainst({ against, skipped }: OtherSide, own: Skip[]): Skip[] {
  const isShared = (skip: Skip) => own.some(({ what, why }) => what === skip.what && why === skip.why);
  if (!against) return skipped;
  return skipped.flatMap((skip) =>
    isShared(skip) ? [] : skipping(`${skip.what} at ${against.name}`, skip.why),
  );
}

/** The file behind each path of a job's bundle, on either side. */
export function bundleFiles(workspace: WithDrafts, own: ChosenSources, { against }: Design) {
  const choice =
    against?.commit === undefined ? { draft: own.draft?.name, ref: BASE } : { ref: against.commit };
  const other = against && chosenFiles(workspace, choice).files;
  return (path: string): { files: Files; path: string } =>
    other && path.startsWith(AGAINST_FOLDER)
      ? { files: other, path: path.slice(AGAINST_FOLDER.length) }
      : { files: own.files, path };
}
export type BundleFiles = ReturnType<typeof bundleFiles>;
