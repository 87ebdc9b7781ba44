// A page that keeps itself up to date. A reload would take the focus, and whatever is being typed.
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { asset } from "../styles/stylesheet.ts";
import { allowOwnScript } from "./headers.ts";

const SCRIPT = `
const main = document.querySelector("main");
const all = (selector) => [...main.querySelectorAll(selector)];
const status = () => main.querySelector("[data-live]");
const nameOf = (element) =>
  [element.tagName, element.ariaLabel ?? (element.querySelector("summary") ?? element).textContent].join();
const namesakes = (name) => all("a, button, summary, details, [tabindex]").filter((each) => nameOf(each) === name);

/** Gives a function that finds the element's successor, once the content has been replaced. */
function finderOf(element) {
  const name = nameOf(element);
  const index = namesakes(name).indexOf(element);
  return () => namesakes(name)[index];
}

const isTyping = () =>
  all("textarea, input:not([type=hidden])").some(
    (field) => field === document.activeElement || field.checked !== field.defaultChecked ||
      (field.type !== "checkbox" && field.type !== "radio" && field.value !== field.defaultValue),
  );

function show(fresh) {
  if (fresh.textContent === main.textContent) return;
  const focused = main.contains(document.activeElement) && finderOf(document.activeElement);
  const opened = all("details[open]").map(finderOf);
  main.replaceChildren(...fresh.childNodes);
  for (const find of opened) find()?.setAttribute("open", "");
  if (focused) (focused() ?? main).focus({ preventScroll: true });
}

async function update() {
  const response = await fetch(location.href);
  if (!response.ok || response.redirected) throw new Error("The page was refused");
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
  if (isTyping()) status().textContent = "This page is not updated while you type.";
  else show(fresh);
}

while (status()) {
  await new Promise((resolve) => setTimeout(resolve, 3000));
  if (document.hidden) continue;
  await update().catch(() => (status().textContent = "This page could not be updated. Reload it."));
}
`;

export const liveScript = asset("/console/live.js", "text/javascript; charset=utf-8", SCRIPT);

/** The page is updated for as long as it holds this. One that answers a form is not, or its message would go. */
export function keepUpToDate(c: EdgeContext, until: string) {
  if (c.req.method !== "GET") return null;
  allowOwnScript(c);
  return (
    <p class="hint">
      <span data-live role="status">
        This page keeps itself up to date until {until}.
      </span>
      <noscript> That needs JavaScript, so reload it yourself.</noscript>
      <script type="module" src={liveScript.url} />
    </p>
  );
}
