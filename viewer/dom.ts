// Builds elements. Text only ever becomes a text node, so a signal's name cannot turn into markup.
type Attributes = Record<string, string | number | undefined>;
export type Child = Node | string | false | null | undefined;

export function fill<Target extends Element>(
  target: Target,
  attributes: Attributes,
  children?: Child[],
): Target {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined) target.removeAttribute(name);
    else target.setAttribute(name, String(value));
  }
  if (children) target.replaceChildren(...children.flatMap((child) => child || []));
  return target;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const ICONS = {
  panel: "M2 3h12v10H2zM6 3v10",
  zoomIn: "M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0M10.4 10.4 14 14M5 7h4M7 5v4",
  zoomOut: "M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0M10.4 10.4 14 14M5 7h4",
  fit: "M2 3v10M14 3v10M4.5 8h7M6.5 6l-2 2 2 2M9.5 6l2 2-2 2",
  previous: "M1 13h3V3h3M15 8H7.5M10 5.5 7.5 8l2.5 2.5",
  next: "M9 13h3V3h3M1 8h7.5M6 5.5 8.5 8 6 10.5",
  marker: "M4 14V2.5h8L10 5.5l2 3H4",
  up: "M8 13V3M4 7l4-4 4 4",
  down: "M8 3v10M4 9l4 4 4-4",
  close: "M4 4l8 8M12 4l-8 8",
  plus: "M8 3v10M3 8h10",
  chevron: "M6 4l4 4-4 4",
  bit: "M1 12h4V4h6v8h4",
  bus: "M1 8l2.5-4h9L15 8l-2.5 4h-9z",
};
export type Icon = keyof typeof ICONS;

export const icon = (name: Icon) =>
  svg(
    "svg",
    { class: "wv-icon", viewBox: "0 0 16 16", "aria-hidden": "true" },
    svg("path", { d: ICONS[name] }),
  );

export function button(attributes: Attributes, onPress: () => void, ...children: Child[]) {
  const element = html("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", onPress);
  return element;
}

export const iconButton = (name: Icon, label: string, onPress: () => void, key?: string) =>
  button({ "aria-label": label, title: key ? `${label} (${key})` : label }, onPress, icon(name));

export const clamp = (value: number, least: number, most: number) => Math.min(Math.max(value, least), most);

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
