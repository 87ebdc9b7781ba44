import { MINUTE } from "./limits.ts";

/**
 * Counts events for each key, in a window of one minute that opens with its first event.
 * The counts stay in memory, so that a read costs no durable write.
 */
export class RateLimiter {
  /** In the order in which the windows opened. */
  readonly #windows = new Map<string, { endsAt: number; count: number }>();

  /** Counts one event, and says whether it is within the limit. */
  allows(key: string, perMinute: number): boolean {
    const now = Date.now();
    for (const [oldKey, { endsAt }] of this.#windows) {
      if (endsAt > now) break;
      this.#windows.delete(oldKey);
    }
    const window = this.#windows.get(key) ?? { endsAt: now + MINUTE, count: 0 };
    if (window.count >= perMinute) return false;
    window.count++;
    this.#windows.set(key, window);
    return true;
  }
}
