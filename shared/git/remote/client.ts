// Git over HTTP, to a provider. Loaded on first use, since isomorphic-git would lengthen the Worker's start.
import { Buffer } from "node:buffer";
import { type HttpClient, listServerRefs } from "isomorphic-git";
import { CallError } from "../../base/errors.ts";
import { KiB, MiB } from "../../base/limits.ts";
import { streamOf } from "../../base/streams.ts";
import { decode } from "../../base/text.ts";
import { ProviderError } from "../../providers/failures.ts";
import { refusalOf } from "../../providers/http.ts";
import type { RemoteAccess } from "../../providers/remote-access.ts";
import { NO_OBJECT } from "../objects/formats.ts";
import { BRANCHES, isObjectId } from "../objects/names.ts";
import { MAX_PACK_BYTES } from "../wire/pack.ts";
import { BANDS, FLUSH, lines, PacketReader } from "../wire/pkt-line.ts";

type Body = Uint8Array | AsyncGenerator<Uint8Array>;

const MAX_LISTING_BYTES = 8 * MiB;

export class RemoteClient {
  readonly #access: RemoteAccess;
  readonly #timeout: number;

  /** `timeout` is how long the provider may be silent. */
  constructor(access: RemoteAccess, timeout: number) {
    this.#access = access;
    this.#timeout = timeout;
  }

  /** The commit of each branch. */
  async branches(forPush: boolean): Promise<Map<string, string>> {
    const http: HttpClient = {
      request: async ({ url, method, headers, body }) => {
        const sent = [];
        for await (const part of body ?? []) sent.push(part);
        const reply = [];
        const parts = this.#exchange(
          url,
          headers,
          method === "POST" ? Buffer.concat(sent) : undefined,
          MAX_LISTING_BYTES,
        );
        for await (const part of parts) reply.push(part);
        const listing = Buffer.concat(reply);
        // isomorphic-git would read a listing that is cut short, or none at all, as one with fewer branches.
        if (!listing.subarray(-FLUSH.length).equals(FLUSH)) throw this.#malformed();
        return { url, statusCode: 200, statusMessage: "OK", headers: {}, body: once(listing) };
      },
    };
    const options = { http, url: this.#access.url, forPush, prefix: BRANCHES };
    const refs = await listServerRefs({ ...options, protocolVersion: forPush ? 1 : 2 }).catch(
      (error: unknown) => {
        throw error instanceof CallError ? error : this.#malformed();
      },
    );
    if (!refs.every(({ oid }) => isObjectId(oid))) throw this.#malformed();
    return new Map(refs.map(({ ref, oid }) => [ref.slice(BRANCHES.length), oid]));
  }

  /** The pack that brings `want` to a repository that has `haves`. */
  async *fetch(want: string, haves: string[]): AsyncGenerator<Uint8Array> {
    const request = Buffer.concat([
      lines([`want ${want} side-band-64k thin-pack ofs-delta no-progress`]),
      FLUSH,
      lines([...haves.map((id) => `have ${id}`), "done"]),
    ]);
    const reply = this.#call("git-upload-pack", request, 2 * MAX_PACK_BYTES);
    const reader = new PacketReader(reply, () => new ProviderError(this.#access.provider, "damaged_pack"));
    try {
      for (let payload; (payload = await reader.next());) {
        if (payload[0] === BANDS.data) yield payload.subarray(1);
        else if (payload[0] === BANDS.error || decode(payload).startsWith("ERR"))
          throw new ProviderError(this.#access.provider, "unavailable");
      }
    } finally {
      await reply.return(undefined);
    }
  }

  /** Undefined if the branch moved, and otherwise the provider's reason. Throws if it gave no answer. */
  async push(branch: string, from: string | undefined, to: string, pack: AsyncIterable<Uint8Array>) {
    async function* request() {
      yield Buffer.concat([
        lines([`${from ?? NO_OBJECT} ${to} ${BRANCHES}${branch}\0 report-status`]),
        FLUSH,
      ]);
      yield* pack;
    }
    const reply = this.#call("git-receive-pack", request(), 64 * KiB);
    const reader = new PacketReader(reply, () => this.#malformed());
    const [unpacked = "", verdict = ""] = await reader.section(10).finally(() => reply.return(undefined));
    if (verdict === `ok ${BRANCHES}${branch}`) return undefined;
    if (verdict.startsWith("ng ")) return verdict.split(" ").slice(2).join(" ");
    if (/^(?:unpack (?!ok)|ERR )/.test(unpacked)) return unpacked;
    throw this.#malformed();
  }

  #call(service: string, body: Body, limit: number) {
    const headers = {
      "content-type": `application/x-${service}-request`,
      accept: `application/x-${service}-result`,
    };
    return this.#exchange(`${this.#access.url}/${service}`, headers, body, limit);
  }

  /** One request, made once and never redirected, and its reply as it arrives. */
  async *#exchange(
    url: string,
    headers: Record<string, string> | undefined,
    body: Body | undefined,
    limit: number,
  ) {
    const { provider, authorization } = this.#access;
    const abort = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    const awake = () => {
      clearTimeout(timer);
      timer = setTimeout(() => abort.abort(), this.#timeout);
    };
    async function* watched(parts: AsyncIterable<Uint8Array>) {
      for await (const part of parts) {
        awake();
        yield part;
      }
    }
    try {
      awake();
      const response = await fetch(url, {
        method: body ? "POST" : "GET",
        // GitHub serves Git's protocol only to an agent that is named so.
        headers: { ...headers, authorization, "user-agent": "git/Bondpad" },
        body: body === undefined || body instanceof Uint8Array ? body : streamOf(watched(body)),
        redirect: "manual",
        signal: abort.signal,
      });
      if (response.status !== 200)
        throw refusalOf(provider, { status: response.status, headers: response.headers, text: "" });
      let length = 0;
      for await (const part of watched(response.body ?? once(new Uint8Array()))) {
        length += part.length;
        if (length > limit) throw new ProviderError(provider, "reply_too_large");
        yield part;
      }
    } catch (error) {
      throw error instanceof CallError
        ? error
        : new ProviderError(provider, abort.signal.aborted ? "timeout" : "unreachable");
    } finally {
      clearTimeout(timer);
      abort.abort();
    }
  }

  #malformed(): ProviderError {
    return new ProviderError(this.#access.provider, "malformed_reply");
  }
}

async function* once(bytes: Uint8Array): AsyncGenerator<Uint8Array> {
  yield bytes;
}
