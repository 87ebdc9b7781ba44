// A job as `waves.compare` and `waves.trace` need it.
import { sourceText } from "../sources/source-text.ts";
import type { Recorded } from "../waves/causes/run.ts";
import type { Waveform } from "../waves/waveform.ts";
import type { JobSources } from "./jobs.ts";
import { logicOfJob } from "./logic.ts";

export function recordedBy(engine: string, waveform: Waveform, kept: JobSources | undefined): Recorded {
  return {
    waveform,
    isTwoState: engine === "verilator",
    sources: kept && {
      files: kept.files,
      text(path) {
        const file = kept.files.get(path);
        return file && sourceText(kept.bytes(file));
      },
      design: (tops) => logicOfJob(kept, tops, engine),
    },
  };
}
