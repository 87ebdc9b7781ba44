// A view's only way to a project: tool calls through the chat client, until one shows that access has ended.
import * as z from "zod/mini";
import type { ErrorCode } from "../../shared/base/errors.ts";
import { clip } from "../../shared/base/words.ts";
import type { ViewTool } from "../../shared/edge/mcp/views.ts";
import { html, messageOf } from "../dom.ts";
import { isObject, request } from "./channel.ts";

export type Fields = Record<string, unknown>;

const ENDS_ACCESS: string[] = [
  "NDA_PROJECT_PROTECTED",
  "NDA_PROTECTION_UNVERIFIED",
  "UNAUTHENTICATED",
  "cloud_reauthorization_required",
  "PROJECT_NOT_FOUND",
  "PROJECT_DELETING",
  "ROLE_REQUIRED",
] satisfies ErrorCode[];

/** A tool's error. */
export class Refusal extends Error {
  readonly code: string;

  constructor({ code, message }: { code: string; message: string }) {
    super(message);
    this.code = code;
  }
}

const reply = z.object({
  isError: z.optional(z.boolean()),
  structuredContent: z.optional(z.unknown()),
  content: z.optional(z.array(z.object({ text: z.optional(z.string()) }))),
});
const failure = z.object({ error: z.object({ code: z.string(), message: z.string() }) });

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A result's fields, from whichever of its two forms the client passed on. It throws a result that is an error. */
export function fieldsOf(result: unknown): Fields {
  const { isError, structuredContent, content } = z.safeParse(reply, result).data ?? {};
  const text = content?.[0]?.text ?? "";
  const value = structuredContent ?? parsed(text);
  if (!isError && isObject(value)) return value;
  const { data } = z.safeParse(failure, value);
  throw data ? new Refusal(data.error) : new Error(text || "The result is empty.");
}

export class Session {
  /** All that the view shows of the project lies in here. */
  readonly element = html("div", { class: "stack" });
  readonly #projectId: unknown;
  readonly #onEnd: (reason: string) => void;
  #isOpen = true;

  constructor(projectId: unknown, onEnd: (reason: string) => void) {
    this.#projectId = projectId;
    this.#onEnd = onEnd;
  }

  get isOpen() {
    return this.#isOpen;
  }

  end(reason: string) {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    this.element.replaceChildren();
    this.element.remove();
    this.#onEnd(reason);
  }

  /** The gateway has checked a result against its tool's schema, which `Result` comes from. */
  async call<Result = unknown>(name: ViewTool, args: Fields): Promise<Result> {
    if (this.#isOpen) {
      const fields = await this.#ask(name, args);
      if (this.#isOpen) return z.parse(z.custom<Result>(), fields);
    }
    throw new Error("This view is closed.");
  }

  async #ask(name: ViewTool, args: Fields) {
    const given = Object.entries({ projectId: this.#projectId, ...args }).filter(
      ([, value]) => value !== undefined,
    );
    const params = { name: name.replaceAll(".", "_"), arguments: Object.fromEntries(given) };
    try {
      return fieldsOf(await request({ method: "tools/call", params }));
    } catch (error) {
      // A revoked token is an HTTP 401, which each client reports in its own words. So any such failure ends the view.
      if (!(error instanceof Refusal))
        this.end(
          `The connection was revoked, or Bondpad cannot be reached. The chat client says: ${clip(messageOf(error), 200)}`,
        );
      else if (ENDS_ACCESS.includes(error.code)) this.end(error.message);
      throw error;
    }
  }

  /** A result's pages from its first on, but no more than `most`. */
  async pages<Page extends { nextOffset: number | null; snapshotSha256?: string }>(
    name: ViewTool,
    args: Fields,
    first: Page,
    most = Infinity,
  ): Promise<Page[]> {
    const pages = [first];
    for (let offset = first.nextOffset; offset !== null && pages.length < most;) {
      const page = await this.call<Page>(name, { ...args, offset });
      if (page.snapshotSha256 !== first.snapshotSha256)
        throw new Error("It changed while it was being read.");
      pages.push(page);
      offset = page.nextOffset;
    }
    return pages;
  }
}
