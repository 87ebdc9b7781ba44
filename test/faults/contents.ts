// Every text that a client has written, by its version, so that the model need hold only versions.
import { sha256 } from "../../shared/base/hash.ts";

const texts = new Map();

export function remember(text) {
  const version = sha256(text);
  texts.set(version, text);
  return version;
}

export const textOf = (version) => texts.get(version);

export const edited = (version, { oldText, newText }) => remember(textOf(version).replace(oldText, newText));
