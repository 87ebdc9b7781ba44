import { errorCode } from "../../base/errors.ts";

/** Undefined if the system refuses: a shell's files and processes can go at any moment of being looked at. */
export function unlessRefused<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (errorCode(error)) return undefined;
    throw error;
  }
}
