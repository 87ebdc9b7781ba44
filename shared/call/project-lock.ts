// A locked project refuses every action, unless the action declares `whileLocked` or a person is signed in.
import { CallError } from "../base/errors.ts";
import type { Action } from "./action.ts";

export const SIGN_IN_AS_A_PERSON =
  "Sign in with single sign-on, or with a link from the operator (the one that bondpad serve prints, or organizations/sign-in-link).";

export function projectLocked(inConsole: boolean): CallError {
  const message = inConsole
    ? `This project is locked, and this session stems from a link that an admin token made, or from before an upgrade. ${SIGN_IN_AS_A_PERSON}`
    : "This project is under NDA protection and locked, so no connection or admin token can do this. A project owner controls that in the console.";
  return new CallError("NDA_PROJECT_PROTECTED", message, { reason: "locked" });
}

/** For a project that is locked. */
export function requirePassage(action: Action, caller: { isPerson?: boolean; inConsole: boolean }): void {
  if (!caller.isPerson && !action.whileLocked) throw projectLocked(caller.inConsole);
}
