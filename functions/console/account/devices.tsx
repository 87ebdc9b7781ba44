import type { EdgeContext } from "../../../shared/http/edge.ts";
import { getIdentity } from "../../tools/browse.ts";
import { page } from "../layout.tsx";
import { run } from "../session.ts";
import { accessCards } from "./access-cards.tsx";
import { accessRoutes } from "./access-routes.tsx";
import { Outcome } from "./outcome.tsx";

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
      <Outcome c={c} />
      {await accessCards(c, PATH, userId)}
    </>,
  );
});
