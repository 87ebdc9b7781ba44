// What a view in the chat adds to the console's styles.
export const chat = `
:root { --page: var(--surface); --viewer-height: 20rem; --most: 30rem }
.fullscreen { --viewer-height: max(20rem, 100vh - 24rem); --most: none }
body { font-family: var(--sans, system-ui), system-ui, sans-serif }
main { position: relative; padding: 0.75rem }
.stack { gap: 0.75rem }
h1 { font-size: 1rem; line-height: 1.5; letter-spacing: 0 }
h1 .hint { font-weight: 400 }
h1 .badge { vertical-align: 0.1em }
.panel > header { align-items: center }
.panel > header h2 { color: var(--text); font-size: 0.875rem }
[hidden] { display: none !important }
main > button, #waves > button { min-height: 1.75rem; padding-block: 0.1rem; font-size: 0.8125rem }
.mode { position: absolute; top: 0.65rem; right: 0.75rem }
.mode:not([hidden]) ~ * .heading:not(.actions) > h1, .mode:not([hidden]) ~ * .heading.actions { min-height: 1.75rem; padding-right: 5.5rem }
.capped, .drawing { max-height: var(--most); overflow: auto; outline-offset: -2px }
.capped > * { flex: none }
.card { padding: 0.75rem 1rem }
details > .evidence > li { padding-inline: 0 }
.excerpt-panel { outline: 0 }
.excerpt-panel > header { flex-wrap: nowrap }
.excerpt-panel .button { flex: none }
/* A chat is narrower than the console. */
@media (min-width: 560px) { :root:not(.fullscreen) .tree { zoom: 0.8 } }
.excerpt-panel .source > div > a { width: 7ch }
`;
