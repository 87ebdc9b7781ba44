// Git over HTTP, to a provider.
import { Buffer } from "node:buffer";
import { CallError } from "../../base/errors.ts";
import { KiB, MiB } from "../../base/limits.ts";
import { streamOf, textWithin } from "../../base/streams.ts";
import { decode } from "../../base/text.ts";
import { ProviderError } from "../../providers/failures.ts";
import { refusalOf } from "../../providers/http.ts";
import type { RemoteAccess } from "../../providers/remote-access.ts";
import { NO_OBJECT } from "../objects/formats.ts";
import { BRANCHES } from "../objects/names.ts";
import { MAX_PACK_BYTES } from "../wire/pack.ts";
import { BANDS, FLUSH, lines, PacketReader } from "../wire/pkt-line.ts";
import { listBranches } from "./listing.ts";
import { type PushRefusal, readPushReport } from "./push-report.ts";

type Body = Uint8Array | AsyncGenerator<Uint8Array>;

const MAX_LISTING_BYTES = 8 * MiB;
/** Most of it is what the host's hooks print. */
const MAX_REPORT_BYTES = 8 * MiB;
const MAX_REFUSAL_BYTES = 64 * KiB;

export class RemoteClient {
  readonly #access: RemoteAccess;
  readonly #timeout: number;
  /** What the host offered in its last listing. */
  #capabilities: string[] = [];

  /** `timeout` is how long the provider may be silent. */
  constructor(access: RemoteAccess, timeout: number) {
    this.#access = access;
    this.#timeout = timeout;
  }

  /** The commit of each branch. */
  async branches(forPush: boolean): Promise<Map<string, string>> {
    const service = forPush ? "git-receive-pack" : "git-upload-pack";
    // Version 2 can list the branches alone, without a host's many refs for reviews. It has no push.
    const headers: Record<string, string> = forPush ? {} : { "git-protocol": "version=2" };
    const url = `${this.#access.url}/info/refs?service=${service}`;
    const post = (command: Uint8Array) => this.#call(service, command, MAX_LISTING_BYTES, headers);
    const { branches, capabilities } = await listBranches(
      service,
      this.#exchange(url, headers, undefined, MAX_LISTING_BYTES),
      post,
      () => this.#malformed(),
    );
    this.#capabilities = capabilities;
    return branches;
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
  async push(
    branch: string,
    from: string | undefined,
    to: string,
    pack: AsyncIterable<Uint8Array>,
  ): Promise<PushRefusal | undefined> {
    // Without side bands a host is silent while its hooks run, and drops what they print.
    const hasBands = this.#capabilities.includes("side-band-64k");
    const wanted = hasBands ? "report-status side-band-64k" : "report-status";
    async function* request() {
      yield Buffer.concat([lines([`${from ?? NO_OBJECT} ${to} ${BRANCHES}${branch}\0 ${wanted}`]), FLUSH]);
      yield* pack;
    }
    const reply = this.#call("git-receive-pack", request(), MAX_REPORT_BYTES);
    const expected = { provider: this.#access.provider, ref: BRANCHES + branch, hasBands };
    return readPushReport(reply, expected).finally(() => reply.return(undefined));
  }

  #call(service: string, body: Body, limit: number, more?: Record<string, string>) {
    const headers = {
      ...more,
      "content-type": `application/x-${service}-request`,
      accept: `application/x-${service}-result`,
    };
    return this.#exchange(`${this.#access.url}/${service}`, headers, body, limit);
  }

  /** Makes one request, without retries or redirects, and yields the reply as it arrives. */
  async *#exchange(url: string, headers: Record<string, string>, body: Body | undefined, limit: number) {
    const { provider, authorization } = this.#access;
    const abort = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    const awake = () => {
      clearTimeout(timer);
      timer = setTimeout(() => abort.abort(), this.#timeout);
    };
    async function* watched(parts: AsyncIterable<Uint8Array> | Uint8Array[]) {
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
      if (response.status !== 200) {
        const text = await textWithin(response, MAX_REFUSAL_BYTES).catch(() => undefined);
        throw refusalOf(provider, { status: response.status, headers: response.headers, text: text ?? "" });
      }
      let length = 0;
      for await (const part of watched(response.body ?? [])) {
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
