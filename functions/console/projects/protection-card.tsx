import type { Facts } from "../../../shared/call/forms.ts";
import { setNda } from "../../admin/projects.ts";
import { Badge, Button, Notice } from "../ui/components.tsx";
import { defineForm } from "../ui/define-form.tsx";
import { pageQuery } from "../ui/form-state.ts";
import { Checkbox, FormCard } from "../ui/forms.tsx";
import { type PageProps, projectUrl } from "../ui/project.tsx";

interface Level {
  ndaProtected: boolean;
  locked?: boolean;
}

const nameOf = ({ ndaProtected, locked }: Level) => (locked ? "on, and locked" : ndaProtected ? "on" : "off");
const factsOf = (level: Level): Facts => ({ "NDA protection": nameOf(level) });

export const protectionForm = defineForm({
  name: "settings.nda",
  action: setNda,
  current: (_, { workspace: { guard } }) => factsOf({ ...guard.state(), ...guard.lock() }),
  undoable: true,
  args: ({ fields }) => ({ protected: fields.protected ?? true, lock: fields.lock ?? false }),
  done: (_, sent) => projectUrl(sent, "settings?done=nda#nda"),
});

function Levels() {
  return (
    <div class="prose stack">
      <p>
        <strong>Protected.</strong> No assistant, token, Git client, Slack command or hook can read or change
        the files, history, drafts, settings or results. Jobs and terminals are ended. Members still see
        everything in this console.
      </p>
      <p>
        That alone does not stop a token from deleting the project or changing its members or source, nor an
        admin token from resetting it, or from making a sign-in link to open it and switch protection off.
      </p>
      <p>
        <strong>Locked</strong> stops those too. No connection, admin token or session from an admin token's
        link can:
      </p>
      <ul>
        <li>open, unlock, reset or delete the project, or change its members, source or hooks</li>
        <li>
          change the identity provider, promote an account, or create an administrator while single sign-on is
          set up
        </li>
        <li>activate an administrator or a member of this project</li>
      </ul>
      <p>The lock does not stop:</p>
      <ul>
        <li>a token from seeing the name, members, source and hooks, or from renaming the project</li>
        <li>an admin token from deactivating its members or signing them out</li>
        <li>
          an administrator who signs in as a person from joining it. Check the administrators and the identity
          provider before you lock: an admin token may have chosen them
        </li>
        <li>the operator, who can make backups and sign in as an owner</li>
      </ul>
    </div>
  );
}

/** `isPerson` says whether this session could still open the project once it is locked. */
export function Protection({ c, project, isPerson }: PageProps & { isPerson: boolean }) {
  const { ndaProtected, locked, role } = project;
  const switches = (
    <protectionForm.Form c={c} project={project} shown={factsOf(project)}>
      {ndaProtected ? (
        <div class="actions">
          <Button name="lock" value={String(!locked)} variant={locked ? "plain" : "primary"}>
            {locked ? "Unlock" : "Lock the project"}
          </Button>
          <Button name="protected" value="false" variant="danger">
            Switch protection off
          </Button>
        </div>
      ) : (
        <>
          <Checkbox label="Lock it too" name="lock" checked />
          <Button>Switch protection on</Button>
        </>
      )}
    </protectionForm.Form>
  );
  return (
    <FormCard
      name="nda"
      title="NDA protection"
      description="Keeps this project from assistants and tokens."
      done={pageQuery(c, "done") === "nda" && "Saved. It holds from the very next call."}
    >
      <p>
        Protection is <Badge tone={ndaProtected ? "warning" : "neutral"}>{nameOf(project)}</Badge>
      </p>
      <Levels />
      {role === "owner" && !isPerson && (
        <Notice tone="warning">
          This session stems from an admin token's link, or from before an upgrade, so it cannot open the
          project once it is locked. You would then sign in with single sign-on, or with a link from the
          operator.
        </Notice>
      )}
      {role === "owner" ? switches : <p class="muted">Only an owner of the project can switch it.</p>}
    </FormCard>
  );
}
