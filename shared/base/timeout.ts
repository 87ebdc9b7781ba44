import { CallError } from "./errors.ts";

/**
 * Runs a request to an outside service, and aborts it when the time is up. A `CallError` passes as it is.
 * Any other error could quote the request or the reply, so `failure` makes the one that is thrown in its place.
 */
export async function withTimeout<T>(
  milliseconds: number,
  failure: (timedOut: boolean) => CallError,
  request: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), milliseconds);
  try {
    return await request(abort.signal);
  } catch (error) {
    throw error instanceof CallError ? error : failure(abort.signal.aborted);
  } finally {
    clearTimeout(timer);
  }
}
