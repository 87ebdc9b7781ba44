import type { IncomingMessage } from "node:http";
import type * as z from "zod/mini";
import { type JsonObject, tryParseJson } from "../base/json.ts";
import {
  connectionFailure,
  requestHeaders,
  type Endpoint,
  parseFailure,
  parseReply,
  type ToolCaller,
  withinRateLimit,
} from "./replies.ts";

/** Arguments, or their JSON if the caller has encoded it. */
type Body = JsonObject | Uint8Array;

/** The HTTP API and the admin routes. It avoids `fetch`, which is slow to load and copies each body twice. */
export class HttpClient implements ToolCaller {
  readonly #endpoint: Endpoint;

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
  }

  get url(): string {
    return this.#endpoint.url;
  }

  /** The header's value, for Git to send. */
  async authorization(): Promise<string> {
    return (await requestHeaders(this.#endpoint)).authorization ?? "";
  }

  call<T>(tool: string, args: Body, result: z.ZodMiniType<T>): Promise<T> {
    return this.post(`/api/${tool.replaceAll(".", "/")}`, args, result);
  }

  async post<T>(route: string, body: Body, reply: z.ZodMiniType<T>): Promise<T> {
    const encoded = body instanceof Uint8Array ? body : JSON.stringify(body);
    return this.#parse(await this.#send(route, encoded), reply);
  }

  async get<T>(route: string, reply: z.ZodMiniType<T>): Promise<T> {
    return this.#parse(await this.#send(route), reply);
  }

  /** A reply's bytes as they arrive. One that breaks off ends in an error. */
  download(route: string, query: Record<string, string>): Promise<IncomingMessage> {
    return this.#send(`${route}?${new URLSearchParams(query).toString()}`);
  }

  #send(route: string, body?: string | Uint8Array): Promise<IncomingMessage> {
    const attempt = async () => {
      const reply = await this.#request(route, body);
      const { statusCode = 0 } = reply;
      if (statusCode >= 200 && statusCode < 300) return reply;
      throw parseFailure(await this.#text(reply), statusCode, this.#endpoint);
    };
    return this.#endpoint.waitsWhenLimited === false ? attempt() : withinRateLimit(attempt);
  }

  async #request(route: string, body?: string | Uint8Array): Promise<IncomingMessage> {
    const { url } = this.#endpoint;
    // An `import` of these modules would load the code behind `fetch` as well.
    const { request } = url.startsWith("https:")
      ? process.getBuiltinModule("node:https")
      : process.getBuiltinModule("node:http");
    const headers = {
      "content-type": "application/json",
      ...(await requestHeaders(this.#endpoint)),
    };
    return new Promise((resolve, reject) => {
      request(url + route, { method: body ? "POST" : "GET", headers }, resolve)
        .on("error", (error) => reject(connectionFailure(error, this.#endpoint)))
        .end(body);
    });
  }

  async #parse<T>(reply: IncomingMessage, schema: z.ZodMiniType<T>): Promise<T> {
    return parseReply(tryParseJson(await this.#text(reply)), schema, this.#endpoint);
  }

  async #text(reply: IncomingMessage): Promise<string> {
    try {
      return (await reply.setEncoding("utf8").toArray()).join("");
    } catch (error) {
      throw connectionFailure(error, this.#endpoint);
    }
  }
}
