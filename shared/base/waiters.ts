/** Calls that wait for something to change. */
export class Waiters {
  readonly #waiting = new Set<() => void>();

  wake(): void {
    for (const resolve of this.#waiting) resolve();
  }

  /** Resolves once `done` holds after a change, or when the time is up. */
  async until(done: () => boolean, milliseconds: number): Promise<void> {
    for (const end = Date.now() + milliseconds; Date.now() < end && !done();) {
      const { promise, resolve } = Promise.withResolvers<void>();
      const timer = setTimeout(resolve, Math.max(end - Date.now(), 0));
      this.#waiting.add(resolve);
      await promise;
      clearTimeout(timer);
      this.#waiting.delete(resolve);
    }
  }
}
