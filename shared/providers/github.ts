// GitHub, through a GitHub App's user tokens. One reaches what both its user and an installation can.
import { z } from "zod";
import type { Env } from "../call/env.ts";
import {
  type Client,
  idText,
  PAGE_SIZE,
  type ProviderApi,
  providerPage,
  repositoryPath,
  shortText,
} from "./api.ts";
import type { Host } from "./hosts.ts";
import { basic, requestProvider } from "./http.ts";

const LARGEST_PAGE = 100;
const MAX_PAGES_SEARCHED = 20;

const repository = z
  .object({ id: idText, full_name: repositoryPath, default_branch: shortText.nullish() })
  .transform((found) => ({
    repositoryId: found.id,
    fullName: found.full_name,
    defaultBranch: found.default_branch ?? null,
  }));

const installation = z
  .object({
    id: idText,
    // An enterprise has a slug where a user or an organization has a login.
    account: z.object({ login: shortText.optional(), slug: shortText.optional() }).nullable(),
    repository_selection: z.enum(["all", "selected"]),
    suspended_at: z.string().nullish(),
  })
  .transform((found) => ({
    installationId: found.id,
    account: found.account?.login ?? found.account?.slug ?? null,
    repositorySelection: found.repository_selection,
    suspended: Boolean(found.suspended_at),
  }));

const isHosted = ({ url }: Host) => /^https:\/\/(?:github|[\w-]+\.ghe)\.com$/.test(url);

export const github: ProviderApi = {
  root: (host) => (isHosted(host) ? host.url.replace("//", "//api.") : `${host.url}/api/v3`),
  headers: { accept: "application/vnd.github+json", "x-github-api-version": "2022-11-28" },
  authorizePath: "/login/oauth/authorize",
  authorizeParameters: {},
  tokenPath: "/login/oauth/access_token",
  gitUser: "x-access-token",
  revoke: (host, accessToken) =>
    requestProvider(host, `${github.root(host)}/applications/${encodeURIComponent(host.clientId)}/token`, {
      method: "DELETE",
      headers: {
        ...github.headers,
        authorization: basic(host.clientId, host.clientSecret),
        "content-type": "application/json",
      },
      body: JSON.stringify({ access_token: accessToken }),
    }),
  accountName: async (client) => (await client("/user", z.object({ login: shortText }))).result.login,
  repositoryWithId: async (client, id) => (await client(`/repositories/${id}`, repository)).result,
  repositoryAt: async (client, fullName) => (await client(`/repos/${fullName}`, repository)).result,
};

/** Where a person installs the app on an account, or changes which repositories it has. */
export function installUrl(env: Env, host: Host): string | null {
  const slug = env.BONDPAD_GITHUB_APP_SLUG?.trim();
  if (!slug) return null;
  return `${host.url}/${isHosted(host) ? "apps" : "github-apps"}/${encodeURIComponent(slug)}/installations/new`;
}

export async function listInstallations(client: Client, page: number) {
  const { result, headers } = await client(
    `/user/installations?per_page=${PAGE_SIZE}&page=${page}`,
    z.object({ installations: z.array(installation).max(PAGE_SIZE) }),
  );
  return providerPage(result.installations, page, headers);
}

export async function listInstalled(client: Client, installationId: string, page: number, size = PAGE_SIZE) {
  const { result, headers } = await client(
    `/user/installations/${installationId}/repositories?per_page=${size}&page=${page}`,
    z.object({ repositories: z.array(repository).max(size) }),
  );
  return providerPage(result.repositories, page, headers);
}

/**
 * Finds a repository in an installation. It tries the page where the repository was listed, then every page,
 * since pages shift as repositories come and go.
 */
export async function findInstalled(
  client: Client,
  installationId: string,
  repositoryId: string,
  listedOn: number | undefined,
) {
  const searchPage = async (page: number, size: number) => {
    const { entries, nextPage } = await listInstalled(client, installationId, page, size);
    return { found: entries.find((entry) => entry.repositoryId === repositoryId), nextPage };
  };
  const listed = listedOn && (await searchPage(listedOn, PAGE_SIZE)).found;
  if (listed) return listed;
  for (let page = 1; page <= MAX_PAGES_SEARCHED; page++) {
    const { found, nextPage } = await searchPage(page, LARGEST_PAGE);
    if (found || !nextPage) return found;
  }
  return undefined;
}
