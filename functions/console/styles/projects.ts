// A project's tabs, its source and the picture of its hierarchy.
export const projects = `
.page-title .summary { flex-basis: 100%; color: var(--muted) }
.tabs { display: flex; flex-wrap: wrap; gap: 0 1.4rem; margin-top: -0.4rem; border-bottom: 1px solid var(--line) }
.tabs a { margin-bottom: -1px; padding: 0.5rem 0; border-bottom: 2px solid transparent; color: var(--muted); font-weight: 540; text-decoration: none }
.tabs a:hover { color: var(--text) }
.tabs a[aria-current] { border-color: var(--accent); color: var(--text) }
.toolbar { display: flex; flex-wrap: wrap; align-items: center; justify-content: space-between; gap: 0.75rem }
.search { flex: 0 1 24rem; flex-direction: row; gap: 0.5rem }
.search input { flex: 1; width: 0 }
.crumbs { min-width: 0; font-size: 0.9375rem; color: var(--muted); overflow-wrap: anywhere }
.crumbs strong { color: var(--text) }
.split .field { max-width: none }
.prose { min-width: 10rem; overflow-wrap: anywhere }
.message { white-space: pre-wrap }
.excerpt { display: -webkit-box; overflow: hidden; -webkit-box-orient: vertical; -webkit-line-clamp: 2 }
.icon { margin-right: 0.55rem; vertical-align: -0.2em; fill: none; stroke: var(--muted); stroke-linejoin: round; stroke-width: 1.2 }
.icon.folder { fill: var(--accent-soft); stroke: var(--accent) }
.listing :is(td, th):last-child { width: 1%; text-align: right; white-space: nowrap }
.listing td { padding-block: 0.42rem; overflow-wrap: anywhere }
.listing td > a { color: var(--text); font-weight: 400 }
.changed thead { display: none }
.changed tbody tr:first-child { border: 0 }
.changed .toolbar + p { margin-top: -0.6rem }
.secret + .hint { margin-top: 0.3rem }
.changed td .actions { justify-content: end }
#commit-form:not(:has(textarea)) { display: none }
.conflict > .sides { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 20rem), 1fr)) }
.conflict > .sides > div { min-width: 0; padding: 0.5rem 1rem; background: var(--success-soft); font-size: 0.8125rem }
.conflict > .sides > div + div { background: var(--info-soft) }
.conflict pre { overflow: auto; white-space: pre-wrap; overflow-wrap: anywhere; max-height: 24rem; margin: 0.25rem 0 0; font: 0.8125rem/1.6 var(--mono); tab-size: 4 }
.conflict > .actions { gap: 0 1.25rem; padding: 0.25rem 1rem; border-top: 1px solid var(--line) }
.editor .field { max-width: none }

.panel { overflow: hidden; border: 1px solid var(--line); border-radius: 10px; background: var(--surface) }
.panel > header { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 0.3rem 1rem; padding: 0.5rem 1rem; border-bottom: 1px solid var(--line); background: var(--sunken); color: var(--muted); font-size: 0.8125rem; overflow-wrap: anywhere }
.panel > .empty { border: 0 }
.scroller { overflow-x: auto; outline-offset: -2px }
.source { width: max-content; min-width: 100%; padding: 0.5rem 0; font: 0.8125rem/1.6 var(--mono); tab-size: 4; white-space: pre }
.source > div { padding-right: 1rem; scroll-margin-top: 30vh }
.source > div > a { display: inline-block; width: 8ch; padding-right: 2ch; color: var(--muted); text-align: right; text-decoration: none; user-select: none }
.source > div > a:hover { color: var(--accent); text-decoration: underline }
.source > div > code { display: inline-block; font: inherit }
.source > :target { background: var(--warning-soft); box-shadow: inset 3px 0 var(--warning) }
.log > .marked { background: var(--warning-soft) }
.log > div > a { width: 10ch }
.log > hr { margin: 0.4rem 0 }
.as-run { position: sticky; top: 0.5rem; z-index: 1 }
.shell > main:has(#viewer) { max-width: none; gap: 0.9rem; padding-bottom: 1.5rem }
#viewer { --viewer-height: max(22rem, 100vh - 18.5rem) }
#viewer:has(.wv-findings) { --viewer-height: max(20rem, 100vh - 28rem) }
.waves-title > h2 { flex: 1 1 auto; min-width: 0 }
.waves-title select { max-width: min(30rem, 55vw) }
.source .comment { color: var(--muted) }
.source .keyword { color: var(--info) }
.source .literal { color: var(--success) }
.source .directive { color: var(--warning) }
.panel > header strong { color: var(--text) }
.panel > p { padding: 0.5rem 1rem; color: var(--muted) }
.author { max-width: 14rem; overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.hit { display: flex; gap: 2ch; padding: 0.2rem 1rem; color: var(--text); font: 0.8125rem/1.6 var(--mono); text-decoration: none; outline-offset: -2px }
.hit:hover { background: var(--sunken) }
.hit > .muted { flex: none; width: 5ch; text-align: right }
.hit > code { min-width: 0; overflow-wrap: anywhere }
mark { border-radius: 2px; background: var(--warning-soft); color: var(--warning); font-weight: 600 }

.tree { display: block; font-family: var(--mono) }
.drawing { background: radial-gradient(var(--line) 1px, transparent 0) 0 0 / 16px 16px }
.tree .wire { fill: none; stroke: var(--edge); stroke-width: 1.25 }
.tree .box { fill: var(--surface); stroke: var(--edge) }
.tree .target { fill: transparent }
.tree .module { fill: var(--text); font-size: 13px; font-weight: 600 }
.tree .instance, .tree .state { fill: var(--muted); font-size: 11.5px }
.tree a { outline-offset: -2px }
.tree a:hover text { fill: var(--accent); text-decoration: underline }
.tree a .state { fill: var(--info); text-decoration: underline }
.tree .root .box { fill: var(--accent-soft); stroke: var(--accent); stroke-width: 1.5 }
.tree .repeated .box { fill: var(--sunken); stroke-dasharray: 4 3 }
.tree .missing .box { fill: var(--danger-soft); stroke: var(--danger); stroke-dasharray: 4 3 }
.tree .missing :is(.module, .state) { fill: var(--danger) }
.tree .deep .box { fill: var(--info-soft); stroke: var(--info) }

@media (min-width: 68rem) {
  .split > .card { display: grid; grid-template-columns: 18rem minmax(0, 1fr); gap: 2.5rem; align-items: start }
}

@media (max-width: 40rem) {
  .records thead { display: none }
  .records tbody tr { display: flex; flex-wrap: wrap; align-items: center; gap: 0.4rem 0.75rem; padding: 0.7rem }
  .records tbody tr:first-child { border: 0 }
  .records td { min-width: 0; padding: 0 }
  .records td.prose { flex-basis: 100% }
  .records td form.actions { flex-wrap: wrap }
  .changed tr { display: flex; flex-wrap: wrap; align-items: center }
  .listing.changed td:last-child { width: auto; margin-left: auto }
}

@media (max-width: 52rem) {
  .tabs { column-gap: 1.1rem; font-size: 0.8125rem }
  .search { flex-grow: 1 }
  .source > div > a { width: 6ch; padding-right: 1ch }
}
`;
