import { z } from "zod";
import { encoding, filePath, sha256Field, text } from "../base/fields.ts";

export const edits = z
  .array(z.strictObject({ oldText: text(z.string().min(1)), newText: text(), all: z.boolean().optional() }))
  .min(1)
  .max(50);

const mode = z.enum(["file", "executable", "symlink"]);

const forOp = <Op extends string, Fields extends z.ZodRawShape>(op: Op, fields: Fields) =>
  z.strictObject({ op: z.literal(op), path: z.string(), fileVersion: z.string(), ...fields });

/** Clients get one flat object, since several cannot follow a union. The pipe checks each `op`'s fields. */
export const change = z
  .strictObject({
    op: z.enum(["write", "edit", "rename", "delete"]),
    path: filePath,
    fileVersion: sha256Field.nullable(),
    content: text().optional(),
    encoding: encoding.optional(),
    mode: mode.optional(),
    edits: edits.optional(),
    newPath: filePath.optional(),
  })
  .pipe(
    z.discriminatedUnion("op", [
      forOp("write", {
        content: z.string(),
        encoding: encoding.optional(),
        mode: mode.optional(),
      }).extend({
        fileVersion: z.string().nullable(),
      }),
      forOp("edit", { edits }),
      forOp("rename", { newPath: z.string() }),
      forOp("delete", {}),
    ]),
  );
