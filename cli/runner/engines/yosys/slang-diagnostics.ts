import { z } from "zod";
import { decode } from "../../../../shared/base/text.ts";
import type { JobDiagnostic } from "../../../../shared/jobs/protocol/plan.ts";
import { STUB_PORT_WIDTH } from "../../../../shared/rtl/stubs.ts";
import { NOWHERE } from "../common/engine.ts";
import { DIAGNOSTICS_FILE, type Inputs } from "./inputs.ts";
import type { YosysResult } from "./yosys-thread.ts";

const printed = z.array(
  z.object({
    severity: z.string(),
    message: z.string(),
    optionName: z.string().optional(),
    /** For text that came from a macro, the place where the outermost macro is used. */
    location: z.string().optional(),
  }),
);
export type Printed = z.output<typeof printed>;

/** slang gives codes only to its warnings, so an error's code comes from its message. */
const ERROR_CODES: [RegExp, string][] = [
  [/^'.*': No such file|^could not find or open include/i, "missing-include"],
  [
    /^failed to open file|^cannot parse address|^digit larger than 1|^address '.*is out of range/,
    "data-file",
  ],
  [/^unknown macro/, "unknown-macro"],
  [
    /^expected |^unexpected |^missing |unterminated|unclosed|^extra |^misplaced |not allowed (?:at|in) comp/,
    "syntax",
  ],
  [/^unknown (?:class or )?package/, "unknown-package"],
  [/^unknown (?:module|interface)/, "unknown-module"],
  [/^use of undeclared identifier/, "undeclared-identifier"],
  [/is not a valid top-level module/, "invalid-top"],
];

export function printedBy({ outputs }: YosysResult): Printed {
  try {
    return printed.parse(JSON.parse(decode(outputs.get(DIAGNOSTICS_FILE) ?? new Uint8Array())));
  } catch {
    // The engine stopped before it had written its diagnostics. The run's `ending` shows that.
    return [];
  }
}

export function slangDiagnostics(entries: Printed, inputs: Inputs): JobDiagnostic[] {
  for (const [index, { severity, location = "" }] of entries.entries()) {
    const end = severity === "error" ? inputs.endBefore(location) : undefined;
    if (!end) continue;
    // All that follows was read as part of that file, so the later errors mean nothing.
    const before = translated(entries.slice(0, index), inputs).filter(
      ({ code }) => !/^unknown-(?:module|package)/.test(code),
    );
    const message = "the file ends in the middle of a declaration: an end, endmodule or the like is missing";
    return [...before, { severity: "error", code: "syntax", message, ...end, column: null }];
  }
  return translated(entries, inputs);
}

function translated(entries: Printed, inputs: Inputs): JobDiagnostic[] {
  return entries.flatMap(({ severity, message, optionName, location = "" }): JobDiagnostic[] => {
    const isError = severity === "error" || severity === "fatal";
    if (severity === "note" || isOurs(location)) return [];
    if (!isError && isAboutStub(optionName, message, inputs)) return [];
    const code = optionName ?? ERROR_CODES.find(([pattern]) => pattern.test(message))?.[1] ?? "elaboration";
    return [
      {
        severity: isError ? "error" : "warning",
        code,
        // An assertion's message goes on to quote its condition.
        message: message.split("\n", 1).join(""),
        ...(inputs.placeOf(location) ?? NOWHERE),
      },
    ];
  });
}

/** A place in our probes, stubs or markers. */
const isOurs = (location: string) => /^\/?(?:\w+~:|(?:starts|ends)~\/)/.test(location);

export const errorsIn = (found: JobDiagnostic[]): JobDiagnostic[] =>
  found.filter(({ severity }) => severity === "error");

const isAboutStub = (option: string | undefined, message: string, inputs: Inputs) =>
  inputs.job.plan.stubs !== "" &&
  option?.startsWith("port-width") &&
  message.includes(` ${STUB_PORT_WIDTH} `);

/** Yosys's own reason for stopping. */
export function yosysError({ log }: YosysResult): string {
  const reasons = log.match(/(?<=^(?:ERROR|error): ).*/gm);
  return reasons?.[0] ?? "Yosys stopped without a reason";
}
