// The refusal of a call that would do a closed tool's work. The Organization and the Workspace both make it.
import { CallError } from "../base/errors.ts";

export const FILE_TOOLS = {
  write: "workspace.files.write",
  edit: "workspace.files.edit",
  rename: "workspace.files.rename",
  delete: "workspace.files.delete",
} as const;

const CLOSED_BY = {
  service: "the operator has closed with its group. The operator can release it",
  catalog: "the operator has closed. The operator can enable it",
  policy: "the organization's policy has closed. An administrator can allow it in the tool policy",
  consent: "this connection's user unticked at consent. They can connect again, and tick it",
};

/** A tool that someone has switched off, as opposed to one that a connection merely lacks. */
export interface ClosedTool {
  name: string;
  gate: keyof typeof CLOSED_BY;
}

export function doesClosedWork(subject: string, { name, gate }: ClosedTool): CallError {
  const message = `${subject} does the work of ${name}, which ${CLOSED_BY[gate]}.`;
  return new CallError("TOOL_NOT_AVAILABLE", message, { gate, closedTool: name });
}
