// The readers that can pause, for tests that call them directly.
import { complete, type Work } from "../../shared/base/pacer.ts";
import { selectSources as selecting } from "../../shared/jobs/selection/select.ts";
import { wholeHierarchy as drawing } from "../../shared/sources/hierarchy.ts";
import { outlinePage as outlining } from "../../shared/sources/outline.ts";
import { waveformOf } from "../../shared/waves/waveform-of.ts";
import { readWaveform as reading } from "../../shared/waves/waveform-page.ts";

const atOnce =
  <Args extends unknown[], Result>(start: (...args: Args) => Work<Result>) =>
  (...args: Args) =>
    complete(start(...args));

export const selectSources = atOnce(selecting);
export const readWaveform = (vcd, request, cursor, wasCut = false) =>
  complete(reading(complete(waveformOf(vcd, wasCut)), request, cursor));
export const wholeHierarchy = atOnce(drawing);
export const outlinePage = atOnce(outlining);
