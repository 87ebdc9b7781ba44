import { CallError } from "../../base/errors.ts";
import type { ResultOf, Work } from "../../base/pacer.ts";
import { clip, formatCount, nearestName } from "../../base/text.ts";
import type { ModuleGraph } from "../../rtl/hierarchy.ts";
import type { RtlSettings } from "../../rtl/settings.ts";
import { isTestbenchName } from "../../rtl/testbenches.ts";
import {
  defaultTop,
  type FileChoice,
  isDesignFile,
  isListed,
  listedTops,
  moduleNotFound,
  readDesign,
} from "../../sources/design.ts";
import type { Sources } from "../../sources/design-files.ts";
import { firstOf } from "../../sources/gaps.ts";
import { MAX_PARTS } from "../../sources/includes.ts";
import type { Surveyed } from "../../sources/survey.ts";
import { chooseTestbench, narrowed, testbenchesOf } from "../../sources/testbench.ts";
import { NOT_READ, Vhdl } from "../../sources/vhdl.ts";
import type { Skip } from "../protocol/plan.ts";
import { skipping } from "../protocol/skipped.ts";
import { selectionTooComplex, type SourceIndex } from "./source-index.ts";

export interface Top {
  name: string;
  skipped: Skip[];
  /** Why no job can run until the request says more. */
  refusal?: string;
}

export interface TopRequest {
  simulates: boolean;
  top?: string;
  /** Whether the request's `paths` cover a path. */
  isPreferred: (path: string) => boolean;
}

const MAX_LISTED = 20;

/** Decides which module a job starts from. */
export class TopChoice {
  readonly #index: SourceIndex;
  readonly #rtl: RtlSettings;
  readonly #choice: FileChoice;
  readonly #request: TopRequest;
  readonly #sources: Sources;
  readonly #vhdl: Vhdl;
  /** The design as read with testbenches and without. A named top seldom needs either. */
  readonly #readings = new Map<boolean, ResultOf<typeof readDesign>>();

  constructor(
    index: SourceIndex,
    rtl: RtlSettings,
    choice: FileChoice,
    request: TopRequest,
    sources: Sources,
  ) {
    this.#index = index;
    this.#rtl = rtl;
    this.#choice = choice;
    this.#request = request;
    this.#sources = sources;
    this.#vhdl = new Vhdl(sources.files, rtl, this.#choice);
  }

