// What a target takes from the file list that its manifest gives.
import type { Work } from "../../base/pacer.ts";
import { listSome } from "../../base/text.ts";
import type { FileList, Omission } from "../../rtl/file-list.ts";
import { isCorePath } from "../../rtl/manifests/source.ts";
import type { Unit } from "../../rtl/outline.ts";
import type { RtlSettings } from "../../rtl/settings.ts";
import { hasSource, type Sources } from "../../sources/design-files.ts";
import { isListableFile } from "../../sources/source-text.ts";
import type { Target } from "./target.ts";

/** A manifest says what is compiled and how. The project's settings still say how a result is judged. */
export function judgingSettings({ settings }: Sources): RtlSettings {
  const { variables, blackboxes, passPattern, failPattern, passOn, pathDelays } = settings.rtl();
  const shared = { variables, blackboxes, passPattern, failPattern, passOn, pathDelays };
  return Object.fromEntries(Object.entries(shared).filter(([, value]) => value !== undefined));
}

/** Stands for the tests of a manifest, or of one of its targets, that cannot be read. */
export const brokenTarget = (name: string, path: string, mistake: string): Target => ({
  name,
  operation: "simulate",
  origin: isCorePath(path) ? "fusesoc" : "bender",
  top: null,
  path,
  rtl: { fileList: path },
  needs: [],
  lacks: [`a manifest that can be read (${mistake.replace(/\.$/, "")})`],
});

export function gapsOf({ omissions, missing }: FileList): Pick<Target, "needs" | "lacks"> {
  const ofKind = (...kinds: Omission["kind"][]) =>
    omissions.filter(({ kind }) => kinds.includes(kind)).map(({ what }) => what);
  const [needs, lacks] = [ofKind("elsewhere", "harness"), ofKind("absent")];
  if (missing.length > 0) {
    const files = listSome(missing, 3, 200);
    if (ofKind("script").length > 0) needs.push(`${files}, which ${ofKind("script")[0]} may make`);
    else lacks.push(`${files}, which its manifest lists`);
  }
  return { needs: fewOf(needs), lacks: fewOf(lacks) };
}

const MAX_GAPS = 5;

const fewOf = (gaps: string[]): string[] =>
  gaps.length > MAX_GAPS + 1 ? [...gaps.slice(0, MAX_GAPS), `${gaps.length - MAX_GAPS} more`] : gaps;

type ListedUnit = Unit & { path: string };

/** What some listed files declare. */
export function* unitsIn({ files, outlines }: Sources, paths: string[]): Work<ListedUnit[]> {
  const units = [];
  for (const path of paths) {
    const file = isListableFile(path) ? files.find(path) : undefined;
    for (const unit of file && hasSource(file) ? outlines.of(file).units : []) units.push({ ...unit, path });
    yield;
  }
  return units;
}

/**
 * Only a vendor's simulator brings UVM along. A design often includes its macros under an `ifdef,
 * so only the testbench counts.
 */
export function uvmNeeds({ files, outlines }: Sources, units: ListedUnit[], top: string | null): string[] {
  if (units.some(({ name }) => name === "uvm_pkg")) return [];
  const includes = units
    .filter(({ name }) => name === top)
    .flatMap(({ path }) => files.find(path) ?? [])
    .flatMap((file) => outlines.of(file).includes);
  return includes.some(({ name }) => name.endsWith("uvm_macros.svh")) ? ["a simulator with UVM"] : [];
}
