import { z } from "zod";
import { CallError, settle } from "../base/errors.ts";
import { parseJson } from "../base/json.ts";

export interface Method<Input = unknown, Output = unknown> {
  input: z.ZodType<Input>;
  output: z.ZodType<Output>;
}

type Methods = Record<string, Method>;
export type Handlers<Own extends Methods> = {
  [Name in keyof Own]: (
    input: z.output<Own[Name]["input"]>,
  ) => z.output<Own[Name]["output"]> | Promise<z.output<Own[Name]["output"]>>;
};

/** A refusal shows that nothing was done. Any other failure leaves that open. */
const REFUSALS = ["TERMINAL_CLOSED", "UNAVAILABLE"] as const;

const message = z.union([
  z.object({ id: z.string(), method: z.string(), input: z.unknown() }),
  z.object({
    id: z.string(),
    error: z.object({ code: z.string(), message: z.string().max(1000), applied: z.string() }),
  }),
  z.object({ id: z.string(), value: z.unknown() }),
]);

function noAnswer(cause: string): CallError {
  return new CallError(
    "UNAVAILABLE",
    `The runtime's runner ${cause}. See runtime.status.`,
    undefined,
    "maybe",
  );
}

/** Calls in both directions over one connection. Each is sent once, and neither side trusts the other's shapes. */
export class Peer<Own extends Methods, Theirs extends Methods> {
  readonly #waiting = new Map<string, PromiseWithResolvers<unknown>>();
  readonly #own: Own;
  readonly #theirs: Theirs;
  readonly #handlers: Handlers<Own>;
  readonly #send: (text: string) => void;

  /** `send` throws if there is no connection. */
  constructor(own: Own, handlers: Handlers<Own>, theirs: Theirs, send: (text: string) => void) {
    this.#own = own;
    this.#handlers = handlers;
    this.#theirs = theirs;
    this.#send = send;
  }

  call<Name extends keyof Theirs & string>(
    method: Name,
    input: z.output<Theirs[Name]["input"]>,
    timeout: number,
  ): Promise<z.output<Theirs[Name]["output"]>>;
  async call(method: string, input: unknown, timeout: number): Promise<unknown> {
    const [id, answer] = [crypto.randomUUID(), Promise.withResolvers<unknown>()];
    this.#send(JSON.stringify({ id, method, input }));
    this.#waiting.set(id, answer);
    const timer = setTimeout(() => answer.reject(noAnswer("did not answer in time")), timeout);
    try {
      const output = this.#theirs[method]?.output.safeParse(await answer.promise);
      if (!output?.success) throw noAnswer("sent an answer that this release does not know");
      return output.data;
    } finally {
      clearTimeout(timer);
      this.#waiting.delete(id);
    }
  }

  /** Handles a message from the other side. Rejects if the text is not a valid message. */
  async hear(text: string): Promise<void> {
    const heard = message.parse(parseJson(text, "A runtime's message"));
    const { id } = heard;
    if ("method" in heard)
      return this.#send(
        JSON.stringify({ id, ...(await settle(id, () => this.#answer(heard.method, heard.input))) }),
      );
    if ("value" in heard) return this.#waiting.get(id)?.resolve(heard.value);
    const code = heard.error.applied === "no" && REFUSALS.find((each) => each === heard.error.code);
    this.#waiting.get(id)?.reject(code ? new CallError(code, heard.error.message) : noAnswer("failed"));
  }

  /** The connection is gone, and with it every answer that was awaited. */
  hangUp(): void {
    for (const answer of this.#waiting.values()) answer.reject(noAnswer("lost its connection"));
  }

  #answer(method: string, input: unknown): unknown {
    const handler: unknown = Object.hasOwn(this.#own, method) && this.#handlers[method];
    if (typeof handler === "function")
      return Reflect.apply(handler, undefined, [this.#own[method]?.input.parse(input)]);
    throw new CallError(
      "UNAVAILABLE",
      "The gateway and its runner are of different releases. Upgrade the older.",
    );
  }
}