  *top(): Work<Top> {
    const { simulates } = this.#request;
    const named = yield* this.#named(simulates);
    const { name, others } = named ?? (simulates ? yield* this.#onlyTestbench() : yield* this.#root());
    const { skipped, refusal } = simulates || isTestbenchName(name) ? this.#namesakes(name) : { skipped: [] };
    return {
      name,
      skipped: [
        ...otherRoots(name, others),
        ...(yield* this.#vhdlFor(name, named !== undefined)),
        ...skipped,
      ],
      ...(refusal && { refusal }),
    };
  }

  *#read(includeTestbenches: boolean) {
    const request = { includeTestbenches, isPreferred: this.#request.isPreferred };
    const reading =
      this.#readings.get(includeTestbenches) ??
      (yield* readDesign(this.#sources, this.#index.files, this.#choice, request));
    this.#readings.set(includeTestbenches, reading);
    this.#vhdl.add(reading.survey.includes.vhdl());
    return reading;
  }

  /** Refuses a design that is too large to read whole, since the root of a part would be a guess. */
  *#readWhole(includeTestbenches: boolean) {
    const reading = yield* this.#read(includeTestbenches);
    if (reading.survey.includes.isComplete) return reading;
    throw selectionTooComplex(`${formatCount(MAX_PARTS)} instances, ports and macros with no top named`);
  }

  /** The top that the request, the settings or the file list names. */
  *#named(simulates: boolean): Work<{ name: string; others: string[] } | undefined> {
    const setting = simulates ? "testbench" : "top";
    const { top } = this.#request;
    if (top !== undefined) return { name: yield* this.#declared(top), others: [] };
    const set = this.#rtl[setting];
    if (set !== undefined)
      return { name: yield* this.#declared(set, `the setting rtl.${setting}`), others: [] };

    const tops = yield* listedTops(this.#index.files, this.#choice, this.#sources, simulates);
    const leads = simulates && tops.length > 1;
    const name = leads
      ? yield* chooseTestbench(this.#sources, (yield* this.#read(true)).design, tops)
      : tops[0];
    if (name === undefined) return undefined;
    // A simulation takes the list's further tops too.
    return { name: yield* this.#declared(name, "rtl.fileList"), others: simulates ? [] : tops.slice(1) };
  }

  *#declared(name: string, namedBy?: string): Work<string> {
    if (this.#index.declaring(name).length > 0) return name;
    const { design } = yield* this.#read(true);
    const rtl = this.#rtl;
    const nearest = nearestName(
      clip(name),
      design.modules().map((module) => module.name),
    );
    const advice = design.find(name)
      ? [`Only an include declares it. Add ${clip(design.find(name)?.path ?? "", 200)} to rtl.sources.`]
      : [
          nearest && `Did you mean ${nearest}?`,
          (rtl.sources ?? rtl.exclude ?? rtl.fileList) && "Check rtl.sources, rtl.exclude and rtl.fileList.",
        ];
    throw moduleNotFound(name, namedBy, this.#vhdl, advice, nearest);
  }

  /** The root that `sources.hierarchy` shows, with testbenches if the project has nothing else. */
  *#root(): Work<{ name: string; others: string[] }> {
    const design = defaultTop((yield* this.#readWhole(false)).design);
    const { root, others } = design.root ? design : defaultTop((yield* this.#readWhole(true)).design);
    if (root) return { name: root.name, others: others.map(({ name }) => name) };
    throw new CallError(
      "NOT_FOUND",
      `The design's .sv and .v files declare no module. ${this.#vhdlNote()}Add one, give top, or check the rtl settings.`,
    );
  }

  *#onlyTestbench(): Work<{ name: string; others: string[] }> {
    const { design, survey } = yield* this.#readWhole(true);
    const names = (yield* testbenchesOf(this.#sources, design, survey, this.#choice)).map(({ name }) => name);
    const [only] = names;
    if (only !== undefined && names.length === 1) {
      // The listed roots are simulated beside it.
      const others = design.roots(true).filter((root) => root.name !== only && !isListed(root, this.#choice));
      return { name: only, others: others.map(({ name }) => name) };
    }
    const candidates = names.slice(0, MAX_LISTED);
    const found =
      only === undefined
        ? `No testbench was found. ${this.#vhdlNote()}`
        : `The project has ${names.length} testbenches: ${candidates.join(", ")}${names.length > MAX_LISTED ? ", …" : ""}. `;
    throw new CallError("INVALID_ARGUMENT", `${found}Name one with top, or in the setting rtl.testbench.`, {
      candidates,
    });
  }

  /** Testbenches often share a name, and the verdict of the wrong one would look right. */
  #namesakes(name: string): Pick<Top, "skipped" | "refusal"> {
    const { precedence } = this.#choice;
    const preferred = narrowed(this.#index.declaring(name), ({ path }) => this.#request.isPreferred(path));
    const best = preferred.reduce((least, { path }) => Math.min(least, precedence(path, name)), Infinity);
    const files = narrowed(
      preferred.filter(({ path }) => precedence(path, name) === best),
      ({ path }) => isDesignFile(path, this.#choice, true),
    );
    if (files.length < 2) return { skipped: [] };
    const paths = files.slice(0, MAX_LISTED).map(({ path }) => clip(path, 200));
    const listed = `${paths.join(", ")}${files.length > MAX_LISTED ? ", …" : ""}`;
    const advice = "Choose one with paths, rtl.fileList or rtl.exclude.";
    if (files.some(({ version }) => version !== files[0]?.version))
      return {
        skipped: [],
        refusal: `${files.length} different files declare ${clip(name)}: ${listed}. ${advice}`,
      };
    const why = `Only one of the copies is used, with the files nearest to it. ${advice} They are ${listed}`;
    return { skipped: [skipping(`other copies of ${clip(name)}`, why)] };
  }

  /** The entities under the top, and where no top was named, all that might have been one. */
  *#vhdlFor(top: string, isNamed: boolean): Work<Skip[]> {
    if (!this.#vhdl.exists) return [];
    const entities = this.#vhdl.among(missingUnder((yield* this.#read(true)).design, top));
    const used = new Set(entities.map(({ path }) => path));
    const rest = isNamed ? [] : this.#vhdl.chosen.filter((path) => !used.has(path));
    const [names, paths] = [firstOf(entities.map(({ name }) => name)), firstOf([...used])];
    return [
      used.size > 0 &&
        skipping(
          `VHDL entities: ${names}`,
          `${NOT_READ}, so what ${clip(top)} instantiates of ${paths} is missing.`,
        ),
      rest.length > 0 &&
        skipping(
          `VHDL files: ${firstOf(rest)}`,
          `${NOT_READ}, so no design or testbench in them is checked.`,
        ),
    ].filter((skip) => skip !== false);
  }

  #vhdlNote(): string {
    const { chosen } = this.#vhdl;
    return chosen.length > 0 ? `${NOT_READ}: ${firstOf(chosen)}. ` : "";
  }
}

const missingUnder = (design: ModuleGraph<Surveyed>, top: string) =>
  design.missingIn(design.reach(design.namesakes(top)));

function otherRoots(top: string, others: string[]): Skip[] {
  if (others.length === 0) return [];
  const why = `No top was given, so ${clip(top)} was taken. Give top to run another: ${others.slice(0, 300).join(", ")}`;
  return [skipping(`other roots: ${firstOf(others)}`, why)];
}
