import type * as z from "zod/mini";
import { type JsonObject, parseJson } from "../json.ts";
import {
  connectionFailure,
  type Endpoint,
  parseFailure,
  parseReply,
  type ToolCaller,
  withinRateLimit,
} from "./replies.ts";

/** The HTTP API and the admin routes. */
export class HttpClient implements ToolCaller {
  readonly #endpoint: Endpoint;

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
  }

  call<T>(tool: string, args: JsonObject, result: z.ZodMiniType<T>): Promise<T> {
    return this.post(`/api/${tool.replaceAll(".", "/")}`, args, result);
  }

  async post<T>(route: string, body: JsonObject, reply: z.ZodMiniType<T>): Promise<T> {
    return this.#read(await this.#send(route, JSON.stringify(body)), reply);
  }

  async get<T>(route: string, reply: z.ZodMiniType<T>): Promise<T> {
    return this.#read(await this.#send(route), reply);
  }

  download(route: string, query: Record<string, string>): Promise<Response> {
    return this.#send(`${route}?${new URLSearchParams(query).toString()}`);
  }

  #send(route: string, body?: string): Promise<Response> {
    const { url, token } = this.#endpoint;
    const headers = {
      "content-type": "application/json",
      ...(token && { authorization: `Bearer ${token}` }),
    };
    return withinRateLimit(async () => {
      const response = await this.#overNetwork(
        fetch(url + route, { method: body ? "POST" : "GET", headers, body }),
      );
      if (response.ok) return response;
      throw parseFailure(await this.#overNetwork(response.text()), response.status, this.#endpoint);
    });
  }

  async #read<T>(response: Response, reply: z.ZodMiniType<T>): Promise<T> {
    return parseReply(parseJson(await this.#overNetwork(response.text())), reply, this.#endpoint);
  }

  #overNetwork<T>(step: Promise<T>): Promise<T> {
    return step.catch((error: unknown) => {
      throw connectionFailure(error, this.#endpoint);
    });
  }
}
