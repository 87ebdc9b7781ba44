// What Bondpad asks of a Git provider. github.ts and gitlab.ts each say how.
import { z } from "zod";
import type { Host } from "./hosts.ts";
import type { Reply, RequestOptions } from "./http.ts";

export const PAGE_SIZE = 30;

export const numericId = z
  .string()
  .regex(/^[1-9]\d{0,15}$/, 'must be a number in a string, such as "1296269"')
  .meta({ kind: "token" });
export const pageNumber = z.int().min(1).max(9999);

/** A numeric ID in a provider's reply, as a string. */
export const idText = z.int().positive().transform(String);

/** A repository's path becomes part of a URL that gets the user's token, so no segment may be `.` or `..`. */
export const repositoryPath = z
  .string()
  .max(1024)
  .refine((path) => /^[\w.-]+(?:\/[\w.-]+)+$/.test(path) && !/(?:^|\/)\.\.?(?:\/|$)/.test(path));

export const shortText = z.string().max(255);

export interface ProviderRepository {
  repositoryId: string;
  fullName: string;
  defaultBranch: string | null;
}

export interface ProviderPage<T> {
  entries: T[];
  nextPage: number | null;
}

/** A provider's REST API, as one user. `path` follows the API's root. */
export type Client = <T>(
  path: string,
  shape: z.ZodType<T>,
  options?: RequestOptions,
) => Promise<{ result: T; headers: Headers }>;

export interface ProviderApi {
  root(host: Host): string;
  headers: Record<string, string>;
  authorizePath: string;
  authorizeParameters: Record<string, string>;
  tokenPath: string;
  /** The name that goes with a token in Git over HTTP. */
  gitUser: string;
  revoke(host: Host, accessToken: string): Promise<Reply>;
  accountName(client: Client): Promise<string>;
  repositoryWithId(client: Client, repositoryId: string): Promise<ProviderRepository>;
  repositoryAt(client: Client, fullName: string): Promise<ProviderRepository>;
}

/** Only the presence of a next page is taken from a reply. Its URL could lead a token anywhere. */
export function providerPage<T>(entries: T[], page: number, headers: Headers): ProviderPage<T> {
  const more = /;\s*rel="?next\b/.test(headers.get("link") ?? "") || Boolean(headers.get("x-next-page"));
  return { entries, nextPage: more && pageNumber.safeParse(page + 1).success ? page + 1 : null };
}
