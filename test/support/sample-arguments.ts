import { randomUUID } from "node:crypto";
import { takesProjectId } from "../../shared/call/action.ts";

const HASH = "0".repeat(64);
const COMMIT = "1".repeat(40);

/** For a tool whose smallest arguments by schema break a rule that the schema does not show. */
const exceptions = (projectId) => ({
  "git.show": { commit: COMMIT },
  "git.show.file": { commit: COMMIT },
  fetch: { id: `${projectId}/a` },
  "workspace.files.apply": { changes: [{ op: "write", path: "new.sv", fileVersion: null, content: "" }] },
});

/** Valid arguments for any tool, so that a test reaches the checks that come after validation. */
export function sampleArguments(tool, projectId) {
  const args = { ...sample(tool.arguments.shape), ...exceptions(projectId)[tool.name] };
  if (takesProjectId(tool)) args.projectId = projectId;
  tool.arguments.parse(args);
  return args;
}

function sample(schema) {
  if (schema.anyOf) return sample(schema.anyOf[0]);
  if (schema.enum) return schema.enum[0];
  switch ([schema.type].flat()[0]) {
    case "object":
      return Object.fromEntries(
        (schema.required ?? []).map((name) => [name, sample(schema.properties[name])]),
      );
    case "array":
      return Array.from({ length: schema.minItems ?? 0 }, () => sample(schema.items));
    case "integer":
    case "number":
      return schema.minimum ?? 0;
    case "boolean":
      return false;
    default:
      if (schema.format === "uuid") return randomUUID();
      if (schema.format === "date-time") return new Date().toISOString();
      return schema.kind === "token" ? HASH : "a";
  }
}
