import { LRUCache } from "lru-cache";

export interface CacheSection<T> {
  get(key: string): T | undefined;
  keep(key: string, value: T): T;
}

/**
 * One cache for all the workspaces of an isolate, since they share its 128 MB on Cloudflare.
 * Each call of the result gives a section of it that no other can see.
 */
export function isolateCache<T extends object>(
  options: LRUCache.Options<string, T, unknown>,
): () => CacheSection<T> {
  const cache = new LRUCache(options);
  let sections = 0;
  return () => {
    const owner = `${++sections} `;
    return {
      get: (key) => cache.get(owner + key),
      keep(key, value) {
        cache.set(owner + key, value);
        return value;
      },
    };
  };
}
