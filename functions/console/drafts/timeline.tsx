import type { DraftNote } from "../../../shared/drafts/review/notes.ts";
import { Badge, Time } from "../ui/components.tsx";
import { visible } from "../views/visible.tsx";
import { fileAnchor } from "./forms.tsx";
import { Person, type ReviewProps } from "./parts.tsx";

const DEEDS: Record<DraftNote["kind"], string> = {
  comment: "commented",
  returned: "returned it",
  submitted: "asked for a review",
  updated: "brought in the saved files",
  merged: "merged it",
  discarded: "discarded it",
};

const Deed = ({ note }: { note: DraftNote }) => (
  <span class="muted">
    <Person {...note} /> {DEEDS[note.kind]} · <Time value={note.time} />
  </span>
);

/** Away from its line, a comment quotes it. */
export function Remark({ note, quotes = false }: { note: DraftNote; quotes?: boolean }) {
  const { path, side, line, lineText = "", changed } = note;
  return (
    <div class="panel remark">
      <header>
        <Deed note={note} />
        {changed && <Badge>{path ? "The line has changed since" : "The draft has changed since"}</Badge>}
      </header>
      {quotes && path && (
        <p class="quote prose">
          <a href={`#${fileAnchor(path)}`}>
            {visible(path)}, {side === "old" && "removed "}line {line}
          </a>
          <code>{visible(lineText)}</code>
        </p>
      )}
      <p class="message prose">{visible(note.text)}</p>
    </div>
  );
}

export const Timeline = ({ review: { draft, notes } }: ReviewProps) => (
  <section id="timeline" aria-label="Timeline">
    <ol class="timeline">
      <li class="muted">
        <Person {...draft} /> began the draft · <Time value={draft.createdAt} />
      </li>
      {draft.editors.map((editor) => (
        <li class="muted">
          <Person {...editor} /> has also changed its files
        </li>
      ))}
      {notes.map((note) => (
        <li>{note.text ? <Remark note={note} quotes /> : <Deed note={note} />}</li>
      ))}
    </ol>
  </section>
);
