// Reads the forms of a console page, to send them as a browser would.
const ENTITIES = { quot: '"', "#39": "'", lt: "<", gt: ">", amp: "&" };
export const unescaped = (text) => text.replace(/&(quot|#39|lt|gt|amp);/g, (_, name) => ENTITIES[name]);

const attributesOf = (tag) =>
  Object.fromEntries(tag.matchAll(/ ([\w-]+)="([^"]*)"/g).map(([, name, value]) => [name, unescaped(value)]));

function controlsOf(html) {
  const tags = html.matchAll(/<(input)( [^>]*)>|<(select|textarea|button)( [^>]*)>([^]*?)<\/\3>/g);
  return [...tags].map(([, input, own, tag = input, attributes = own, inner]) => {
    const control = { tag, ...attributesOf(attributes) };
    if (tag === "textarea") control.value = unescaped(inner.slice(1));
    if (tag === "select") {
      const options = inner.match(/<option [^>]*>/g).map(attributesOf);
      control.value = (options.find((option) => "selected" in option) ?? options[0]).value;
      control.lastOption = options.at(-1).value;
    }
    return control;
  });
}

const isSent = ({ tag, type, name, checked }) =>
  name && tag !== "button" && (!["checkbox", "radio"].includes(type) || checked !== undefined);

/** A page's posted forms. A button that sends a form of its own from within another counts as one more. */
export function formsOf(html) {
  const buttons = controlsOf(html).filter(({ tag }) => tag === "button");
  return [...html.matchAll(/<form( [^>]*method="post"[^>]*)>([^]*?)<\/form>/g)].flatMap(([, tag, inner]) => {
    const { action, id } = attributesOf(tag);
    const controls = controlsOf(inner);
    const own = [...controls, ...buttons.filter(({ form }) => id && form === id)].filter(
      ({ tag }) => tag === "button",
    );
    const first = own.find(({ name }) => name !== "buttonTicket");
    return [first, ...own.filter(({ name }) => name === "buttonTicket")].map((button) => {
      const sent = [...controls.filter(isSent), ...(button?.name ? [button] : [])];
      const fields = new URLSearchParams(sent.map(({ name, value = "" }) => [name, value]));
      const ticketField = fields.has("buttonTicket") ? "buttonTicket" : "formTicket";
      const ticket = JSON.parse(fields.get(ticketField) ?? "{}");
      return {
        name: ticket.name,
        ticket,
        ticketField,
        action,
        fields,
        controls: button === first ? controls : [],
        hasButton: Boolean(button),
      };
    });
  });
}

/** A form's fields, with `typed` in place of what the page put in them. */
export function filledIn({ fields }, typed = {}) {
  return new URLSearchParams([...[...fields].filter(([name]) => !(name in typed)), ...Object.entries(typed)]);
}
