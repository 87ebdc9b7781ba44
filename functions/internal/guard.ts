import { z } from "zod";
import type { Role } from "../../shared/call/action.ts";
import { since } from "../../shared/call/guard.ts";
import { defineInternalAction } from "../../shared/edge/actions/internal.ts";

/** An action that returns the NDA guard's record, and refuses if the record has changed from `since`. */
export const defineGuardCheck = (name: string, opensWith: string, role: Role) =>
  defineInternalAction({
    name,
    opensWith,
    role,
    input: { since: since.optional() },
    output: z.object({ since }),
    run(args, { workspace: { guard } }) {
      if (args.since) guard.checkUnchanged(args.since);
      const { generation, changes } = guard.read();
      return { since: { generation, changes } };
    },
  });

export const stillAllowed = defineGuardCheck("guard.recheck", "workspace.files.read", "viewer");
