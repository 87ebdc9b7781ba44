import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { getIdentity } from "../../tools/browse.ts";
import { pageWithForms } from "../ui/form-page.tsx";
import { page } from "../ui/layout.tsx";
import { SuccessNotice } from "../ui/outcome.tsx";
import { run } from "../ui/session.ts";
import { accessCards } from "./access-cards.tsx";
import { accessForms } from "./access-forms.tsx";

const PATH = "/console/devices";

async function showDevices(c: EdgeContext) {
  const { id, email } = (await run(c, getIdentity)).user;
  return page(
    c,
    { title: "Devices", section: PATH },
    <>
      <p class="muted">
        Every assistant, script, runner and browser that can act as {email}. Revoking one holds from its next
        call.
      </p>
      <SuccessNotice c={c} />
      {await accessCards(c, id, email)}
    </>,
  );
}

export const devicesPage = pageWithForms(PATH, showDevices, accessForms);
