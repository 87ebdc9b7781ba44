/** Logs where an error came from. Its message can quote a file or a secret, so that is left out. */
export function logFault(error: unknown, context: Record<string, string>): void {
  const fault = error instanceof Error ? error : new Error();
  const frames = (fault.stack ?? "").replace(fault.message, "").match(/(?<=^ +at ).+/gm);
  console.error(JSON.stringify({ level: "error", time: new Date(), ...context, error: fault.name, frames }));
}
