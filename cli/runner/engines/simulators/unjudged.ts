import { clip } from "../../../../shared/base/text.ts";
import type { Skip } from "../../../../shared/jobs/protocol/plan.ts";
import { skipping, someOf } from "../../../../shared/jobs/protocol/skipped.ts";
import { count } from "../../../base/terminal.ts";
import type { Transcript } from "./transcript.ts";

/** `rtl.passOn` takes silence for a pass. This lists the output that was not judged, and may yet report a failure. */
export function unjudgedOutput({ warnings, files: { written } }: Transcript): Skip[] {
  return [
    warnings !== undefined &&
      skipping(
        `the simulation's ${count(warnings.count, "warning")}`,
        `rtl.passOn does not take a warning for a failure; rtl.failPattern can. The first is "${clip(warnings.first.trim(), 300)}".`,
      ),
    written.size > 0 &&
      skipping(
        `what the simulation wrote to ${someOf([...written])}`,
        "Only printed lines are judged, so a failure that is written to a file goes unseen. Print it too, or call $error.",
      ),
  ].filter((skip) => skip !== false);
}
