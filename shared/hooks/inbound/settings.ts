// What a hook's owner chooses, and how a hook is named from outside.
import { z } from "zod";
import { CallError } from "../../base/errors.ts";
import { BRANCHES, branchName } from "../../git/objects/names.ts";
import { designKind } from "../../jobs/kinds/index.ts";
import { rtlSettings } from "../../rtl/settings.ts";

export const signature = z.enum(["github", "gitlab", "standard"]);
export type Signature = z.output<typeof signature>;

/** CI systems and providers write `refs/heads/main` for `main`. */
export const branchOrRef = branchName.overwrite((name) =>
  name.startsWith(BRANCHES) ? name.slice(BRANCHES.length) : name,
);

export const preset = z.object({
  /** A kind of job, or `test` for the project's targets. */
  operation: z.enum([...designKind.options, "test"]).default("analyze"),
  top: rtlSettings.shape.top,
  /** Names or globs, for `test`. Without any, all that can run. */
  targets: z.array(z.string().min(1).max(300)).max(100).optional(),
  /** Pushes to other branches run nothing. */
  branch: branchOrRef.optional(),
  creditsPerDay: z.int().min(1).max(1_000_000).default(100),
  /** If false, the hook uses no provider, and runs its job on a commit that the project already has. */
  fetch: z.boolean().default(true),
  commitStatus: z.boolean().default(true),
});
export type Preset = z.output<typeof preset>;

export const toolsOf = ({ fetch, operation }: Preset): string[] => [
  ...(fetch ? ["git.transfer", "git.merge"] : []),
  // Every hook's check of the NDA guard opens with `jobs.submit`.
  ...(operation === "test"
    ? ["tests.list", "tests.run", "tests.result", "jobs.submit"]
    : ["jobs.estimate", "jobs.submit", "jobs.status"]),
];

/** A hook's public ID holds the organization, so that a delivery needs no global lookup. */
export const hookIdOf = (organizationId: string, id: string): string => `${organizationId}_${id}`;

export function readHookId(hookId: string): { organizationId: string; id: string } {
  const [, organizationId, id] = /^([0-9a-f-]{36})_([0-9a-f-]{36})$/.exec(hookId) ?? [];
  if (organizationId && id) return { organizationId, id };
  throw noSuchHook();
}

export const noSuchHook = () =>
  new CallError("NOT_FOUND", "There is no such hook. A project's Hooks page lists its hooks and their URLs.");
