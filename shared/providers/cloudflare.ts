// On Cloudflare a `fetch` that fails may not throw: it gets a reply that Cloudflare wrote, not the service.

/** 520 to 526 are faults of the connection, and 530 is a name that does not resolve. */
const isConnectionFault = (status: number) => (status >= 520 && status <= 526) || status === 530;

/** Cloudflare's error page, as plain text and as HTML. */
const ERROR_PAGE = /^error code: 1\d{3}\s*$|^\s*<[^]*\bid="cf-error-details"/;

/** Why a request failed, if its reply is Cloudflare's own. A `blocked` request never reached the service. */
export function cloudflareFault({
  status,
  headers,
  text,
}: {
  status: number;
  headers: Headers;
  text: string;
}) {
  if (isConnectionFault(status)) return "unreachable";
  const isOwn = () => headers.get("cf-mitigated") === "challenge" || ERROR_PAGE.test(text);
  if (status < 400 || status === 429 || !isOwn()) return undefined;
  return status < 500 ? "blocked" : "unreachable";
}
