import { readBackupPage } from "./backup.ts";
import { createOrganization, describeOrganization, ownerSignInLink, recover } from "./operator.ts";
import { resealSecrets } from "./reseal.ts";
import { restoreCommands } from "./restore.ts";

/** The commands that `bondpad admin backup` and `restore` run in sequence. */
export const backupCommands = [readBackupPage, ...restoreCommands];

export const operatorCommands = [
  createOrganization,
  recover,
  ownerSignInLink,
  describeOrganization,
  resealSecrets,
  ...backupCommands,
];
