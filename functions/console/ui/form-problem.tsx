// A form's refusal, in a person's words.
import { errorStatuses, type Failure } from "../../../shared/base/errors.ts";
import { type ChangedFacts, changedFacts } from "../../../shared/call/forms.ts";
import { Notice } from "./components.tsx";
import type { Problem } from "./form-state.ts";

/** Words in place of an action's own, by a refusal's `reason`, its `argument` or its code. */
export type Wording = Record<string, string | { field: string; message?: string }>;

const USUAL: Wording = {
  SLUG_TAKEN: { field: "slug" },
  EMAIL_TAKEN: { field: "email" },
  GENERATION_CONFLICT:
    "The project was reset or restored since the page was shown, so nothing was done. This is how it is now.",
};

export function problemOf({ code, message, details = {} }: Failure, wording: Wording = {}): Problem {
  const argument = typeof details.argument === "string" ? details.argument.split(/[.[]/)[0] : undefined;
  const all = { ...USUAL, ...wording };
  const words = all[String(details.reason)] ?? all[String(argument)] ?? all[code];
  const own = typeof words === "string" ? { message: words } : words;
  return {
    status: errorStatuses[code],
    message: own?.message ?? message,
    field: typeof words === "object" ? words.field : argument,
    changed: changedFacts.safeParse(details.changed).data,
  };
}

function Difference({ label, before, now }: ChangedFacts[number]) {
  const told = () => {
    if (now === undefined) return `was ${before}, and is gone`;
    if (before === undefined) return `is now ${now}`;
    return before === now ? `${now}, with other content` : `was ${before}, and is now ${now}`;
  };
  return (
    <li>
      <strong>{label}:</strong> {told()}
    </li>
  );
}

export function ProblemNotice({ message, changed }: Problem) {
  if (!changed) return <Notice tone="danger">{message}</Notice>;
  return (
    <div class="notice tone-warning prose" role="alert">
      <p>Nothing was done, because this has changed since the page was shown:</p>
      <ul>{changed.map(Difference)}</ul>
      <p>The page now shows how things are. Check it, and try again if you still want to.</p>
    </div>
  );
}
