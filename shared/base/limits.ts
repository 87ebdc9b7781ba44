export const KiB = 1024;
export const MiB = 1024 * KiB;
export const GiB = 1024 * MiB;

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

// Limits on every call. One that concerns a single tool stands beside that tool's code.
export const MAX_REQUEST_BYTES = 12 * MiB;
export const MAX_RESPONSE_BYTES = 128 * KiB;
export const MAX_JSON_DEPTH = 64;
export const MAX_JSON_VALUES = 250_000;
/** Counts distinct object keys, since each costs many times as much to parse as a value. */
export const MAX_JSON_KEYS = 25_000;
export const MAX_OFFSET = 16 * MiB;

/** A size as a message states it: exact, in the largest unit that divides it. */
export function formatBytes(bytes: number): string {
  for (const [unit, size] of Object.entries({ GiB, MiB, KiB })) {
    if (bytes >= size && bytes % size === 0) return `${bytes / size} ${unit}`;
  }
  return `${bytes.toLocaleString("en-US")} bytes`;
}

/** A size for people to read at a glance, rounded to one decimal. */
export function byteSize(bytes: number): string {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.max(
    0,
    units.findLastIndex((_, index) => bytes >= 1024 ** index),
  );
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${units[power]}`;
}
