// Many older designs break two rules that Icarus now enforces. Its error alone does not say what to change.

const NOTE = /^(.+?:\d+): +: (.*)/;

/** Advice on the first error in a compiler's output, from the note under it. */
export function adviceOn(output: string[]): string | undefined {
  const at = output.findIndex((line) => line.includes(": error: "));
  const [, place, note = ""] = (at >= 0 && NOTE.exec(output[at + 1] ?? "")) || [];
  if (note.includes("declaration after use"))
    return `The name is declared only later, at ${place}. Move that above its first use, as Icarus 11 did not yet require.`;
  if (note.startsWith("It was declared here as a net"))
    return `It is first declared at ${place}. If that is a port list, give the port its type there and remove the second declaration, which Icarus 11 still allowed.`;
  return undefined;
}
