// Counts the lines that report a failure. The verdict does not depend on it.

/** Reading a line is slow, and a failed run may print millions. */
const MAX_LINES_AFTER_FIRST = 100_000;

export class FailureCount {
  count = 0;
  last: string | undefined;
  #linesAfterFirst = 0;

  /** Whether it has stopped reading, so that the count may be too low. */
  get isFull(): boolean {
    return this.#linesAfterFirst > MAX_LINES_AFTER_FIRST;
  }

  add(line: string, reports: () => boolean): void {
    if (this.count > 0) this.#linesAfterFirst++;
    if (this.isFull || !reports()) return;
    this.count++;
    this.last = line;
  }
}
