import type { Child } from "hono/jsx";

/** What draws nothing, passes for a space, or turns the text around. An emoji may have its one selector. */
const UNSEEN =
  /((?![\t\n ]|(?<=\p{Extended_Pictographic})\uFE0F)[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u;

const codeOf = (character: string) =>
  `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;

/** Text with each such character replaced by its code, so that it reads as a compiler reads it. */
export const visible = (text: string): Child[] =>
  text.split(UNSEEN).map((part, at) =>
    at % 2 === 0 ? (
      part
    ) : (
      <mark class="unseen" title="An invisible or bidirectional character">
        {codeOf(part)}
      </mark>
    ),
  );
