// Diffs, and the page on which a draft is reviewed.
export const review = `
.diff { font: 0.8125rem/1.6 var(--mono); tab-size: 4 }
.diff .line { display: grid; grid-template-columns: 6ch 6ch minmax(0, 1fr) }
.diff .halves { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)) }
.diff .halves > .line { grid-template-columns: 6ch minmax(0, 1fr) }
.diff .halves > div + div { border-left: 1px solid var(--line) }
.diff .line > :is(span, a) { padding-right: 1ch; color: var(--muted); text-align: right; text-decoration: none; user-select: none; outline-offset: -2px }
.diff .line > a:is(:hover, :focus-visible) { background: var(--accent); color: var(--on-accent) }
/* A line that wraps goes on under its text, not under its mark. */
.diff .line > code { padding: 0 1ch 0 2ch; font: inherit; text-indent: -1ch; white-space: pre-wrap; overflow-wrap: anywhere; unicode-bidi: bidi-override }
.diff small { color: var(--muted); user-select: none }
.diff .added { background: var(--success-soft) }
.diff .removed { background: var(--danger-soft) }
.diff .absent { background: var(--sunken) }
.diff .hunk { background: var(--info-soft); color: var(--info) }
.diff :is(ins, del) { border-radius: 2px; text-decoration: none }
.diff ins { background: color-mix(in srgb, var(--success) 26%, transparent) }
.diff del { background: color-mix(in srgb, var(--danger) 26%, transparent) }
.diff > details, .panel > details { padding: 0; border: 0; border-radius: 0 }
.diff > details > *, .panel > details > * { margin: 0 }
.diff summary { padding: 0.15rem 1rem; border-radius: 0; background: var(--info-soft); color: var(--info); font-weight: 400; outline-offset: -2px }
.diff aside { padding: 0.75rem 1rem; border-block: 1px solid var(--line); background: var(--page); font: 0.875rem/1.55 system-ui, sans-serif }
.diff aside > * { max-width: 48rem }
mark.unseen { margin-inline: 1px; padding-inline: 2px; outline: 1px solid var(--warning); font: 600 0.6875rem var(--mono) }

.count { margin-left: 0.35rem; padding: 0 0.4rem; border-radius: 1rem; background: var(--accent); color: var(--on-accent); font-size: 0.75rem }
.draft-title { font-size: 1.25rem; line-height: 1.3 }
.draft-title + p { margin-top: 0.4rem }
.review :is(section, form, h2)[id] { scroll-margin-top: 1rem }
.review #line-comment { scroll-margin-top: 40vh }
.review .field { max-width: none }
.review textarea { font: inherit }
.review .panel > header { align-items: center }
.review .panel > header h2 { color: var(--text) }
.more { color: var(--success) }
.fewer { color: var(--danger) }
.timeline { margin: 0 0 0 0.4rem; padding: 0; border-left: 2px solid var(--line); list-style: none }
.timeline > li { position: relative; margin: 0; padding: 0.35rem 0 0.35rem 1.2rem }
.timeline > li::before { content: ""; position: absolute; top: 0.75rem; left: -6px; width: 10px; height: 10px; border: 2px solid var(--edge); border-radius: 50%; background: var(--page) }
.timeline > li:has(> .panel)::before { top: 1.2rem }
.remark > .quote { border-bottom: 1px solid var(--line) }
.remark > header { justify-content: start; gap: 0.3rem 0.5rem }
.remark > p.message { color: var(--text) }
.quote code { display: block; white-space: pre-wrap; overflow-wrap: anywhere }
.checks { padding: 0; list-style: none }
.checks > li { display: flex; flex-wrap: wrap; align-items: start; gap: 0.5rem 1.5rem; margin: 0; padding: 0.7rem 1rem }
.checks > li + li, .checks + details { border-top: 1px solid var(--line) }
.checks > li > .prose { flex: 1 1 20rem }
.checks dl { flex: none; width: 13rem; gap: 0.2rem 0.75rem; font-size: 0.8125rem }
.evidence { padding: 0; list-style: none }
.evidence > li { max-width: none; margin: 0; padding: 0.7rem 1rem }
.evidence > li + li { border-top: 1px solid var(--line) }
:is(.diff, .source) .reach { display: inline-block; margin-left: 2ch; padding: 0 0.4rem; border-radius: 1rem; background: var(--sunken); color: var(--muted); font: 0.6875rem/1.6 system-ui, sans-serif; text-indent: 0; user-select: none }
:is(.diff, .source) .reach.uncovered { background: var(--danger-soft); color: var(--danger) }
:is(.diff, .source) .reach.partial { background: var(--warning-soft); color: var(--warning) }
:is(.diff .line, .source > div):has(.reach.uncovered) { box-shadow: inset 3px 0 var(--danger) }
:is(.diff .line, .source > div):has(.reach.partial) { box-shadow: inset 3px 0 var(--warning) }
.source > div:has(.reach.uncovered) { background: var(--danger-soft) }
.source > div:has(.reach.reached) { box-shadow: inset 3px 0 var(--success) }
:is(.checks, .evidence) .actions { gap: 0.3rem 0.9rem; margin-top: 0.2rem; font-size: 0.8125rem }
:is(.checks, .evidence) .button, .panel > header .button { min-height: 1.75rem; padding-block: 0.1rem; font-size: 0.8125rem }
.panel > details > summary { padding: 0.6rem 1rem; outline-offset: -2px }
.switch { display: flex; flex-wrap: wrap; gap: 0.2rem 0.9rem }
.switch a[aria-current] { color: var(--text); font-weight: 600; text-decoration: none }
.shell > main:has(.halves) { max-width: 110rem }

@media (max-width: 52rem) {
  .diff { font-size: 0.75rem }
  .checks dl { display: flex; flex-wrap: wrap; width: auto; max-width: 100% }
  .diff .line { grid-template-columns: 5ch 5ch minmax(0, 1fr) }
  .diff .halves > .line { grid-template-columns: 5ch minmax(0, 1fr) }
}
`;
