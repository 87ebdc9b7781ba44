import { Buffer } from "node:buffer";
import { createHmac } from "node:crypto";
import type { z } from "zod";
import { CallError, invalidArgument } from "../base/errors.ts";
import { sha256 } from "../base/hash.ts";
import { canonicalJson, type JsonObject } from "../base/json.ts";
import { KiB } from "../base/limits.ts";
import { takeFitting } from "../base/response-budget.ts";
import { sameSecret } from "./tokens.ts";

/** What a cursor is bound to, besides the arguments that select the result. */
export interface CursorScope {
  tool: string;
  userId: string;
  projectId?: string;
  generation?: number;
}

/** 128 bits of HMAC-SHA-256, in base64url. */
const SIGNATURE_LENGTH = 22;

/** One call's cursor. A token is a signature followed by a position, as JSON in base64url. */
export class Cursor {
  readonly #secret: string;
  readonly #scope: CursorScope;
  readonly #args: JsonObject;

  constructor(secret: string, scope: CursorScope, args: JsonObject) {
    this.#secret = secret;
    this.#scope = scope;
    this.#args = args;
  }

  /** Where the previous page ended, or undefined on the first page. */
  position<T>(schema: z.ZodType<T>): T | undefined {
    const token = this.#args.after ?? this.#args.cursor;
    if (typeof token !== "string") return undefined;
    const payload = token.slice(SIGNATURE_LENGTH);
    if (sameSecret(token.slice(0, SIGNATURE_LENGTH), this.#sign(payload))) {
      const position = schema.safeParse(JSON.parse(Buffer.from(payload, "base64url").toString()));
      if (position.success) return position.data;
    }
    throw new CallError(
      "INVALID_CURSOR",
      "This cursor is not from this call. Pass nextCursor back unchanged with the same arguments, or start again without it.",
    );
  }

  seal(position: unknown): string {
    const payload = Buffer.from(JSON.stringify(position)).toString("base64url");
    return this.#sign(payload) + payload;
  }

  /** Takes entries until the limit or the response cap, and seals the position of the last one. */
  page<T>(entries: Iterable<T>, limit: number, positionOf: (entry: T) => unknown) {
    const { taken, more } = takeFitting(entries, limit);
    const last = taken.at(-1);
    return { entries: taken, nextCursor: more && last !== undefined ? this.seal(positionOf(last)) : null };
  }

  #sign(payload: string): string {
    const { after: _after, cursor: _cursor, limit: _limit, waitSeconds: _wait, ...selection } = this.#args;
    return createHmac("sha256", this.#secret)
      .update(canonicalJson(["cursor", this.#scope, selection, payload]))
      .digest("base64url")
      .slice(0, SIGNATURE_LENGTH);
  }
}

/** Leaves half of a response for what a tool sends beside its entries. */
const OFFSET_PAGE_BUDGET = 64 * KiB;

/** One page of a list, with a hash of the whole that shows a caller when to start again. */
export function offsetPage<T>(list: T[], offset: number, limit: number, budget = OFFSET_PAGE_BUDGET) {
  if (offset > list.length) throw pastTheList();
  const { taken, more } = takeFitting(list.values().drop(offset), limit, budget);
  return {
    entries: taken,
    offset,
    nextOffset: more ? offset + taken.length : null,
    snapshotSha256: sha256(JSON.stringify(list)),
  };
}

export function pastTheList(): CallError {
  const message = "offset is past the end of the list. Use 0, or the nextOffset of the page before.";
  return invalidArgument("offset", message);
}
