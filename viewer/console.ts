// The viewer on the console's page: tools go through the page's own route, and the view lives in the address.
import * as z from "zod/mini";
import { mount } from "./mount.ts";
import type { CallTool } from "./tools.ts";
import { fromQuery, toQuery, type View } from "./view.ts";

/** A longer view goes in the fragment, which no server has to accept. */
const MAX_QUERY_LENGTH = 2000;
/** Browsers limit how often a page may change its address. */
const ADDRESS_PAUSE = 100;

const root = document.querySelector<HTMLElement>("#viewer");
const { jobId = "", toolsUrl = "", sourceUrl = "", formToken = "" } = root?.dataset ?? {};

const reply = z.union([z.object({ error: z.string() }), z.object({ result: z.unknown() })]);

const callTool: CallTool = async (name, args) => {
  const body = new URLSearchParams({ formToken, name, arguments: JSON.stringify(args) });
  const response = await fetch(toolsUrl, { method: "POST", body }).catch(() => undefined);
  const { data } = z.safeParse(reply, await response?.json().catch(() => undefined));
  if (!data) throw new Error("Bondpad did not answer. Check your connection, and reload the page.");
  if ("error" in data) throw new Error(data.error);
  return data.result;
};

function addressOf(view: View) {
  const query = toQuery(view);
  if (query.length <= MAX_QUERY_LENGTH) return `?${query}`;
  // The page itself still needs these.
  const { artifact, against } = view;
  return `?${toQuery({ jobId, artifact, against })}#?${query}`;
}

let timer: number | undefined;
function onChange(view: View) {
  clearTimeout(timer);
  timer = setTimeout(() => history.replaceState(null, "", addressOf(view)), ADDRESS_PAUSE);
}

if (root) {
  void mount(root, {
    callTool,
    view: fromQuery(jobId, location.hash.startsWith("#?") ? location.hash.slice(1) : location.search),
    onChange,
    sourceUrl: (path, line) => `${sourceUrl}?${new URLSearchParams({ path, line: String(line) })}#L${line}`,
  });
}
