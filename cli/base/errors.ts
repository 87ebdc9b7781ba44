import { type OutputOptions, printJson, say } from "./terminal.ts";

/** A failure whose message tells the user the cause and the next step. */
export class CliError extends Error {}

export interface Refusal {
  code: string;
  message: string;
  applied?: string;
  details?: Record<string, unknown>;
}

/** The server's answer to a call that failed. */
export class ServerError extends CliError {
  readonly refusal: Refusal;

  constructor(refusal: Refusal, advice?: string) {
    super([`${refusal.code}: ${refusal.message}`, advice].filter(Boolean).join("\n"));
    this.refusal = refusal;
  }
}

export function isRefusal(error: unknown, ...codes: string[]): error is ServerError {
  return error instanceof ServerError && codes.includes(error.refusal.code);
}

/** The code of an error from the operating system or a library, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

export const errorMessage = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

export function reportFailure(error: unknown, { json }: OutputOptions): void {
  const message = errorMessage(error);
  const isBug = error instanceof Error && !(error instanceof CliError) && !("syscall" in error);
  say(`bondpad: ${isBug ? error.stack : message}`);
  if (json)
    printJson({ error: error instanceof ServerError ? error.refusal : { code: "CLI_ERROR", message } });
}
