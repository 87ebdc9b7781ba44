import { readBackup } from "./backup.ts";
import { createOrganization, describe, recover } from "./operator.ts";
import { resealSecrets } from "./reseal.ts";
import { restoreCommands } from "./restore.ts";

/** `bondpad admin backup` and `restore` take these one after another. */
export const backupCommands = [readBackup, ...restoreCommands];

export const operatorCommands = [createOrganization, recover, describe, resealSecrets, ...backupCommands];
