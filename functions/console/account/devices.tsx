import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { getIdentity } from "../../tools/browse.ts";
import { page } from "../ui/layout.tsx";
import { SuccessNotice } from "../ui/outcome.tsx";
import { run } from "../ui/session.ts";
import { accessCards } from "./access-cards.tsx";
import { accessRoutes } from "./access-routes.tsx";

const PATH = "/console/devices";

async function self(c: EdgeContext) {
  const { user } = await run(c, getIdentity);
  return { userId: user.id, email: user.email, section: PATH, path: PATH };
}

export const devicesPage = accessRoutes(PATH, self).get(PATH, async (c) => {
  const { userId, email } = await self(c);
  return page(
    c,
    { title: "Devices", section: PATH },
    <>
      <p class="muted">
        Every assistant, script, runner and browser that can act as {email}. Revoking one holds from its next
        call.
      </p>
      <SuccessNotice c={c} />
      {await accessCards(c, PATH, userId)}
    </>,
  );
});
