const REDACTED = "[redacted]";

/** Secrets that can be recognized by their own shape. */
const TOKENS = [
  /-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----[^]*?(?:-----END [A-Z ]*-----|$)/g,
  /\bbondpad_[0-9a-f-]{36}_[\w-]+/g,
  /\b(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|whsec_|npm_|[sr]k_(?:live|test)_)[\w+/=-]{10,}/g,
  /\bsk-[\w-]{16,}/g,
  /\b(?:AKIA|ASIA)[0-9A-Z]{16}\b/g,
  /\bAIza[\w-]{30,}/g,
  /\beyJ[\w-]{5,}\.[\w-]{5,}\.[\w-]*/g,
];

/** Secrets that are recognized by the label before them. The label is the first group, and is kept. */
const LABELLED = [
  /(\bauthorization["']?\s?[:=]\s?["']?(?:bearer |basic |token )?)[^\s"']+/gi,
  /(\bhooks\.slack\.com\/services\/)[\w/]+/g,
  /(\bbearer )[\w.~+/=-]{8,}/gi,
  /(:\/\/[^\s/:@]*:)[^\s/@]+(?=@)/g,
  // Compilers write "unexpected token: ';'", so a bare `token` counts only before `=` or in JSON.
  /((?:password|passwd|secret|(?:api|access|private|secret)[_-]?key|[_-]token)["']?\s*[:=]\s*|--(?:password|token|api-key) +|token(?:=|":\s?))(?:"[^"]*"|'[^']*'|[^\s,;&]+)/gi,
];

/** Removes the common shapes of secrets. It cannot know every shape. */
export function redact(text: string): string {
  const withoutTokens = TOKENS.reduce((rest, shape) => rest.replaceAll(shape, REDACTED), text);
  return LABELLED.reduce((rest, shape) => rest.replaceAll(shape, `$1${REDACTED}`), withoutTokens);
}
