// Cloudflare marks the errors that come from a Durable Object's infrastructure and not from its code.

const FLAGS = ["retryable", "overloaded", "durableObjectReset"] as const;

/** The upper bound of each wait before another try. */
const RETRY_DELAYS = [100, 400];

export const flagsOf = (error: unknown) =>
  error instanceof Error ? FLAGS.filter((flag) => Reflect.get(error, flag) === true) : [];

/**
 * Tries again after a passing fault, for as long as nothing can have changed. A stub that has failed stays
 * broken, so `attempt` must get its own. An overload is not tried again, which would add to it.
 */
export async function withRetries<T>(
  attempt: () => Promise<T>,
  onRetry: (error: unknown) => void,
  isSafe: () => boolean = () => true,
): Promise<T> {
  for (const delay of RETRY_DELAYS) {
    try {
      return await attempt();
    } catch (error) {
      const flags = flagsOf(error);
      if (!flags.includes("retryable") || flags.includes("overloaded") || !isSafe()) throw error;
      onRetry(error);
      await new Promise((resolve) => setTimeout(resolve, (delay * (1 + Math.random())) / 2));
    }
  }
  return attempt();
}
