import type { Client } from "./api.ts";
import { github } from "./github.ts";
import { gitlab } from "./gitlab.ts";
import type { Host } from "./hosts.ts";
import { requestProvider, resultOf } from "./http.ts";

export const apiOf = ({ provider }: Host) => ({ github, gitlab })[provider];

export function clientWith(host: Host, accessToken: string): Client {
  const api = apiOf(host);
  return async (path, shape, options) => {
    const headers = { ...api.headers, ...options?.headers, authorization: `Bearer ${accessToken}` };
    const reply = await requestProvider(host, api.root(host) + path, { ...options, headers });
    return { result: resultOf(host.provider, reply, shape), headers: reply.headers };
  };
}
