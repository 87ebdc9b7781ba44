import { CallError } from "../base/errors.ts";
import { clip, nearestName } from "../base/text.ts";
import type { Action } from "./action.ts";
import type { FormCheck } from "./forms.ts";
import type { Call } from "./messages.ts";
import { mcpName, type Tool } from "./tool.ts";

type UnknownToolCode = "UNKNOWN_TOOL" | "INVALID_ARGUMENT";

/** Every action of this release. The edge and the Durable Objects share one catalog. */
export class Catalog {
  readonly tools: Tool[];
  readonly groups: string[];
  readonly #tools: Map<string, Tool>;
  readonly #actions: Map<string, Action>;
  readonly #forms: FormCheck[];

  constructor(tools: Tool[], otherActions: Action[], forms: FormCheck[] = []) {
    this.#forms = forms;
    this.tools = tools;
    this.groups = [...new Set(tools.map((tool) => tool.group))];
    this.#tools = new Map(tools.flatMap((tool) => [tool.name, mcpName(tool)].map((name) => [name, tool])));
    this.#actions = new Map([...tools, ...otherActions].map((action) => [action.name, action]));
  }

  /** Finds a tool by its dotted or MCP name. Callers of a compatible service prefix the name. */
  findTool(name: string): Tool | undefined {
    return this.#tools.get(name.replace(/^altifigence\./, ""));
  }

  tool(name: string, code?: UnknownToolCode): Tool {
    const tool = this.findTool(name);
    if (tool) return tool;
    throw this.unknownTool(name, code);
  }

  /** The tools that an argument names, each once. */
  named(names: string[] = []): Tool[] {
    return [...new Set(names.map((name) => this.tool(name, "INVALID_ARGUMENT")))];
  }

  action(name: string): Action | undefined {
    return this.#actions.get(name);
  }

  /** The form of the console that made a call, if one did. */
  formOf({ form }: Call): FormCheck | undefined {
    return form && this.#forms.find(({ name }) => name === form.name);
  }

  /** Finds an internal action by name, for code in `shared/`, which cannot import its definition. */
  internal(name: string): Action {
    const action = this.action(name);
    if (!action) throw new TypeError("The catalog lacks an internal action");
    return action;
  }

  /** The hint names only one of `offered`. */
  unknownTool(name: string, code: UnknownToolCode = "UNKNOWN_TOOL", offered = this.tools): CallError {
    const nearest = nearestName(
      name,
      offered.map((tool) => tool.name),
    );
    const hint = nearest === undefined ? "" : ` Did you mean ${nearest}?`;
    return new CallError(code, `There is no tool named ${clip(name)}.${hint}`, { nearest });
  }
}
