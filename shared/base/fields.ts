// The argument types that tools share. `kind` tells the repair rule how to read a string.
import { z } from "zod";
import type { ErrorCode } from "./errors.ts";
import { isObject, type JsonObject } from "./json.ts";
import { MAX_OFFSET } from "./limits.ts";
import { normalizePath, pathProblem } from "./paths.ts";
import { MAX_SLUG_LENGTH } from "./slug.ts";

/** Gives a refinement's failure an error code other than INVALID_ARGUMENT. */
export const failsWith = (code: ErrorCode, message: string) => ({ message, params: { code } });

/** Free text, which is never repaired. Rules added to `schema` keep this mark. */
export function text(schema = z.string()) {
  return schema
    .refine((value) => value.isWellFormed(), "is not well-formed Unicode. Remove the lone surrogate")
    .meta({ kind: "text" });
}

/** A one-line name that people read. */
export function label(maxLength: number) {
  return text(
    z.string().trim().min(1).max(maxLength).refine(isOneLine, "holds a control character. Remove it"),
  );
}

const isOneLine = (value: string) => !/\p{Cc}/u.test(value);

export const uuid = z.guid("must be a UUID").toLowerCase().meta({ kind: "token" });

export const sha256Field = z
  .string()
  .toLowerCase()
  .refine((value) => /^[0-9a-f]{64}$/.test(value), "must be 64 hex digits, as an earlier result gave it")
  .meta({ kind: "token" });

export const cursor = z.string().meta({ kind: "token" });
export const offset = z.int().min(0).max(MAX_OFFSET);
export const positive = z.int().min(1);
export const pageSize = (byDefault: number, most: number) => z.int().min(1).max(most).default(byDefault);
export const encoding = z.enum(["utf-8", "base64"]);
export const jsonObject = z.custom<JsonObject>(isObject, "must be a JSON object").meta({ type: "object" });

/** A file or a folder. The root, `.`, becomes the empty string. */
export const anyPath = z
  .string()
  .superRefine((path, context) => {
    const problem = pathProblem(path);
    if (problem) context.addIssue({ code: "custom", continue: false, ...failsWith("INVALID_PATH", problem) });
  })
  .overwrite(normalizePath);

export const filePath = anyPath.refine(
  (path) => path !== "",
  failsWith("INVALID_PATH", "names no file. Give a path such as rtl/top.sv"),
);

/** The arguments and the result field of a paged list of people or records. */
export const listPage = { cursor: cursor.optional(), limit: pageSize(30, 50) };
export const nextCursor = z.string().nullable();

export const toolNames = z.array(z.string().max(100)).max(500);

/** Read with any offset from UTC, and kept in UTC. */
export const time = z.iso
  .datetime({ offset: true, abort: true, error: "must be an ISO 8601 time, such as 2026-01-31T12:00:00Z" })
  .overwrite((value) => new Date(value).toISOString());

/** The result fields of a list that is paged by offset. */
export const offsetFields = { offset: z.int(), nextOffset: z.int().nullable(), snapshotSha256: z.string() };

export const slug = z
  .string()
  .max(MAX_SLUG_LENGTH)
  .regex(/^[a-z0-9-]+$/, "must be made of a-z, 0-9 and -");

/** A project's ID or slug. An ID is made of the same characters as a slug. */
export const projectName = z
  .string()
  .toLowerCase()
  .refine(
    (value) => slug.safeParse(value).success,
    "must be a project's ID or slug, as projects.list gives them",
  )
  .meta({ kind: "token" });

/** How long a call waits for jobs. Many clients give up on a call after a minute. */
export const waitSeconds = z.number().min(0).max(45);
