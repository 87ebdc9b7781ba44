import { readBackup } from "./backup.ts";
import { describe, found, recover } from "./operator.ts";
import { resealStep } from "./reseal.ts";
import { restoreSteps } from "./restore.ts";

/** `bondpad admin backup` and `restore` take these one after another. */
export const transferSteps = [readBackup, ...restoreSteps];

export const operatorSteps = [found, recover, describe, resealStep, ...transferSteps];
