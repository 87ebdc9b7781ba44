import { flagsOf } from "./object-faults.ts";

/** Logs where an error came from. Its message can quote a file or a secret, so that is left out. */
export function logFault(error: unknown, context: Record<string, string>): void {
  const fault = error instanceof Error ? error : new Error();
  const frames = (fault.stack ?? "").replace(fault.message, "").match(/(?<=^ +at ).+/gm);
  const flags = Object.fromEntries(flagsOf(error).map((flag) => [flag, true]));
  console.error(
    JSON.stringify({ level: "error", time: new Date(), ...context, error: fault.name, ...flags, frames }),
  );
}
