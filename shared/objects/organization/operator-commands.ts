import { readBackupPage } from "./backup.ts";
import { createOrganization, describeOrganization, recover } from "./operator.ts";
import { resealSecrets } from "./reseal.ts";
import { restoreCommands } from "./restore.ts";

/** `bondpad admin backup` and `restore` take these one after another. */
export const backupCommands = [readBackupPage, ...restoreCommands];

export const operatorCommands = [
  createOrganization,
  recover,
  describeOrganization,
  resealSecrets,
  ...backupCommands,
];
