// Many older designs break two rules that Icarus now enforces. Its error alone does not say what to change.

const NOTE = /^(.+?):(\d+): +: (.*)/;

/** Advice on the first error in a compiler's output, from the note under it. */
export function adviceOn(output: string[]): string | undefined {
  const at = output.findIndex((line) => line.includes(": error: "));
  const [, path, line, note = ""] = (at >= 0 && NOTE.exec(output[at + 1] ?? "")) || [];
  // If a parent module has the same name in it, the note points there.
  const place = output[at]?.startsWith(`${path}:`) ? `, on line ${line}` : "";
  if (note.includes("declaration after use"))
    return `The name seems to be declared only later${place}. Icarus 11 allowed that. Move the declaration above its first use.`;
  if (note.startsWith("It was declared here as a net"))
    return `It is first declared as a net${place}. If that is in a port list, which Icarus 11 allowed, give the port its type there and remove the second declaration.`;
  return undefined;
}
