// JSON-RPC with the chat client, through the frame's parent. The extension's own `App` class would do this,
// but it alone is twice the size that a response may have.
import * as z from "zod/mini";

/** Longer than any call that a view makes. A client may first ask the user whether to allow one. */
const TIMEOUT = 120_000;
const METHOD_NOT_FOUND = -32601;

const message = z.object({
  jsonrpc: z.literal("2.0"),
  id: z.optional(z.union([z.number(), z.string()])),
  method: z.optional(z.string()),
  params: z.optional(z.unknown()),
  result: z.optional(z.unknown()),
  error: z.optional(z.object({ message: z.string() })),
});
type Message = z.output<typeof message>;

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null;

const handlers = new Map<string, (params: unknown) => void>();
const awaited = new Map<Message["id"], (reply: Pick<Message, "result" | "error">) => void>();
let lastId = 0;

// A sandboxed frame cannot know its parent's origin.
const post = (fields: object) => parent.postMessage({ jsonrpc: "2.0", ...fields }, "*");

addEventListener("message", (event) => {
  const { data } = z.safeParse(message, event.data);
  if (event.source !== parent || !data) return;
  const { id, method } = data;
  if (method === undefined) return awaited.get(id)?.(data);
  const handler = handlers.get(method);
  handler?.(data.params);
  if (id === undefined) return;
  post({
    id,
    ...(handler ? { result: {} } : { error: { code: METHOD_NOT_FOUND, message: "No such method." } }),
  });
});

/** Handles a notification, or a request whose result is empty. */
export const on = (method: string, handler: (params: unknown) => void) => void handlers.set(method, handler);

interface Outgoing {
  method: string;
  params?: object;
}

export const notify = (notification: Outgoing) => post(notification);

export function request(outgoing: Outgoing): Promise<unknown> {
  const id = ++lastId;
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => awaited.get(id)?.({ error: { message: "No answer came." } }), TIMEOUT);
    awaited.set(id, ({ result, error }) => {
      clearTimeout(timer);
      awaited.delete(id);
      if (error) reject(new Error(error.message));
      else resolve(result);
    });
    post({ id, ...outgoing });
  });
}
