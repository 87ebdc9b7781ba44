import { isolateCache } from "../../base/isolate-cache.ts";
import { MiB } from "../../base/limits.ts";

/** Git objects and the chunks of packs. */
export const cacheSection = isolateCache<Uint8Array>({
  maxSize: 16 * MiB,
  maxEntrySize: 6 * MiB,
  sizeCalculation: (bytes) => bytes.length + 300,
});
