import { hash } from "node:crypto";

/** Synchronous, so that it can run inside a transaction. */
export function sha256(data: string | Uint8Array): string {
  return hash("sha256", data);
}
