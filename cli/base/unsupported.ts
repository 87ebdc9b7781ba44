import { CallError } from "../../shared/base/errors.ts";

/** For a listed tool that this machine or folder cannot serve. The message says what to install or do. */
export const notSupportedHere = (message: string): CallError =>
  new CallError("NOT_SUPPORTED_HERE", message, { status: 501 });
