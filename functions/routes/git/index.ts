// Each project as a Git remote, over smart HTTP.
import { Buffer } from "node:buffer";
import { CallError, errorStatuses, toFailure } from "../../../shared/base/errors.ts";
import { callSeries } from "../../../shared/call/invoke.ts";
import {
  bearerOf,
  callerWith,
  checkedOrigin,
  type EdgeContext,
  edgeHandler,
  replyHeaders,
  requestIdOf,
} from "../../../shared/edge/http/edge.ts";
import { NO_OBJECT } from "../../../shared/git/objects/formats.ts";
import { FLUSH, lines } from "../../../shared/git/wire/pkt-line.ts";
import { refsToFetch, refsToPush } from "../../internal/git-remote.ts";
import { answerFetch } from "./fetch.ts";
import { answerPush } from "./push.ts";

const FETCH = "git-upload-pack";
const PUSH = "git-receive-pack";

const CAPABILITIES = {
  [FETCH]:
    "multi_ack_detailed thin-pack side-band-64k no-progress shallow allow-tip-sha1-in-want allow-reachable-sha1-in-want",
  [PUSH]: "report-status side-band-64k delete-refs ofs-delta atomic push-options",
};

export const gitRoutes = edgeHandler()
  // Git shows its user a refusal only if that is plain text.
  .onError((error, c) => {
    const failure = toFailure(error, requestIdOf(c));
    const status = errorStatuses[failure.code];
    const headers = {
      ...replyHeaders(c, failure),
      ...(status === 401 && { "www-authenticate": 'Basic realm="Bondpad"' }),
      "content-type": "text/plain; charset=utf-8",
      "x-content-type-options": "nosniff",
    };
    const advice = status === 401 ? " For Git, give the token as the password." : "";
    return new Response(`${failure.code}: ${failure.message}${advice}\n`, { status, headers });
  })

  .get("/git/:project/info/refs", async (c) => {
    const service = c.req.query("service");
    const series = seriesFor(c);
    if (service !== FETCH && service !== PUSH)
      throw new CallError(
        "INVALID_ARGUMENT",
        "This remote speaks only smart HTTP. Use git clone, fetch or push.",
      );
    const { refs, branch, head } = await series.first(service === FETCH ? refsToFetch : refsToPush);
    const [first = `${NO_OBJECT} capabilities^{}`, ...others] = [
      ...(service === FETCH && head ? [`${head} HEAD`] : []),
      ...refs.flatMap(({ name, id, peeled }) => [
        `${id} ${name}`,
        ...(service === FETCH && peeled ? [`${peeled} ${name}^{}`] : []),
      ]),
    ];
    const capabilities = `${CAPABILITIES[service]} symref=HEAD:${branch} agent=bondpad`;
    const body = [
      lines([`# service=${service}`]),
      FLUSH,
      lines([`${first}\0${capabilities}`, ...others]),
      FLUSH,
    ];
    return answer(c, `${service}-advertisement`, Buffer.concat(body));
  })

  .post(`/git/:project/${FETCH}`, async (c) =>
    answer(c, `${FETCH}-result`, await answerFetch(c.req.raw, seriesFor(c))),
  )

  .post(`/git/:project/${PUSH}`, async (c) =>
    answer(c, `${PUSH}-result`, await answerPush(c.req.raw, seriesFor(c))),
  );

function seriesFor(c: EdgeContext) {
  checkedOrigin(c);
  const encoded = /^Basic +(\S+)$/i.exec(c.req.header("authorization") ?? "")?.[1];
  const [user, ...password] = Buffer.from(encoded ?? "", "base64")
    .toString()
    .split(":");
  const token = bearerOf(c) ?? (password.join(":") || user);
  return callSeries(callerWith(c, token, "tools"), {
    projectId: c.req.param("project")?.replace(/\.git$/, ""),
  });
}

function answer(c: EdgeContext, type: string, body: Uint8Array | ReadableStream<Uint8Array>): Response {
  return new Response(body, { headers: { ...replyHeaders(c), "content-type": `application/x-${type}` } });
}
