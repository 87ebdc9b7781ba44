// FuseSoC's names, vendor:library:name:version, and the versions that a dependency takes.

export interface Vlnv {
  /** vendor:library:name, which all versions of a core share. */
  id: string;
  name: string;
  version: string;
  revision: number;
  relation: string;
}

/** Undefined if it is no such name. The oldest form is name-version-r1. */
export function readVlnv(text: string): Vlnv | undefined {
  const [, relation, rest = ""] = /^(>=|<=|[<>~^=])?(.*)$/s.exec(text.trim()) ?? [];
  const parts = rest.split(":");
  if (rest === "" || rest.length > 500 || parts.length === 2 || parts.length > 4) return undefined;
  const isBare = parts.length === 1;
  const words = (isBare ? rest : (parts[3] ?? "")).split("-");
  const revision = words.length > 1 && /^r\d+$/.test(words.at(-1) ?? "") ? Number(words.pop()?.slice(1)) : 0;
  const endsInVersion = words.length > 1 && /^\d/.test(words.at(-1) ?? "");
  const version = isBare ? (endsInVersion ? words.pop() : "") : words.join("-");
  const [vendor, library, name = ""] = isBare ? ["", "", words.join("-")] : parts;
  const isVersioned = Boolean(version) || revision > 0;
  if (relation && !isVersioned) return undefined;
  const id = `${vendor}:${library}:${name}`;
  return { id, name, version: version || "0", revision, relation: relation ?? (isVersioned ? "=" : ">=") };
}

/** The numbers that a version starts with, and what follows them, as `rc1` does. */
function split(version: string) {
  const [, numbers = "", suffix = ""] = /^([\d.]*)(.*)$/s.exec(version) ?? [];
  return { numbers: numbers.split(".").map(Number), suffix };
}

/** 1.0 equals 1.0.0, and comes after 1.0rc1. */
export function compareVersions(a: Vlnv, b: Vlnv): number {
  const [first, second] = [split(a.version), split(b.version)];
  for (let at = 0; at < Math.max(first.numbers.length, second.numbers.length); at++) {
    const difference = (first.numbers[at] ?? 0) - (second.numbers[at] ?? 0);
    if (difference !== 0) return difference;
  }
  const stage = (suffix: string) => (suffix === "" ? 1 : suffix.startsWith("post") ? 2 : 0);
  return (
    stage(first.suffix) - stage(second.suffix) ||
    first.suffix.localeCompare(second.suffix, "en", { numeric: true }) ||
    a.revision - b.revision
  );
}

export function satisfies(core: Vlnv, wanted: Vlnv): boolean {
  const order = compareVersions(core, wanted);
  const { relation } = wanted;
  if (relation !== "^" && relation !== "~") return relation.includes(order < 0 ? "<" : order > 0 ? ">" : "=");
  const [has, wants] = [split(core.version).numbers, split(wanted.version).numbers];
  const fixed = relation === "^" ? [0] : [0, 1];
  return order >= 0 && fixed.every((at) => (has[at] ?? 0) === (wants[at] ?? 0));
}
