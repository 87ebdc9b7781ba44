/** Past this length V8's own search can take the product of both lengths, on repetitive text. */
const LONGEST_NATIVE_SEARCH = 250;

/** Where a text starts in another, found in linear time. */
export function* occurrences(
  text: string,
  wanted: string,
  { from = 0, overlap = false } = {},
): Generator<number, void, void> {
  if (wanted.length > text.length) return;
  if (wanted.length > LONGEST_NATIVE_SEARCH) return yield* knuthMorrisPratt(text, wanted, from, overlap);
  const stride = overlap ? 1 : wanted.length;
  for (let at = text.indexOf(wanted, from); at !== -1; at = text.indexOf(wanted, at + stride)) yield at;
}

function* knuthMorrisPratt(
  text: string,
  wanted: string,
  from: number,
  overlap: boolean,
): Generator<number, void, void> {
  // For each length matched, how much of it still matches after the shortest shift.
  const fallback = new Uint32Array(wanted.length + 1);
  function extend(matched: number, code: number): number {
    let length = matched;
    while (length > 0 && wanted.charCodeAt(length) !== code) length = fallback[length] ?? 0;
    return wanted.charCodeAt(length) === code ? length + 1 : 0;
  }
  for (let index = 1; index < wanted.length; index++) {
    fallback[index + 1] = extend(fallback[index] ?? 0, wanted.charCodeAt(index));
  }

  for (let index = from, matched = 0; index < text.length; index++) {
    matched = extend(matched, text.charCodeAt(index));
    if (matched < wanted.length) continue;
    yield index + 1 - matched;
    matched = overlap ? (fallback[matched] ?? 0) : 0;
  }
}
